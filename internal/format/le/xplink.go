package le

import (
	"math/bits"

	"corestack/internal/arch"
)

// The fixed part of an XPLINK PPA1 ends with the code length. Upstream clang
// leaves out the two bytes before that, which describe the prolog.
const (
	ppa1Size      = 0x14
	shortPPA1Size = 0x12
)

// Bits of the halfword that holds flags 3 and 4.
const (
	hasName         = 0x0001
	hasMarkerOffset = 0x0080
)

// optionalParts lie between a PPA1's fixed part and its name, if any of their flags is set.
var optionalParts = [...]struct{ flags, size uint64 }{
	{0x8000, 4},  // state variable
	{0x4000, 4},  // argument area length
	{0x3000, 4},  // masks of floating-point and access registers
	{0x2000, 4},  // where the former are saved
	{0x1000, 4},  // and the latter
	{0x0800, 4},  // member word
	{0x0400, 4},  // block debug information
	{0x0200, 4},  // interface mapping
	{0x0100, 8},  // Java method table
	{0x0020, 8},  // vector registers
	{0x0010, 24}, // C++ exception block
}

func (c *Code) xplink(entry uint64) *Routine {
	const leaf, alloca, flagBits = 0x08, 0x04, 0x1f
	s, start := c.storage, entry-markerSize
	frame, err := s.Uint(start+12, 4)
	if err != nil {
		return nil
	}
	r := &Routine{Entry: entry, Linkage: XPLINK, FrameSize: frame &^ flagBits, Leaf: frame&leaf != 0, Alloca: frame&alloca != 0}
	if ppa1 := s.Relative(start, start, 8); s.Field(ppa1, 0, 2) == 0x0200|ppa1Mark {
		c.readPPA1(r, ppa1)
	}
	return r
}

func (c *Code) readPPA1(r *Routine, ppa1 uint64) {
	s := c.storage
	flags, err := s.Uint(ppa1+0x0a, 2)
	if err != nil {
		return
	}
	var optional uint64
	for _, part := range optionalParts {
		if flags&part.flags != 0 {
			optional += part.size
		}
	}
	fixed := uint64(ppa1Size)
	if flags&hasMarkerOffset != 0 {
		switch leadsBack, readable := c.leadsBack(r, ppa1, ppa1Size+optional, flags); {
		case leadsBack || !readable:
		default:
			if leadsBack, _ = c.leadsBack(r, ppa1, shortPPA1Size+optional, flags); !leadsBack {
				return // it is another routine's, and the marker a mere constant
			}
			fixed = shortPPA1Size
		}
	}
	if r.CodeSize = s.Field(ppa1, fixed-4, 4); r.CodeSize == 0 {
		return
	}
	r.HasPPA1 = true
	r.Saves = arch.RegSet(bits.Reverse16(uint16(s.Field(ppa1, 2, 2))))
	if flags&hasName != 0 {
		r.Name = s.CountedName(ppa1 + fixed + optional)
	}
	r.Unit = c.unit(s.Relative(ppa1, ppa1, 4), true)
	if r.Unit != nil && r.Unit.byClang && r.CodeSize > markerSize {
		r.CodeSize -= markerSize // it counts from the marker
	}
}

// leadsBack looks for the offset to the marker that ends a PPA1 whose name
// would be at nameAt. Compilers put from none to four bytes of padding before it.
func (c *Code) leadsBack(r *Routine, ppa1, nameAt, flags uint64) (found, readable bool) {
	end := ppa1 + nameAt
	if flags&hasName != 0 {
		end += 2 + c.storage.Field(end, 0, 2)
	}
	for padding := range uint64(5) {
		if c.storage.Relative(ppa1, end, padding) == r.Entry-markerSize {
			return true, true
		}
	}
	// With the short form, the supposed length is two letters of the name: a capital and more.
	misread := flags&hasName != 0 && c.storage.Field(ppa1+nameAt, 0, 1) >= 0x40
	return false, misread || c.storage.Dumped(end) && c.storage.Dumped(end+7)
}
