// Package le decodes what Language Environment and its compilers leave in storage:
//
//   - Entry points, with their program prolog areas. A PPA1 describes a routine, and
//     a PPA2 and a PPA4 its compile unit.
//   - The common anchor area (CAA), from which all of a thread's blocks are reached.
//   - The condition information blocks (CIBs) of the faults and signals that are being handled.
//
// A comment beside an offset gives IBM's name for the field, where that is confirmed.
package le

import (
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
	storage *mvs.Storage
	// routines are kept by entry point, with nil for an address that is none.
	routines map[uint64]*Routine
	// units are kept by the address of their PPA2.
	units map[uint64]*Unit
	// pages has the routines of each page that has been searched.
	pages map[uint64][]*Routine
}

// NewCode returns the Code in storage.
func NewCode(storage *mvs.Storage) *Code {
	return &Code{
		storage:  storage,
		routines: map[uint64]*Routine{},
		units:    map[uint64]*Unit{},
		pages:    map[uint64][]*Routine{},
	}
}

// Storage returns what the code is read from.
func (c *Code) Storage() *mvs.Storage { return c.storage }

// Every kind of PPA1 has this signature in its second byte.
const (
	ppa1SignatureField = 0x01
	ppa1Signature      = 0xce
)

// At returns the routine that is entered at this address, or nil.
func (c *Code) At(entry uint64) *Routine {
	routine, cached := c.routines[entry]
	if !cached {
		routine = c.decode(entry)
		c.routines[entry] = routine
	}
	return routine
}

// decode tells the kinds of entry point apart.
func (c *Code) decode(entry uint64) *Routine {
	// Both start-up stubs hold the text CEESTART, and only its offset tells them apart.
	const (
		startupName31 = 0x1c
		startupName64 = 0x20
	)
	s := c.storage
	switch {
	case entry < markerSize || entry%2 != 0:
		return nil
	case s.Holds(entry-markerSize, markerEyecatcher):
		return c.decodeXPLINK(entry)
	case c.isStandardEntry(entry):
		return c.decodeStandard(entry)
	case s.Is(entry, startupName31, "CEESTART"):
		return &Routine{Entry: entry, Linkage: Plain, Name: "CEESTART"}
	case s.Is(entry, startupName64, "CEESTART"):
		return &Routine{Entry: entry, Linkage: Plain, Name: "CELQSTRT"}
	}
	return c.decodePlain(entry)
}

// FirstInstruction returns where a routine's work starts, past the branch over its eyecatcher.
func (c *Code) FirstInstruction(r *Routine) uint64 {
	distance := c.entryBranch(r.Entry)
	if distance%2 != 0 {
		// This is a FASTLINK entry. Its branch has an odd displacement, and is never taken.
		return r.Entry + entryHeaderSize
	}
	return r.Entry + distance
}

// entryBranch returns how far the branch at an entry point goes, or zero if there is none.
func (c *Code) entryBranch(entry uint64) uint64 {
	// The instruction is B displacement(,R15), since R15 holds the entry point.
	const (
		branchFromR15    = 0x47f0f000
		displacementMask = 0x00000fff
	)
	instruction := c.storage.Field(entry, 0, 4)
	if instruction&^displacementMask != branchFromR15 {
		return 0
	}
	return instruction & displacementMask
}
