package flow

import (
	"slices"

	"corestack/internal/arch"
)

// transfer applies an instruction and its delay slot. It gives nil if the slot cannot be decoded.
func (a *Analyzer) transfer(pc uint64, inst *arch.Inst, before *state) (taken, notTaken *state, isTailCall bool) {
	taken = before.after(a.cpu, a.withConstants(inst.Effects, before), inst.Clobbers)
	if inst.Delay == arch.NoDelay {
		return taken, taken, false
	}
	delayed := a.decode(pc + inst.Len)
	if delayed == nil {
		return nil, nil, false
	}
	notTaken, taken = taken, taken.after(a.cpu, delayed.Effects, delayed.Clobbers)
	if inst.Delay == arch.DelayAlways {
		notTaken = taken
	}
	return taken, notTaken, a.isTailCall(pc, inst)
}

// withConstants looks up what an instruction adds from a literal pool.
func (a *Analyzer) withConstants(effects []arch.Effect, s *state) []arch.Effect {
	if len(effects) != 1 || effects[0].Op != arch.AddLiteral {
		return effects
	}
	e := effects[0]
	pool := s.get(e.Src)
	literal := a.cpu.Cursor(a.program.Code(uint64(pool.offset + e.Imm)))
	if amount := literal.Int(int(e.Size)); pool.base == zero && literal.Err() == nil {
		return []arch.Effect{{Op: arch.Add, Dst: e.Dst, Src: e.Dst, Other: arch.NoReg, Imm: amount}}
	}
	return effects
}

// isTailCall spots a call whose delay slot replaces the return address.
func (a *Analyzer) isTailCall(pc uint64, inst *arch.Inst) bool {
	if inst.Flow != arch.Call || inst.Delay == arch.NoDelay {
		return false
	}
	delayed := a.decode(pc + inst.Len)
	return delayed != nil && slices.ContainsFunc(delayed.Effects, func(e arch.Effect) bool {
		return e.Op == arch.RestoreWindow || e.Op != arch.Store && e.Dst == a.cpu.Link
	})
}

// returnFrom returns the state after a call.
func (a *Analyzer) returnFrom(inst *arch.Inst, s *state) (_ *state, isThunk bool) {
	if !inst.Direct {
		return s.afterCall(a.cpu), false
	}
	if returned := a.throughThunk(inst.Target, s); returned != nil {
		return returned, true
	}
	if s = s.afterCall(a.cpu); a.cpu.PushesArguments && a.mayReturn(inst.Target, 0) && a.pops[inst.Target] != 0 {
		s = s.after(a.cpu, []arch.Effect{{Op: arch.Add, Dst: a.cpu.SP, Src: a.cpu.SP, Other: arch.NoReg, Imm: a.pops[inst.Target]}}, 0)
	}
	return s, false
}

// throughThunk runs a helper that is part of its caller's prologue, and keeps no convention: SPARC's
// and i386's read the pc, and POWER's save registers. It gives nil for any other function.
func (a *Analyzer) throughThunk(start uint64, s *state) *state {
	for at, count := start, 0; count <= arch.MaxRegs; count++ {
		inst := a.decode(at)
		if inst == nil || inst.Clobbers != 0 || len(inst.Effects) > 1 {
			break
		}
		if inst.Flow == arch.Return && len(inst.Effects) == 0 && (count > 0 || inst.Delay != arch.NoDelay) {
			returned, _, _ := a.transfer(at, inst, s.after(a.cpu, nil, arch.SetOf(a.cpu.Link)))
			return returned
		}
		if inst.Flow != arch.Next || len(inst.Effects) == 0 {
			break
		}
		switch e := inst.Effects[0]; {
		case a.cpu.Link == arch.NoReg && e.Op == arch.Load && e.Src == a.cpu.SP && e.Imm == 0:
			s = s.after(a.cpu, nil, arch.SetOf(e.Dst))
		case a.cpu.Link != arch.NoReg && e.Op == arch.Store && (count > 0 || a.cpu.Preserved.Has(e.Src)):
			s = s.after(a.cpu, inst.Effects, 0)
		default:
			return nil
		}
		at += inst.Len
	}
	return nil
}

// withReturnOf puts back the register in which other keeps the return address.
func (s *state) withReturnOf(cpu *arch.Arch, other *state) *state {
	next := *s
	if i := slices.Index(other.after(cpu, nil, arch.SetOf(cpu.Link)).regs[:], value{base: cpu.Link}); i >= 0 {
		next.regs[i] = other.regs[i]
	}
	return s.sharedWith(next)
}
