package flow

import "corestack/internal/arch"

// An outlined function is a run of instructions that the compiler has moved out of the functions that share
// it. It keeps no calling convention, and its caller relies on every register that it does not write.

// runOutlined returns the state after a call, by running the callee as part of its caller.
// It returns nil unless the callee is a short routine with one path, which makes no call.
func (a *Analyzer) runOutlined(call *arch.Inst, s *state) *state {
	const maxLength = 256
	s = s.forget(a.cpu, linkOf(a.cpu, call))
	pc := call.Target
	for range maxLength {
		a.queryBudget--
		inst := a.decode(pc)
		if inst == nil || inst.Delay != arch.NoDelay || inst.Conditional {
			return nil
		}
		s = s.after(a.cpu, inst.Effects, inst.Clobbers)
		switch inst.Flow {
		case arch.Next:
			pc += inst.Len
		case arch.Jump:
			pc = inst.Target
		case arch.Return:
			return s
		default:
			return nil
		}
	}
	return nil
}

// linkOf returns the register that a call overwrites with its return address.
func linkOf(cpu *arch.Arch, call *arch.Inst) arch.RegSet {
	if call.OtherLink != 0 {
		return call.OtherLink
	}
	return arch.SetOf(cpu.Link)
}

// keepsReturnInScratchRegister reports whether the return address would survive a call only if the callee leaves alone a register that it is free to use.
func (s *state) keepsReturnInScratchRegister(cpu *arch.Arch) bool {
	if cpu.Link == arch.NoReg || s.savedRegs().Has(cpu.Link) {
		return false
	}
	holder := s.forget(cpu, arch.SetOf(cpu.Link)).registerHolding(cpu.Link)
	return holder != arch.NoReg && !cpu.Preserved.Has(holder)
}
