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
	var best Stack
	if dsa == nil {
		state.Address, state.Interruption, state.Source = *pc, mvs.Interruption{}, report.FromTCB
		best = w.trace(task, &state)
	} else {
		best = w.fromDSA(task, &state, *dsa, pc)
	}
	best.weaken()
	best.Source, best.State = own.Source, own.State
	return best
}

// fromDSA tries each linkage, since an address does not say which it has.
func (w *Walker) fromDSA(task *core.Task, state *core.TaskState, dsa uint64, pc *uint64) (best Stack) {
	for _, mode := range []mvs.Mode{mvs.Mode64, mvs.Mode31} {
		for _, format := range []report.DSAFormat{report.Down, report.Up} {
			t := newTrace(w, task, state)
			t.mayResume = false
			first := position{Frame: Frame{DSA: dsa, Format: format, Mode: mode, Method: report.ByContext, Trust: report.Derived}}
			if pc != nil {
				first.PC, first.HasPC = mode.Address(*pc), true
				if c, ok := t.callBefore(format, mvs.PSW{Address: first.PC, Mode: mode}); ok {
					first.Instruction, first.HasInstruction = c.at, true
				}
			}
			stack := t.run(first)
			if best.Stop == "" || best.Stop != report.Outermost && stack.Stop == report.Outermost && stack.merit() > 0 || stack.merit() > best.merit() {
				best = stack
			}
		}
	}
	return best
}
