package flow

import (
	"slices"

	"corestack/internal/arch"
)

// value is the initial value of the register base, plus an offset.
// An initial value is the one that a register held where the analysis began.
type value struct {
	offset int64
	base   arch.Reg
	// loaded makes the value the word that was initially at that address. Only reading ahead produces those.
	loaded bool
}

// Bases that are not registers.
const (
	// pushedReturn is the return address that a call left on the stack.
	pushedReturn arch.Reg = arch.MaxRegs + iota
	// savedCFA is what a slot of a realigned frame holds. No value has it as its base.
	savedCFA
	// constantBase is zero, so that the offset is the whole value.
	constantBase
	// unknownBase marks a value that is not tracked.
	unknownBase
)

const allRegs arch.RegSet = 1<<arch.MaxRegs - 1

var unknown = value{base: unknownBase}

func initialValue(reg arch.Reg) value { return value{base: reg} }

func constant(n int64) value { return value{base: constantBase, offset: n} }

func (v value) isConstant() bool { return v.base == constantBase }

// isFromRegister reports whether the value's base is a real register.
func (v value) isFromRegister() bool { return v.base < arch.MaxRegs }

// slot is a word of the stack that holds the initial value of a register.
type slot struct {
	// offset counts from the initial stack pointer.
	offset int64
	holds  arch.Reg
}

// state is what is true at an instruction on every path that leads there.
// States are shared between instructions, so one is copied before it is changed.
type state struct {
	regs  [arch.MaxRegs]value
	slots []slot
	// windows counts the register windows taken since the analysis began, or is lostWindows.
	windows int8
	// midway says that the analysis began inside the function, so that the stack already holds its saves.
	midway bool
}

// lostWindows stands for a count of register windows that is not known.
const lostWindows = 2

// initialState has every register at its initial value, and knows nothing of the stack.
func initialState() *state {
	s := &state{}
	for reg := range arch.Reg(arch.MaxRegs) {
		s.regs[reg] = initialValue(reg)
	}
	return s
}

// entryState is the state at a function's first instruction.
func entryState(cpu *arch.Arch) *state {
	s := initialState()
	if cpu.Link == arch.NoReg {
		s.slots = []slot{{offset: 0, holds: pushedReturn}}
	}
	return s
}

// midwayState is the state from which reading ahead begins.
func midwayState() *state {
	s := initialState()
	s.midway = true
	return s
}

// spOffset returns the stack pointer's offset from its initial value, if that is known. A push makes it negative.
func (s *state) spOffset(cpu *arch.Arch) (offset int64, known bool) {
	sp := s.regs[cpu.SP]
	return sp.offset, sp.base == cpu.SP && !sp.loaded
}

// operand returns the value of an effect's operand, where NoReg counts as zero.
func (s *state) operand(reg arch.Reg) value {
	if reg == arch.NoReg {
		return constant(0)
	}
	return s.regs[reg]
}

// isInRegister reports whether some register holds the initial value of reg.
func (s *state) isInRegister(reg arch.Reg) bool {
	return slices.Contains(s.regs[:], initialValue(reg))
}

// knowsAny reports whether the value of any of these registers is tracked.
func (s *state) knowsAny(regs arch.RegSet) bool {
	for reg := range (regs & allRegs).All {
		if s.regs[reg] != unknown {
			return true
		}
	}
	return false
}

// savedRegs returns the registers whose initial values are on the stack.
func (s *state) savedRegs() arch.RegSet {
	var regs arch.RegSet
	for _, saved := range s.slots {
		regs |= arch.SetOf(saved.holds)
	}
	return regs
}

func (s *state) equal(other *state) bool {
	if s == other {
		return true
	}
	return s.regs == other.regs && s.windows == other.windows && slices.Equal(s.slots, other.slots)
}

// join returns what is true in both states. Nil stands for a place that is not reached yet.
// If the join loses nothing of s, the result is s itself, so that comparing pointers shows a change.
func (s *state) join(other *state) *state {
	if s == nil {
		return other
	}
	if other == nil || s.equal(other) {
		return s
	}
	joined := *s
	for reg, v := range other.regs {
		if joined.regs[reg] != v {
			joined.regs[reg] = unknown
		}
	}
	joined.dropSlots(func(saved slot) bool { return !slices.Contains(other.slots, saved) })
	if joined.windows != other.windows {
		joined.windows = lostWindows
	}
	return s.reuseIfEqual(joined)
}

// reuseIfEqual returns s if changed does not differ from it, so that only a new state is allocated.
func (s *state) reuseIfEqual(changed state) *state {
	if s.equal(&changed) {
		return s
	}
	return new(changed)
}

// dropSlots removes slots from a copy of a state. It clones the slice first, which the original still uses.
func (s *state) dropSlots(drop func(slot) bool) {
	if slices.ContainsFunc(s.slots, drop) {
		s.slots = slices.DeleteFunc(slices.Clone(s.slots), drop)
	}
}
