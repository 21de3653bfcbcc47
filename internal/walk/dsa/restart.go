package dsa

import (
	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// Restart walks a task from a DSA, from a pc, or from both. own is its stack as Walk gave it.
func (w *Walker) Restart(task *core.Task, own *Stack, dsa, pc *uint64) Stack {
	state := core.TaskState{Source: own.Source}
	if own.State != nil {
		state.State = *own.State
	}
	var stack Stack
	if dsa != nil {
		stack = w.restartAtDSA(task, &state, *dsa, pc)
	} else {
		// The task is taken to have been stopped at pc, with the registers that it has.
		state.Address = *pc
		state.Interruption = mvs.Interruption{}
		state.Source = report.FromTCB
		stack = w.walkFrom(task, &state)
	}
	stack.markDerived()
	stack.Source = own.Source
	stack.State = own.State
	return stack
}

// restartAtDSA tries each mode and format, since an address does not say which it has, and returns the best walk.
func (w *Walker) restartAtDSA(task *core.Task, state *core.TaskState, dsa uint64, pc *uint64) Stack {
	var best Stack
	for _, mode := range []mvs.Mode{mvs.Mode64, mvs.Mode31} {
		for _, format := range []report.DSAFormat{report.Down, report.Up} {
			t := newTrace(w, task, state)
			t.mayResume = false
			stack := t.run(t.callerAt(dsa, pc, mode, format))

			isFirst := best.Stop == ""
			if isFirst || stack.isBetterThan(&best) {
				best = stack
			}
		}
	}
	return best
}

// callerAt returns the position of a frame that is in a call. pc is its return address, or nil.
func (t *trace) callerAt(dsa uint64, pc *uint64, mode mvs.Mode, format report.DSAFormat) position {
	p := position{Frame: Frame{DSA: dsa, Format: format, Mode: mode, Method: report.ByContext, Trust: report.Derived}}
	if pc == nil {
		return p
	}
	p.PC = mode.Address(*pc)
	p.HasPC = true
	if c, ok := t.callBefore(format, p.PC); ok {
		p.setInstruction(c.address)
	}
	return p
}

// isBetterThan reports whether a walk is complete where the other is not. Between equals, more known routines are better.
func (s *Stack) isBetterThan(other *Stack) bool {
	if s.isComplete() != other.isComplete() {
		return s.isComplete()
	}
	return s.knownRoutines() > other.knownRoutines()
}
