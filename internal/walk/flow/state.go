package flow

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// value is what a register held where the analysis began, plus a constant.
type value struct {
	offset int64
	base   arch.Reg
	// loaded makes it the word that was then at that address. Only reading ahead produces those.
	loaded bool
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
	// windows counts the register windows taken since the beginning; lostWindows if that is not known.
	windows int8
	// midway says that the analysis began inside the function, so that the stack already holds its saves.
	midway bool
}

const lostWindows = 2

func midwayState() *state {
	s := &state{midway: true}
	for reg := range arch.Reg(arch.MaxRegs) {
		s.regs[reg] = value{base: reg}
	}
	return s
}

func entryState(cpu *arch.Arch) *state {
	s := midwayState()
	if s.midway = false; cpu.Link == arch.NoReg {
		s.slots = []slot{{offset: 0, holds: pushedReturn}}
	}
	return s
}

// depth returns the stack pointer's offset from where it began, if that is known.
func (s *state) depth(cpu *arch.Arch) (int64, bool) {
	sp := s.regs[cpu.SP]
	return sp.offset, sp.base == cpu.SP && !sp.loaded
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
	if len(effects) == 0 && !s.knowsAny(clobbers) {
		return s
	}
	next := *s
	for _, effect := range effects {
		next.apply(cpu, effect)
	}
	for reg := range (clobbers & allRegs).All {
		next.regs[reg] = unknown
	}
	// A slot that was popped, and whose register is back, is free for other uses.
	if depth, known := next.depth(cpu); known && next.regs[cpu.SP] != s.regs[cpu.SP] {
		next.dropSlots(func(old slot) bool {
			return old.offset < depth && next.holdsInRegister(old.holds) && s.hasPassed(cpu, old)
		})
	}
	return s.sharedWith(next)
}

// hasPassed tells a slot within the frame from one in the red zone below it.
func (s *state) hasPassed(cpu *arch.Arch, saved slot) bool {
	depth, known := s.depth(cpu)
	return !known || saved.offset >= depth
}

func (s *state) holdsInRegister(reg arch.Reg) bool {
	return slices.Contains(s.regs[:], value{base: reg})
}

const allRegs arch.RegSet = 1<<arch.MaxRegs - 1

func (s *state) knowsAny(regs arch.RegSet) bool {
	for reg := range (regs & allRegs).All {
		if s.regs[reg] != unknown {
			return true
		}
	}
	return false
}

// afterCall returns the state once a callee has used its registers, and the stack below the stack pointer.
func (s *state) afterCall(cpu *arch.Arch) *state {
	next := *s.after(cpu, nil, ^(cpu.Preserved | cpu.PreservedFloats | arch.SetOf(cpu.SP)))
	if depth, known := s.depth(cpu); known {
		next.dropSlots(func(old slot) bool { return old.offset < depth })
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
	}
}

func (s *state) compute(cpu *arch.Arch, e arch.Effect) value {
	if e.Op == arch.Sub && e.Src == e.Other {
		return value{base: zero}
	}
	a, b := s.get(e.Src), s.get(e.Other)
	if e.Op == arch.Add && a.base == zero {
		a, b = b, a
	}
	switch {
	case a.base == nothing || b.base != zero:
	case a.loaded:
		if e.Op == arch.Add && b.offset+e.Imm == 0 {
			return a
		}
	case e.Op == arch.Add:
		return value{base: a.base, offset: a.offset + b.offset + e.Imm}
	case e.Op == arch.Sub:
		return value{base: a.base, offset: a.offset - b.offset}
	case e.Op == arch.Or && a.base == zero:
		return value{base: zero, offset: a.offset | e.Imm}
	case e.Op == arch.Xor && a.base == zero:
		return value{base: zero, offset: a.offset ^ e.Imm}
	case e.Op == arch.Load:
		if i := slices.IndexFunc(s.slots, func(known slot) bool { return known.offset == a.offset+e.Imm }); i >= 0 && a.base == cpu.SP {
			return value{base: s.slots[i].holds}
		}
		if s.midway && a.base < arch.MaxRegs {
			return value{base: a.base, offset: a.offset + e.Imm, loaded: true}
		}
	}
	return unknown
}

// store assumes that only an address computed from the stack pointer reaches a saved register.
func (s *state) store(cpu *arch.Arch, base value, e arch.Effect) {
	if base.base != cpu.SP || base.loaded {
		return
	}
	offset, word := base.offset+e.Imm, int64(cpu.WordSize)
	// A store that is not tracked may be narrower than a word, so only its first byte is sure.
	s.dropSlots(func(old slot) bool { return offset >= old.offset && offset < old.offset+word })
	saved := cpu.Preserved | cpu.PreservedFloats | arch.SetOf(cpu.SP, cpu.Link, pushedReturn)
	if stored := s.get(e.Src); stored == (value{base: stored.base}) && saved.Has(stored.base) && len(s.slots) < maxSlots {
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
	s.moveWindow(1)
}

func (s *state) restoreWindow(w *arch.Window) {
	for i := range arch.Reg(arch.WindowBank) {
		s.regs[w.Out+i], s.regs[w.Local+i], s.regs[w.In+i] = s.regs[w.In+i], value{base: w.Local + i}, value{base: w.In + i}
	}
	s.moveWindow(-1)
}

// moveWindow allows a function one window of its own, and no more.
func (s *state) moveWindow(by int8) {
	if moved := s.windows + by; s.windows != lostWindows && (moved == 0 || moved == 1 || moved == -1 && s.midway) {
		s.windows = moved
	} else {
		s.windows = lostWindows
	}
}
