package flow

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
)

// path is one way onward from where reading began.
type path struct {
	pc    uint64
	state *state
}

// reader follows the paths from one place to the function's returns.
type reader struct {
	*Analyzer
	bounds core.Extent
	// paths are followed first. The afterCalls, which have passed one more call, wait until they are done.
	paths, afterCalls []path
	seen              map[uint64]bool
	// found is the row that the first return gave. isAmbiguous says that another return gave a different CFA.
	found       *cfi.Row
	isAmbiguous bool
}

// readAhead finds a frame without the function's start, from what the code does on its way to a return.
// It returns nil if that does not show the frame.
func (a *Analyzer) readAhead(q query) *Frame {
	if q.mode.IfThen != 0 {
		return nil // the instructions that follow do not show their conditions
	}
	r := reader{Analyzer: a, bounds: a.program.Extent(q.pc), seen: map[uint64]bool{}}
	if q.stopped {
		r.beginAtInstruction(q.pc)
	} else {
		r.beginAfterCall(q.pc)
	}
	r.search()
	if r.found == nil || r.isAmbiguous {
		return nil
	}
	if !q.stopped && !mayBeCallersCFA(a.cpu, r.found.CFA) {
		return nil // a call that does not return has led into the next function
	}
	return &Frame{Row: r.found, cpu: a.cpu}
}

// mayBeCallersCFA reports whether a function with this rule for its CFA can be in a call.
func mayBeCallersCFA(cpu *arch.Arch, cfa cfi.Rule) bool {
	if cfa.Source != cpu.SP {
		return true
	}
	hasFrame := cfa.Offset != entryCFA(cpu)
	return hasFrame && canCallWith(cpu, cfa.Offset)
}

// beginAfterCall starts a path at a return address, unless no call returns there.
func (r *reader) beginAfterCall(pc uint64) {
	call, ok := r.cpu.CallBefore(pc, r.program.Code)
	if !ok {
		return
	}
	callPC := pc - call.LenWithSlot()
	r.program.ResolveTransfer(callPC, &call)
	if r.callReturns(callPC, &call, r.bounds) {
		r.paths = []path{{pc: pc, state: midwayState().afterCall(r.cpu)}}
	}
}

// beginAtInstruction starts a path at an instruction that is about to run.
func (r *reader) beginAtInstruction(pc uint64) {
	previous := r.decode(pc - r.cpu.CodeAlign)
	isInDelaySlot := previous != nil && previous.Delay != arch.NoDelay
	if !isInDelaySlot || previous.Flow == arch.Branch {
		r.paths = []path{{pc: pc, state: midwayState()}}
		return
	}
	// The jump, call or return before the slot has changed the registers, but has yet to transfer control.
	transfer := *previous
	transfer.Effects = nil
	transfer.Clobbers = 0
	r.step(path{pc: pc - previous.Len, state: midwayState()}, &transfer)
}

// search goes in rounds, each of which passes one more call, and stops after the first that finds a row.
// The paths with the fewest calls are trusted most, since any call may fail to return.
func (r *reader) search() {
	for r.found == nil && len(r.paths)+len(r.afterCalls) > 0 {
		if len(r.paths) == 0 {
			r.paths = r.afterCalls
			r.afterCalls = nil
		}
		if !r.followPaths() {
			return
		}
	}
}

// followPaths does one round. It returns false if a limit cuts it short.
func (r *reader) followPaths() bool {
	const maxSteps = 4000
	for len(r.paths) > 0 {
		if len(r.seen) >= maxSteps || r.queryBudget <= 0 {
			return false
		}
		next := r.paths[0]
		r.paths = r.paths[1:]
		if !r.seen[next.pc] {
			r.seen[next.pc] = true
			r.step(next, r.decode(next.pc))
		}
	}
	return true
}

// step executes the instruction that a path has reached, and queues its successors.
func (r *reader) step(at path, inst *arch.Inst) {
	r.queryBudget--
	if inst == nil {
		return
	}
	taken, notTaken, isTailCall := r.transfer(at.pc, inst, at.state)
	if taken == nil {
		return
	}
	next := addressAfter(at.pc, inst)
	hasUnknownTargets := inst.Flow == arch.JumpIndirect && inst.Cases == nil
	switch {
	case inst.Flow == arch.Return && inst.OtherLink != 0:
		// Such a routine may move the stack pointer for its caller, and so its exit does not show its frame.
	case isTailCall, inst.Flow == arch.Return:
		r.noteExit(taken, arch.NoReg)
	case inst.Flow == arch.Call:
		returned, _ := r.returnFrom(inst, taken)
		if r.callReturns(at.pc, inst, r.bounds) {
			r.afterCalls = append(r.afterCalls, path{pc: next, state: returned})
		}
		if !inst.Conditional {
			return
		}
	case hasUnknownTargets && taken.hasPoppedFrame(r.cpu):
		r.noteExit(taken, inst.Via.First())
	case inst.Direct && r.isOtherFunction(inst.Target, r.bounds):
		r.noteExit(r.afterTailCall(inst.Target, taken), arch.NoReg)
	case inst.Direct:
		r.paths = append(r.paths, path{pc: inst.Target, state: taken})
	}
	for _, target := range inst.Cases {
		r.paths = append(r.paths, path{pc: target, state: taken})
	}
	fallsOutOfBounds := r.bounds.Contains(at.pc) && next >= r.bounds.End
	if inst.FallsThrough() && !isTailCall && !fallsOutOfBounds {
		r.paths = append(r.paths, path{pc: next, state: notTaken})
	}
}

