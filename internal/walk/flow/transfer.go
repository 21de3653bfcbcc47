package flow

import (
	"slices"

	"corestack/internal/arch"
)

// transfer is the transfer function: it applies an instruction and its delay slot to a state. It returns
// the states for when a branch is taken and when it is not. Both are nil if the slot cannot be decoded.
func (a *Analyzer) transfer(pc uint64, inst *arch.Inst, before *state) (taken, notTaken *state, isTailCall bool) {
	if inst.Parts != nil {
		taken, notTaken = before.transferInParts(a.cpu, inst)
		return taken, notTaken, false
	}
	effects := a.resolveLiteral(inst.Effects, before)
	afterInst := before.after(a.cpu, effects, inst.Clobbers)
	if inst.Delay == arch.NoDelay {
		return afterInst, afterInst, false
	}
	delayed := a.decode(pc + inst.Len)
	if delayed == nil {
		return nil, nil, false
	}
	afterSlot := afterInst.after(a.cpu, delayed.Effects, delayed.Clobbers)
	isTailCall = a.isTailCall(pc, inst)
	if inst.Delay == arch.DelayIfTaken {
		return afterSlot, afterInst, isTailCall
	}
	return afterSlot, afterSlot, isTailCall
}

// resolveLiteral turns an addition from a literal pool into one of a constant, if the pool can be read.
func (a *Analyzer) resolveLiteral(effects []arch.Effect, s *state) []arch.Effect {
	if len(effects) != 1 || effects[0].Op != arch.AddLiteral {
		return effects
	}
	e := effects[0]
	pool := s.operand(e.Src)
	literal := a.cpu.Cursor(a.program.Code(uint64(pool.offset + e.Imm)))
	amount := literal.Int(int(e.Size))
	if !pool.isConstant() || literal.Err() != nil {
		return effects
	}
	return []arch.Effect{{Op: arch.Add, Dst: e.Dst, Src: e.Dst, Other: arch.NoReg, Imm: amount}}
}

// isTailCall spots a call whose delay slot replaces the return address.
func (a *Analyzer) isTailCall(pc uint64, inst *arch.Inst) bool {
	if inst.Flow != arch.Call || inst.Delay == arch.NoDelay {
		return false
	}
	delayed := a.decode(pc + inst.Len)
	if delayed == nil {
		return false
	}
	return slices.ContainsFunc(delayed.Effects, func(e arch.Effect) bool {
		writesLink := e.Op != arch.Store && e.Dst == a.cpu.Link
		return writesLink || e.Op == arch.RestoreWindow
	})
}

// returnFrom returns the state once a call that was made in state s has returned.
func (a *Analyzer) returnFrom(inst *arch.Inst, s *state) (returned *state, isThunk bool) {
	if !inst.Direct {
		return s.afterCall(a.cpu), false
	}
	if inst.OtherLink != 0 {
		if afterOutlined := a.runOutlined(inst, s); afterOutlined != nil {
			return afterOutlined, true
		}
		// It may have built a frame for its caller.
		return s.afterCall(a.cpu).forget(a.cpu, arch.SetOf(a.cpu.SP)), false
	}
	if afterThunk := a.runThunk(inst.Target, s); afterThunk != nil {
		return afterThunk, true
	}
	if s.keepsReturnInScratchRegister(a.cpu) {
		if afterOutlined := a.runOutlined(inst, s); afterOutlined != nil {
			return afterOutlined, true
		}
	}
	returned = s.afterCall(a.cpu)
	if popped := a.argumentsPoppedBy(inst.Target); popped != 0 {
		returned = returned.withSP(a.cpu, a.cpu.SP, popped)
	}
	return returned, false
}

// runThunk returns the state after a call to start, if that is a thunk, and otherwise nil.
//
// A thunk is a short routine that does part of its caller's prologue, and keeps no
// calling convention. SPARC's and i386's read the pc, and POWER's save registers.
func (a *Analyzer) runThunk(start uint64, s *state) *state {
	const maxThunkLength = arch.MaxRegs + 1 // a store of each register, and the return
	pc := start
	for i := range maxThunkLength {
		inst := a.decode(pc)
		if inst == nil || inst.Clobbers != 0 {
			return nil
		}
		isFirst := i == 0
		if inst.Flow == arch.Return {
			return a.returnFromThunk(pc, inst, s, isFirst)
		}
		s = a.stepInThunk(inst, s, isFirst)
		if s == nil {
			return nil
		}
		pc += inst.Len
	}
	return nil
}

// stepInThunk applies an instruction that comes before a thunk's return. It returns nil for one that no thunk has.
func (a *Analyzer) stepInThunk(inst *arch.Inst, s *state, isFirst bool) *state {
	if inst.Flow != arch.Next || len(inst.Effects) != 1 {
		return nil
	}
	e := inst.Effects[0]
	if a.cpu.Link == arch.NoReg {
		loadsReturnAddress := e.Op == arch.Load && e.Src == a.cpu.SP && e.Imm == 0
		if !loadsReturnAddress {
			return nil
		}
		return s.forget(a.cpu, arch.SetOf(e.Dst))
	}
	// A thunk that saves registers has only stores, and begins with a preserved register.
	if e.Op != arch.Store {
		return nil
	}
	if isFirst && !a.cpu.Preserved.Has(e.Src) {
		return nil
	}
	return s.after(a.cpu, inst.Effects, 0)
}

// returnFromThunk applies the return at pc. It returns nil if that shows the routine to be no thunk.
func (a *Analyzer) returnFromThunk(pc uint64, inst *arch.Inst, s *state, isFirst bool) *state {
	isEmptyFunction := isFirst && inst.Delay == arch.NoDelay
	if isEmptyFunction || len(inst.Effects) != 0 {
		return nil
	}
	s = s.forget(a.cpu, arch.SetOf(a.cpu.Link)) // the call has overwritten it
	returned, _, _ := a.transfer(pc, inst, s)
	return returned
}

// withReturnAddressOf returns s with the copy of the return address that beforeCall
// has outside the register that the call links in. A thunk leaves it there, though a function need not.
func (s *state) withReturnAddressOf(cpu *arch.Arch, beforeCall *state, call *arch.Inst) *state {
	next := *s
	holder := beforeCall.forget(cpu, linkOf(cpu, call)).registerHolding(cpu.Link)
	if holder != arch.NoReg {
		next.regs[holder] = beforeCall.regs[holder]
	}
	return s.reuseIfEqual(next)
}
