package flow

import (
	"iter"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
)

// The tests in this file hold an unwind table's row against the instructions near it.
// They follow no branch and enter no call, which makes them much faster than an analysis.

// maxRead is how many bytes of one function they read.
const maxRead = 8 << 10

// Doubts reports whether the code shows that a table's row for addr may be false. stopped says that the instruction at addr is about to run.
func (a *Analyzer) Doubts(row *cfi.Row, addr uint64, stopped bool) bool {
	mayBeFalse := stopped || row.Blank
	if !mayBeFalse || !a.cpu.CanAnalyze() || row.CFA.Kind != cfi.RegOffset {
		return false
	}
	if row.BodyOnly {
		return stopped
	}
	function := a.program.Extent(addr)
	isFrameless := row.CFA.Source == a.cpu.SP && row.CFA.Offset == entryCFA(a.cpu)
	switch {
	case isFrameless && row.Blank:
		return !a.isPlainLeaf(function)
	case !stopped:
		return false
	case !isFrameless && addr == function.Start: // nothing has run that could build a frame
		return true
	case isFrameless && a.isInPrologue(function, addr):
		return true
	}
	return a.leavesWithOtherFrame(function, addr, &row.CFA)
}

// instructions yields those from start up to end, in a row. It ends at one that it cannot decode.
func (a *Analyzer) instructions(start, end uint64) iter.Seq[*arch.Inst] {
	return func(yield func(*arch.Inst) bool) {
		for pc := start; pc < end && pc-start < maxRead; {
			inst := a.decode(pc)
			if inst == nil || !yield(inst) {
				return
			}
			pc += inst.Len + inst.TableSize
		}
	}
}

// isPlainLeaf reports whether a function leaves the stack pointer and its return address where its caller put them.
// Assembly often has an empty entry in the table although it does not, and so does an outlined function.
func (a *Analyzer) isPlainLeaf(function core.Extent) bool {
	for inst := range a.instructions(function.Start, function.End) {
		overwritesLink := a.cpu.Link != arch.NoReg && (inst.Flow == arch.Call || inst.Writes().Has(a.cpu.Link))
		if a.movesSP(inst) || overwritesLink || inst.OtherLink != 0 {
			return false
		}
	}
	return true
}

// isInPrologue reports whether the instructions that lead straight to pc have lowered the
// stack pointer. Tables that are meant only for exceptions describe a prologue after its end.
func (a *Analyzer) isInPrologue(function core.Extent, pc uint64) bool {
	if pc-function.Start > maxRead {
		return false
	}
	s := a.entry
	for inst := range a.instructions(function.Start, pc) {
		s = s.after(a.cpu, inst.Effects, inst.Clobbers)
		if !inst.FallsThrough() || inst.Flow == arch.Call {
			s = a.entry
		}
	}
	sp, known := s.spOffset(a.cpu)
	return known && sp < 0
}

// leavesWithOtherFrame reports whether the code goes straight from pc out of its function, and
// takes down another frame on the way than the one with this CFA. Many tables leave out epilogues.
func (a *Analyzer) leavesWithOtherFrame(function core.Extent, pc uint64, cfa *cfi.Rule) bool {
	const maxEpilogue = 64 // bytes
	s := midwayState()
	isFirst := true
	for inst := range a.instructions(pc, pc+maxEpilogue) {
		s = s.after(a.cpu, inst.Effects, inst.Clobbers)
		isTailCall := inst.Flow == arch.Jump && !function.Contains(inst.Target)
		// Further on, an indirect jump is far more often a switch.
		mayBeTailCall := inst.Flow == arch.JumpIndirect && isFirst
		isFirst = false
		switch {
		case inst.Delay != arch.NoDelay || inst.Conditional:
			return false
		case isTailCall:
			return !a.afterTailCall(inst.Target, s).hasTakenDown(a.cpu, cfa)
		case inst.Flow == arch.Return || mayBeTailCall:
			return !s.hasTakenDown(a.cpu, cfa)
		case inst.Flow != arch.Next:
			return false
		}
	}
	return false
}

// hasTakenDown reports whether the frame with this CFA may have been taken down since reading began.
func (s *state) hasTakenDown(cpu *arch.Arch, cfa *cfi.Rule) bool {
	if cfa.Source != cpu.SP {
		// A frame pointer is given back to the caller.
		return cfa.Source == arch.NoReg || s.regs[cfa.Source] != initialValue(cfa.Source)
	}
	popped, known := s.spOffset(cpu)
	return !known || cfa.Offset == popped+entryCFA(cpu)
}

func (a *Analyzer) movesSP(inst *arch.Inst) bool {
	takesWindow := slices.ContainsFunc(inst.Effects, func(e arch.Effect) bool { return e.Op == arch.SaveWindow })
	return takesWindow || inst.Writes().Has(a.cpu.SP)
}
