package le

import (
	"math/bits"

	"corestack/internal/arch"
)

// An XPLINK entry point follows a marker, which starts with markerEyecatcher.
const (
	markerEyecatcher = "\x00\xc3\x00\xc5\x00\xc5\x00\xf1"
	markerPPA1       = 0x08 // the PPA1's distance from the marker
	markerFrame      = 0x0c // the frame's size, with flags in its low bits
	markerSize       = 16
)

// The flags in markerFrame.
const (
	frameFlagsMask = 0x1f
	frameIsLeaf    = 0x08
	frameHasAlloca = 0x04
)

// Fields of an XPLINK PPA1.
const (
	xplinkVersion        = 0x00 // two bytes, with the signature
	xplinkSavedRegisters = 0x02 // a mask whose top bit is R0
	xplinkPPA2           = 0x04 // the PPA2's distance from the PPA1
	xplinkFlags          = 0x0a // two bytes, flags 3 and flags 4
)

// xplinkVersion2 is the one value of xplinkVersion that is known.
const xplinkVersion2 = 0x0200 | ppa1Signature

// The fixed part of an XPLINK PPA1 ends with the code length. Upstream clang
// leaves out the two bytes before that, which describe the prolog.
const (
	fixedPartSize      = 0x14
	shortFixedPartSize = 0x12
	codeLengthSize     = 4
)

// Bits of xplinkFlags.
const (
	hasName         = 0x0001
	hasMarkerOffset = 0x0080
)

// optionalParts lie between a PPA1's fixed part and its name. Each is there if any of its flags is set.
var optionalParts = [...]struct{ flags, size uint64 }{
	{flags: 0x8000, size: 4},  // state variable
	{flags: 0x4000, size: 4},  // argument area length
	{flags: 0x3000, size: 4},  // masks of floating-point and access registers
	{flags: 0x2000, size: 4},  // where the floating-point registers are saved
	{flags: 0x1000, size: 4},  // where the access registers are saved
	{flags: 0x0800, size: 4},  // member word
	{flags: 0x0400, size: 4},  // block debug information
	{flags: 0x0200, size: 4},  // interface mapping
	{flags: 0x0100, size: 8},  // Java method table
	{flags: 0x0020, size: 8},  // vector registers
	{flags: 0x0010, size: 24}, // C++ exception block
}

func optionalPartsSize(flags uint64) uint64 {
	var size uint64
	for _, part := range optionalParts {
		if flags&part.flags != 0 {
			size += part.size
		}
	}
	return size
}

// decodeXPLINK decodes the marker before an entry point, and its PPA1 if that is dumped.
func (c *Code) decodeXPLINK(entry uint64) *Routine {
	s := c.storage
	marker := entry - markerSize
	frame, err := s.Uint(marker+markerFrame, 4)
	if err != nil {
		return nil
	}
	r := &Routine{
		Entry:     entry,
		Linkage:   XPLINK,
		FrameSize: frame &^ frameFlagsMask,
		Leaf:      frame&frameIsLeaf != 0,
		Alloca:    frame&frameHasAlloca != 0,
	}
	ppa1 := s.Relative(marker, marker, markerPPA1)
	if s.Field(ppa1, xplinkVersion, 2) == xplinkVersion2 {
		c.readXPLINKPPA1(r, ppa1)
	}
	return r
}

// readXPLINKPPA1 fills in r from a PPA1, unless that is incomplete or is another routine's.
func (c *Code) readXPLINKPPA1(r *Routine, ppa1 uint64) {
	s := c.storage
	flags, err := s.Uint(ppa1+xplinkFlags, 2)
	if err != nil {
		return
	}
	fixedSize, ok := c.findFixedPartSize(r.Entry-markerSize, ppa1, flags)
	if !ok {
		return
	}
	r.CodeSize = s.Field(ppa1, fixedSize-codeLengthSize, codeLengthSize)
	if r.CodeSize == 0 {
		return
	}
	r.HasPPA1 = true
	savedMask := uint16(s.Field(ppa1, xplinkSavedRegisters, 2))
	r.Saves = arch.RegSet(bits.Reverse16(savedMask))
	if flags&hasName != 0 {
		r.Name = s.CountedName(ppa1 + fixedSize + optionalPartsSize(flags))
	}
	r.Unit = c.unit(s.Relative(ppa1, ppa1, xplinkPPA2), ppa2WithOffsets)
	if r.Unit != nil && r.Unit.byClang && r.CodeSize > markerSize {
		r.CodeSize -= markerSize // clang counts from the marker, and XL C from the entry point
	}
}

// findFixedPartSize tells the two forms of PPA1 apart, by which of them ends with an offset back to the marker.
// It returns false if neither does. The PPA1 is then another routine's, and the marker a mere constant.
func (c *Code) findFixedPartSize(marker, ppa1, flags uint64) (size uint64, ok bool) {
	if flags&hasMarkerOffset == 0 {
		return fixedPartSize, true
	}
	optionalSize := optionalPartsSize(flags)
	name := ppa1 + fixedPartSize + optionalSize
	end := c.endOfName(name, flags)
	if c.leadsToMarker(marker, ppa1, end) {
		return fixedPartSize, true
	}

	// If the end is not dumped, nothing speaks against the usual form.
	isRefuted := c.hasTextForLength(name, flags) || c.isEndDumped(end)
	if !isRefuted {
		return fixedPartSize, true
	}
	shortEnd := c.endOfName(ppa1+shortFixedPartSize+optionalSize, flags)
	return shortFixedPartSize, c.leadsToMarker(marker, ppa1, shortEnd)
}

// endOfName returns the address after a PPA1's name, which is absent or has a two-byte length before it.
func (c *Code) endOfName(name, flags uint64) uint64 {
	const lengthSize = 2
	if flags&hasName == 0 {
		return name
	}
	return name + lengthSize + c.storage.Field(name, 0, lengthSize)
}

// Compilers put up to maxNamePadding bytes between a PPA1's name and its offset to the marker.
const (
	maxNamePadding   = 4
	markerOffsetSize = 4
)

// leadsToMarker reports whether the offset from a PPA1 to this marker follows a name that ends at nameEnd.
func (c *Code) leadsToMarker(marker, ppa1, nameEnd uint64) bool {
	for padding := uint64(0); padding <= maxNamePadding; padding++ {
		if c.storage.Relative(ppa1, nameEnd, padding) == marker {
			return true
		}
	}
	return false
}

// isEndDumped reports whether all the bytes that leadsToMarker looks at are dumped.
func (c *Code) isEndDumped(nameEnd uint64) bool {
	lastByte := nameEnd + maxNamePadding + markerOffsetSize - 1
	return c.storage.Dumped(nameEnd) && c.storage.Dumped(lastByte)
}

// hasTextForLength reports whether the supposed length of a name is text. So it is
// when a short PPA1 is read as the usual form, since its name starts two bytes earlier.
func (c *Code) hasTextForLength(name, flags uint64) bool {
	const firstPrintable = 0x40 // the EBCDIC blank
	return flags&hasName != 0 && c.storage.Field(name, 0, 1) >= firstPrintable
}
