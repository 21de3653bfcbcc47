package flow

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// value is what a register held on entry to the function, plus a constant.
type value struct {
	base   arch.Reg
	offset int64
}

// Bases that are not registers.
const (
	// pushedReturn is the return address that a call left on the stack.
	pushedReturn arch.Reg = arch.MaxRegs + iota
	zero
	nothing
)

var unknown = value{base: nothing}

// slot is a word of the stack, by its offset from the entry stack pointer, that holds an entry value.
type slot struct {
	offset int64
	holds  arch.Reg
}

// state is what is true at an instruction on every path that leads there.
// States are shared between instructions, so one is copied before it is changed.
type state struct {
	regs  [arch.MaxRegs]value
	slots []slot
	// windows counts the register windows taken since entry; lostWindows if that is not known.
	windows int
}

const lostWindows = -1

func entryState(cpu *arch.Arch) *state {
	s := &state{}
	for reg := range arch.Reg(arch.MaxRegs) {
		s.regs[reg] = value{base: reg}
	}
	if cpu.Link == arch.NoReg {
		s.slots = []slot{{offset: 0, holds: pushedReturn}}
	}
	return s
}

func (s *state) equal(other *state) bool {
	return s == other || s.regs == other.regs && s.windows == other.windows && slices.Equal(s.slots, other.slots)
}

// join returns what is true in both states; s itself if that is all of s. Nil is a state not yet reached.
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
	joined.dropSlots(func(mine slot) bool { return !slices.Contains(other.slots, mine) })
	if joined.windows != other.windows {
		joined.windows = lostWindows
	}
	return s.sharedWith(joined)
}

func (s *state) sharedWith(changed state) *state {
	if s.equal(&changed) {
		return s
	}
	return new(changed)
}

// after returns the state once these effects have happened and the clobbers are lost.
func (s *state) after(cpu *arch.Arch, effects []arch.Effect, clobbers arch.RegSet) *state {
	next := *s
	for _, effect := range effects {
		next.apply(cpu, effect)
	}
	for reg := range arch.Reg(arch.MaxRegs) {
		if clobbers.Has(reg) {
			next.regs[reg] = unknown
		}
	}
	return s.sharedWith(next)
}

func (s *state) get(reg arch.Reg) value {
	if reg == arch.NoReg {
		return value{base: zero}
	}
	return s.regs[reg]
}

func (s *state) apply(cpu *arch.Arch, e arch.Effect) {
	switch e.Op {
	case arch.Store:
		s.store(cpu, s.get(e.Dst), e)
	case arch.SaveWindow:
		s.saveWindow(cpu.Window)
	case arch.RestoreWindow:
		s.restoreWindow(cpu.Window)
	default:
		if e.Dst == arch.NoReg {
			return
		}
		result := s.compute(cpu, e)
		if result.base != nothing {
			result.offset = memory.SignExtend(uint64(result.offset), 8*cpu.WordSize)
		}
		s.regs[e.Dst] = result
		// Once a register is restored, its slot is free for other uses.
		if e.Op == arch.Load && result.base == e.Dst {
			s.dropSlots(func(old slot) bool { return old.holds == e.Dst })
		}
	}
}

func (s *state) compute(cpu *arch.Arch, e arch.Effect) value {
	a, b := s.get(e.Src), s.get(e.Other)
	if e.Op == arch.Add && a.base == zero {
		a, b = b, a
	}
	switch {
	case a.base == nothing || b.base != zero:
	case e.Op == arch.Add:
		return value{base: a.base, offset: a.offset + b.offset + e.Imm}
	case e.Op == arch.Sub:
		return value{base: a.base, offset: a.offset - b.offset}
	case e.Op == arch.Or && a.base == zero:
		return value{base: zero, offset: a.offset | e.Imm}
	case e.Op == arch.Xor && a.base == zero:
		return value{base: zero, offset: a.offset ^ e.Imm}
	case e.Op == arch.Load && a.base == cpu.SP:
		if i := slices.IndexFunc(s.slots, func(known slot) bool { return known.offset == a.offset+e.Imm }); i >= 0 {
			return value{base: s.slots[i].holds}
		}
	}
	return unknown
}

// store assumes that only an address computed from the stack pointer reaches a saved register.
func (s *state) store(cpu *arch.Arch, base value, e arch.Effect) {
	if base.base != cpu.SP {
		return
	}
	offset, word := base.offset+e.Imm, int64(cpu.WordSize)
	// A store that is not tracked may be narrower than a word, so only its first byte is sure.
	s.dropSlots(func(old slot) bool { return offset >= old.offset && offset < old.offset+word })
	if stored := s.get(e.Src); stored.offset == 0 && stored.base <= pushedReturn && len(s.slots) < maxSlots {
		s.slots = append(slices.Clip(s.slots), slot{offset: offset, holds: stored.base})
	}
}

const maxSlots = 2 * arch.MaxRegs

func (s *state) dropSlots(drop func(slot) bool) {
	if slices.ContainsFunc(s.slots, drop) {
		s.slots = slices.DeleteFunc(slices.Clone(s.slots), drop)
	}
}

func (s *state) saveWindow(w *arch.Window) {
	for i := range arch.Reg(arch.WindowBank) {
		s.regs[w.In+i], s.regs[w.Local+i], s.regs[w.Out+i] = s.regs[w.Out+i], unknown, unknown
	}
	s.moveWindow(0, 1)
}

func (s *state) restoreWindow(w *arch.Window) {
	for i := range arch.Reg(arch.WindowBank) {
		s.regs[w.Out+i], s.regs[w.Local+i], s.regs[w.In+i] = s.regs[w.In+i], value{base: w.Local + i}, value{base: w.In + i}
	}
	s.moveWindow(1, 0)
}

// moveWindow allows a function one window of its own, and no more.
func (s *state) moveWindow(from, to int) {
	if s.windows == from {
		s.windows = to
	} else {
		s.windows = lostWindows
	}
}
