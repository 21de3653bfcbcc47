package flow

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// maxSlots bounds the size of a state.
const maxSlots = 2 * arch.MaxRegs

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
	if next.regs[cpu.SP] != s.regs[cpu.SP] {
		next.dropPoppedSlots(cpu, s)
	}
	return s.reuseIfEqual(next)
}

// dropPoppedSlots forgets the slots that were popped since the previous state, and whose
// registers are restored. That part of the stack is free for other uses.
func (s *state) dropPoppedSlots(cpu *arch.Arch, previous *state) {
	sp, known := s.spOffset(cpu)
	if !known {
		return
	}
	previousSP, previousKnown := previous.spOffset(cpu)
	s.dropSlots(func(saved slot) bool {
		// A slot in the red zone was below the stack pointer all along, and has not been popped.
		wasInRedZone := previousKnown && saved.offset < previousSP
		return saved.offset < sp && !wasInRedZone && s.isInRegister(saved.holds)
	})
}

// forget returns the state once these registers are overwritten.
func (s *state) forget(cpu *arch.Arch, regs arch.RegSet) *state {
	return s.after(cpu, nil, regs)
}

// withSP returns the state once the stack pointer is set to a register plus an offset.
func (s *state) withSP(cpu *arch.Arch, source arch.Reg, offset int64) *state {
	move := arch.Effect{Op: arch.Add, Dst: cpu.SP, Src: source, Other: arch.NoReg, Imm: offset}
	return s.after(cpu, []arch.Effect{move}, 0)
}

// afterCall returns the state once a callee has used its registers, and the stack below the stack pointer.
func (s *state) afterCall(cpu *arch.Arch) *state {
	preserved := cpu.Preserved | cpu.PreservedFloats | arch.SetOf(cpu.SP)
	next := *s.forget(cpu, ^preserved)
	if sp, known := s.spOffset(cpu); known {
		next.dropSlots(func(saved slot) bool { return saved.offset < sp })
	}
	return s.reuseIfEqual(next)
}

// apply changes s in place, so s must be a copy that is not shared yet.
func (s *state) apply(cpu *arch.Arch, e arch.Effect) {
	switch e.Op {
	case arch.Store:
		s.store(cpu, e)
	case arch.SaveWindow:
		s.saveWindow(cpu.Window)
	case arch.RestoreWindow:
		s.restoreWindow(cpu.Window)
	case arch.AlignSP:
		s.regs[cpu.SP] = s.alignedSP(cpu)
	default:
		if e.Dst == arch.NoReg {
			return
		}
		result := s.compute(cpu, e)
		if result.base != unknownBase {
			// Arithmetic wraps at the CPU's word size.
			result.offset = memory.SignExtend(uint64(result.offset), 8*cpu.WordSize)
		}
		s.regs[e.Dst] = result
	}
}

// compute returns the value that an effect gives its destination register.
func (s *state) compute(cpu *arch.Arch, e arch.Effect) value {
	if e.Op == arch.Sub && e.Src == e.Other {
		return constant(0)
	}
	left := s.operand(e.Src)
	right := s.operand(e.Other)
	if e.Op == arch.Add && left.isConstant() {
		left, right = right, left
	}
	// A value has only one base, so the other operand must be a constant.
	if left.base == unknownBase || !right.isConstant() {
		return unknown
	}
	if left.loaded {
		// The offset is part of its address, so such a value can only be copied.
		isCopy := e.Op == arch.Add && right.offset+e.Imm == 0
		if isCopy {
			return left
		}
		return unknown
	}
	switch {
	case e.Op == arch.Add:
		return value{base: left.base, offset: left.offset + right.offset + e.Imm}
	case e.Op == arch.Sub:
		return value{base: left.base, offset: left.offset - right.offset}
	case e.Op == arch.Or && left.isConstant():
		return constant(left.offset | e.Imm)
	case e.Op == arch.Xor && left.isConstant():
		return constant(left.offset ^ e.Imm)
	case e.Op == arch.Load:
		return s.load(cpu, value{base: left.base, offset: left.offset + e.Imm})
	}
	return unknown
}

// load returns the word at an address.
func (s *state) load(cpu *arch.Arch, address value) value {
	if address.base == cpu.SP {
		for _, saved := range s.slots {
			if saved.offset == address.offset && saved.holds == savedCFA {
				return cfaValue(cpu)
			}
			if saved.offset == address.offset {
				return initialValue(saved.holds)
			}
		}
	}
	if s.midway && address.isFromRegister() {
		return value{base: address.base, offset: address.offset, loaded: true}
	}
	return unknown
}

// store applies a Store. It assumes that only an address computed from the stack pointer can reach a slot.
func (s *state) store(cpu *arch.Arch, e arch.Effect) {
	address := s.operand(e.Dst)
	if address.base != cpu.SP || address.loaded {
		return
	}
	offset := address.offset + e.Imm
	// A store that is not tracked may be narrower than a word, so only its first byte is sure to be overwritten.
	s.dropSlots(func(saved slot) bool {
		return offset >= saved.offset && offset < saved.offset+int64(cpu.WordSize)
	})

	stored := s.operand(e.Src)
	worthTracking := cpu.Preserved | cpu.PreservedFloats | cpu.ResolverLink | arch.SetOf(cpu.SP, cpu.Link, pushedReturn)
	isSave := stored == initialValue(stored.base) && worthTracking.Has(stored.base)
	if stored == cfaValue(cpu) && isRealigned(offset) {
		isSave = true
		stored.base = savedCFA
	}
	if isSave && len(s.slots) < maxSlots {
		// Clip makes append copy the slice, which other states share.
		s.slots = append(slices.Clip(s.slots), slot{offset: offset, holds: stored.base})
	}
}

// saveWindow takes a new register window, whose ins are the old one's outs.
func (s *state) saveWindow(w *arch.Window) {
	for i := range arch.Reg(arch.WindowBank) {
		s.regs[w.In+i] = s.regs[w.Out+i]
		s.regs[w.Local+i] = unknown
		s.regs[w.Out+i] = unknown
	}
	s.countWindow(+1)
}

// restoreWindow goes back to the caller's register window.
func (s *state) restoreWindow(w *arch.Window) {
	for i := range arch.Reg(arch.WindowBank) {
		s.regs[w.Out+i] = s.regs[w.In+i]
		s.regs[w.Local+i] = initialValue(w.Local + i)
		s.regs[w.In+i] = initialValue(w.In + i)
	}
	s.countWindow(-1)
}

// countWindow allows a function one window of its own, and no more.
func (s *state) countWindow(change int8) {
	if s.windows == lostWindows {
		return
	}
	var least int8
	if s.midway {
		least = -1 // the function may have taken its window before the analysis began
	}
	s.windows += change
	if s.windows < least || s.windows > 1 {
		s.windows = lostWindows
	}
}
