package arch

import (
	"math/bits"
	"slices"

	"corestack/internal/memory"
)

// Reg is a register's DWARF number.
type Reg uint8

const (
	// MaxRegs bounds the registers that a walk tracks; rules for others are ignored.
	MaxRegs = 33
	// SpecialLink is POWER's link register, the one beyond DWARF's first 32 that a walk needs.
	SpecialLink Reg = 32
	// NoReg stands where an operand or a role has no register.
	NoReg Reg = 0xff
)

// Column returns the register that DWARF gives this number, or NoReg if it is not tracked.
func Column(number uint64) Reg {
	const specialLink = 65
	switch {
	case number < uint64(SpecialLink):
		return Reg(number)
	case number == specialLink:
		return SpecialLink
	}
	return NoReg
}

// Sequence lists the registers from first to last, both included.
func Sequence(first, last Reg) []Reg { return slices.Collect(Span(first, last).All) }

// Unused lists this many NoReg.
func Unused(count int) []Reg { return slices.Repeat([]Reg{NoReg}, count) }

// RegSet has one bit for each tracked register.
type RegSet uint64

// SetOf returns the set of these registers. NoReg adds nothing.
func SetOf(regs ...Reg) RegSet {
	var set RegSet
	for _, reg := range regs {
		set |= 1 << reg
	}
	return set
}

// Span returns the registers from first to last, both included.
func Span(first, last Reg) RegSet { return 1<<(last+1) - 1<<first }

// Has reports whether reg is in the set.
func (s RegSet) Has(reg Reg) bool { return s&(1<<reg) != 0 }

// First returns the lowest register in the set, or NoReg.
func (s RegSet) First() Reg {
	if s == 0 {
		return NoReg
	}
	return Reg(bits.TrailingZeros64(uint64(s)))
}

// All yields the registers in the set, lowest first.
func (s RegSet) All(yield func(Reg) bool) {
	for s != 0 && yield(s.First()) {
		s &= s - 1
	}
}

// Regs holds one frame's registers. One that was not recovered is unknown, never stale.
type Regs struct {
	Value [MaxRegs]uint64
	Known RegSet
	// Unreadable marks the unknown registers whose saved copy the dump lacks.
	Unreadable RegSet
}

// Get returns a register's value, if it is known.
func (r *Regs) Get(reg Reg) (uint64, bool) {
	if !r.Known.Has(reg) {
		return 0, false
	}
	return r.Value[reg], true
}

// Set makes a register known.
func (r *Regs) Set(reg Reg, value uint64) {
	r.Value[reg] = value
	r.Known |= 1 << reg
	r.Unreadable &^= 1 << reg
}

// Forget makes these registers unknown.
func (r *Regs) Forget(set RegSet) {
	r.Known &^= set
	r.Unreadable &^= set
}

// Restore sets a register to what a read of its saved copy gave.
func (r *Regs) Restore(reg Reg, value uint64, err error) {
	if err == nil {
		r.Set(reg, value)
		return
	}
	r.Forget(1 << reg)
	r.Unreadable |= 1 << reg
}

// Copy gives reg all that from knows about its register source.
func (r *Regs) Copy(reg Reg, from *Regs, source Reg) {
	if value, ok := from.Get(source); ok {
		r.Set(reg, value)
		return
	}
	r.Forget(1 << reg)
	if from.Unreadable.Has(source) {
		r.Unreadable |= 1 << reg
	}
}

// Need returns a register that a step cannot do without, or why it is unknown.
func (r *Regs) Need(reg Reg) (uint64, error) {
	switch value, ok := r.Get(reg); {
	case ok:
		return value, nil
	case r.Unreadable.Has(reg):
		return 0, ErrUnreadableReg
	}
	return 0, ErrUnknownReg
}

// Context is where a thread or a frame stands.
type Context struct {
	PC   uint64
	Regs Regs
	// SPIsFloor says that the stack pointer in Regs is only the least that it can be.
	SPIsFloor bool
	Mode
	// VectorSize is the size in bytes of a thread's scalable vectors, or zero if the dump does not say.
	VectorSize uint16
}

// Load reads the registers from consecutive words. NoReg passes over one.
func (r *Regs) Load(stack *memory.Words, addr uint64, offset int64, regs ...Reg) {
	for i, reg := range regs {
		if reg != NoReg {
			value, err := stack.At(addr, offset+int64(i*stack.WordSize))
			r.Restore(reg, value, err)
		}
	}
}
