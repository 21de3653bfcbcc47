package flow

import (
	"cmp"

	"corestack/internal/arch"
)

// An outlined function is a run of instructions that the compiler has moved out of the functions that share
// it. It keeps no calling convention, and its caller relies on every register that it does not write.

// runOutlined returns the state after a call, by running the callee as part of its caller; or nil.
func (a *Analyzer) runOutlined(call *arch.Inst, s *state) *state {
	return a.runToReturn(call.Target, s.forget(a.cpu, linkOf(a.cpu, call)))
}

// afterTailCall returns the state in which a function leaves by a jump to target. That may be an outlined epilogue, which is part of the way out.
func (a *Analyzer) afterTailCall(target uint64, s *state) *state {
	return cmp.Or(a.runToReturn(target, s), s)
}

// runToReturn returns the state once the routine at pc has returned. It returns nil unless that is short, has one path, and makes no call.
func (a *Analyzer) runToReturn(pc uint64, s *state) *state {
	const maxLength = 256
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

// returnByOtherLink ends a path at such a return. An ordinary function may also have copied its own return address to that register.
func (p *pass) returnByOtherLink(pc uint64, inst *arch.Inst, s *state) {
	if link := inst.OtherLink.First(); s.regs[link] != initialValue(link) {
		p.jumpIndirectly(pc, inst, s)
		return
	}
	p.otherLink = inst.OtherLink
	p.confirmed = true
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

// startOfOutlinedCall returns pc, unless that is the second half of a pair of instructions that
// calls in another link. The first half has then changed only that register, and its address serves.
func (a *Analyzer) startOfOutlinedCall(pc uint64) uint64 {
	const half = 4
	if pair := a.decode(pc - half); pair != nil && pair.Len == 2*half && pair.OtherLink != 0 {
		return pc - half
	}
	return pc
}