// hasPoppedFrame reports whether a frame was taken down since reading began. That tells a tail call from a switch.
func (s *state) hasPoppedFrame(cpu *arch.Arch) bool {
	sp := s.regs[cpu.SP]
	hasRisen := sp.base == cpu.SP && sp.offset > 0
	if cpu.PushesArguments && sp.base == cpu.SP {
		// What was popped may be a call's arguments. If no register was restored, none may have been changed either.
		hasRestored := s.regs[cpu.Preserved.First()].loaded
		if !hasRestored {
			return hasRisen && s.areUnchangedOrLoaded(cpu.Preserved)
		}
	}
	hasRestoredWindow := s.windows < 0
	hasRestoredSP := sp.loaded || sp.base == cpu.FP || cpu.LooseFramePointers.Has(sp.base)
	return hasRisen || hasRestoredWindow || hasRestoredSP
}

// areUnchangedOrLoaded reports whether each of these registers has its initial value, or a word from memory.
func (s *state) areUnchangedOrLoaded(regs arch.RegSet) bool {
	for reg := range regs.All {
		if v := s.regs[reg]; !v.loaded && v != initialValue(reg) {
			return false
		}
	}
	return true
}

// noteExit takes a row from the state at a return or a tail call. via is the register of an indirect jump, or NoReg.
func (r *reader) noteExit(s *state, via arch.Reg) {
	row := s.rowFromExit(r.cpu, via)
	if row == nil {
		return
	}
	if r.found == nil {
		r.found = row
		return
	}
	if row.CFA.Source == r.found.CFA.Source && row.CFA.Offset != r.found.CFA.Offset {
		r.isAmbiguous = true
	}
}

// rowFromExit turns the state at an exit into the row for where reading began. At the exit the registers
// are the caller's, so their values say where those were kept. It returns nil if they do not say enough.
func (s *state) rowFromExit(cpu *arch.Arch, via arch.Reg) *cfi.Row {
	cfa, ok := s.cfaFromExit(cpu)
	if !ok {
		return nil
	}
	returnRule := s.returnRuleFromExit(cpu, cfa, via)
	if returnRule.Kind == cfi.Undefined {
		return nil
	}
	row := &cfi.Row{CFA: cfa, Return: returnRule, WindowSaved: s.windows < 0}
	if row.WindowSaved {
		return row
	}
	for reg := range cpu.Preserved.All {
		if v := s.regs[reg]; v != initialValue(reg) {
			row.Saved = append(row.Saved, cfi.SavedReg{Reg: reg, Rule: v.asRule(cfa)})
		}
	}
	return row
}

// cfaFromExit works out the CFA from the stack pointer at an exit, which is as it was on entry.
func (s *state) cfaFromExit(cpu *arch.Arch) (cfi.Rule, bool) {
	sp := s.regs[cpu.SP]
	if sp.loaded && cpu.SavesSP {
		// The word that it was loaded from lies at a fixed distance from where it points.
		savedAt := cpu.ReturnSlot + int64(cpu.WordSize)
		sp = value{base: sp.base, offset: sp.offset - savedAt}
	}
	if sp.loaded || !sp.isFromRegister() {
		return cfi.Rule{}, false
	}
	// A true exit leaves no more on the stack than there was when reading began.
	hasPushed := sp.base == cpu.SP && sp.offset < 0
	if hasPushed || s.windows > 0 {
		return cfi.Rule{}, false
	}
	return cfi.Rule{Kind: cfi.RegOffset, Source: sp.base, Offset: sp.offset + entryCFA(cpu)}, true
}

// returnRuleFromExit says where the return address was kept.
func (s *state) returnRuleFromExit(cpu *arch.Arch, cfa cfi.Rule, via arch.Reg) cfi.Rule {
	if cpu.Link == arch.NoReg {
		return cfi.Rule{Kind: cfi.AtCFA, Offset: cpu.ReturnSlot}
	}
	rule := s.regs[cpu.Link].asRule(cfa)
	if rule.Kind == cfi.Undefined && via != arch.NoReg {
		return s.regs[via].asRule(cfa) // the jump may be a return through another register
	}
	return rule
}

// asRule says where a value was when reading began, given the rule for the CFA there.
func (v value) asRule(cfa cfi.Rule) cfi.Rule {
	switch {
	case v.loaded && v.base == cfa.Source:
		return cfi.Rule{Kind: cfi.AtCFA, Offset: v.offset - cfa.Offset}
	case v.isFromRegister() && v == initialValue(v.base):
		return cfi.Rule{Kind: cfi.RegOffset, Source: v.base}
	}
	return cfi.Rule{Kind: cfi.Undefined}
}
