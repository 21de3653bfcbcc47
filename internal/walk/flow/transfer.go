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

// returnFrom returns the state after a call. A thunk that returns at once, such as
// SPARC's for reading the pc, spares the registers that a leaf keeps its return address in.
func (a *Analyzer) returnFrom(inst *arch.Inst, s *state) (_ *state, isThunk bool) {
	if inst.Direct && inst.Delay != arch.NoDelay {
		if first := a.decode(inst.Target); first != nil && first.Flow == arch.Return && len(first.Effects) == 0 {
			if returned, _, _ := a.transfer(inst.Target, first, s); returned != nil {
				return returned, true
			}
		}
	}
	return s.afterCall(a.cpu), false
}

// withReturnOf puts back the register in which other keeps the return address.
func (s *state) withReturnOf(cpu *arch.Arch, other *state) *state {
	next := *s
	if i := slices.Index(other.regs[:], value{base: cpu.Link}); i >= 0 {
		next.regs[i] = other.regs[i]
	}
	return s.sharedWith(next)
}
