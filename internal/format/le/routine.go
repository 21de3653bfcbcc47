// Package le decodes what Language Environment and its compilers leave in
// storage: entry points with their PPAs, the CAA, and condition blocks.
package le

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/format/mvs"
)

// Linkage is the convention by which a routine is entered.
type Linkage uint8

// The kinds of Linkage.
const (
	// XPLINK routines keep their frames on the downward stack, in R4.
	XPLINK Linkage = iota
	// Standard routines keep theirs on the upward stack, in R13.
	Standard
	// Plain routines chain save areas in R13, and have at most a name.
	Plain
)

// Routine is what the bytes around an entry point say.
type Routine struct {
	Entry   uint64
	Linkage Linkage
	Name    string
	// CodeSize and FrameSize are zero when they are not stated.
	CodeSize, FrameSize uint64
	// Leaf routines leave R4 alone, whatever their FrameSize. Alloca routines move it further.
	Leaf, Alloca bool

	// HasPPA1 says that the fields below are valid.
	HasPPA1 bool
	Saves   arch.RegSet
	Unit    *Unit
}

// Covers reports whether addr is known to be in the routine's code.
func (r *Routine) Covers(addr uint64) bool { return addr-r.Entry < r.CodeSize }

// Code finds the routines in an address space or a program object. It is not safe for concurrent use.
type Code struct {
	storage  *mvs.Storage
	routines map[uint64]*Routine
	units    map[uint64]*Unit
	pages    map[uint64][]*Routine
}

// NewCode returns the Code in storage.
func NewCode(storage *mvs.Storage) *Code {
	return &Code{storage: storage, routines: map[uint64]*Routine{}, units: map[uint64]*Unit{}, pages: map[uint64][]*Routine{}}
}

const (
	marker     = "\x00\xc3\x00\xc5\x00\xc5\x00\xf1"
	markerSize = 16
	// eyecatcher is "CEE". The byte before it gives the layout of the PPA1.
	eyecatcher = "\xc3\xc5\xc5"
	// branchOnR15 starts the instruction that jumps over a routine's eyecatcher.
	branchOnR15 = 0x47f0f
	ppa1Mark    = 0xce
)

// At returns the routine that is entered at this address, or nil.
func (c *Code) At(entry uint64) *Routine {
	routine, known := c.routines[entry]
	if !known {
		routine = c.decode(entry)
		c.routines[entry] = routine
	}
	return routine
}

func (c *Code) decode(entry uint64) *Routine {
	s := c.storage
	switch {
	case entry < markerSize || entry%2 != 0:
		return nil
	case s.Holds(entry-markerSize, marker):
		return c.xplink(entry)
	case s.Holds(entry+5, eyecatcher) && s.Field(entry, 4, 1) <= 1:
		return c.standard(entry)
	case s.Is(entry, 0x1c, "CEESTART"):
		return &Routine{Entry: entry, Linkage: Plain, Name: "CEESTART"}
	case s.Is(entry, 0x20, "CEESTART"):
		return &Routine{Entry: entry, Linkage: Plain, Name: "CELQSTRT"}
	}
	return c.plain(entry)
}

// FirstInstruction returns where a routine's work starts, past the branch over its eyecatcher.
func (c *Code) FirstInstruction(r *Routine) uint64 {
	// The FASTLINK entry has an odd displacement, which is never taken.
	if distance := c.branchAt(r.Entry); distance%2 == 0 && distance != 0 {
		return r.Entry + distance
	} else if distance != 0 {
		return r.Entry + 0x10
	}
	return r.Entry
}

// branchAt returns how far the branch at an entry point goes; zero if there is none.
func (c *Code) branchAt(entry uint64) uint64 {
	if word := c.storage.Field(entry, 0, 4); word>>12 == branchOnR15 {
		return word & 0xfff
	}
	return 0
}

// plain decodes the name that the SAVE macro puts behind a branch, and the like of C/370.
func (c *Code) plain(entry uint64) *Routine {
	s := c.storage
	skipped, size := c.branchAt(entry), s.Field(entry, 4, 1)
	var name string
	switch {
	case skipped == 0:
	case s.Field(entry, 5, 1) == ppa1Mark:
		name = s.CountedName(entry + size)
	case 5+size <= skipped:
		name, _, _ = strings.Cut(s.Name(entry+5, size), " ") // a date often follows
	}
	if name == "" {
		return nil
	}
	return &Routine{Entry: entry, Linkage: Plain, Name: name}
}

func (c *Code) standard(entry uint64) *Routine {
	s := c.storage
	r := &Routine{Entry: entry, Linkage: Standard, FrameSize: s.Field(entry, 8, 4)}
	ppa1 := s.Relative(entry, entry, 0x0c)
	if s.Field(ppa1, 1, 1) != ppa1Mark {
		return r
	}
	r.HasPPA1 = true
	nameAt := s.Field(ppa1, 0, 1)
	if fastlink := s.Field(entry, 4, 1) == 1; fastlink {
		nameAt *= 2
		r.Unit = c.unit(s.Relative(entry, ppa1, 4), true)
		// XL C states the length in halfwords, before an offset back to the entry.
		if nameAt >= 0x2c && s.Relative(ppa1, ppa1, 0x28) == entry {
			r.CodeSize = 2 * (s.Field(ppa1, 0x24, 4) & 0x0fffffff)
		}
	} else {
		r.Unit = c.unit(s.Pointer(ppa1, 4), false)
	}
	if nameAt != 0 {
		r.Name = s.CountedName(ppa1 + nameAt)
	}
	return r
}
