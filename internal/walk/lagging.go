package walk

import "corestack/internal/report"

// Valgrind runs a block of instructions as one. At a fault, most registers still hold older values,
// and the stack pointer may be that of a later instruction, so that no rule is sure to fit.

// doubtLaggingStep corrects a step that ended with err, in such a dump. A stopped frame's caller
// counts only if its call can lead there. Otherwise the stack is searched for one.
func (w *Walker) doubtLaggingStep(callee, caller *state, err error) error {
	if err == nil && caller.method == report.BySignal {
		caller.Regs.Forget(w.lagging)
		return nil
	}
	if !callee.site.stopped || err != nil && !isBadFrame(err) {
		return err
	}
	if err == nil && w.isPossibleCaller(caller, callee) {
		return nil
	}
	if callee.isOffStack() && w.stepBeforePush(*callee, caller) {
		return nil
	}
	return report.NoUnwindRule.Because("valgrind's stack pointer for the last frame does not fit its pc")
}

// stepBeforePush is for a push that overflowed the stack, and has moved the stack pointer all the same.
func (w *Walker) stepBeforePush(callee state, caller *state) bool {
	callee.Regs.Set(w.cpu.SP, callee.Regs.Value[w.cpu.SP]+uint64(w.cpu.WordSize))
	w.placeOnStack(&callee)
	if w.step(&callee, caller) != nil || !w.isPossibleCaller(caller, &callee) {
		return false
	}
	caller.markDerived()
	return true
}

func (w *Walker) isPossibleCaller(caller, callee *state) bool {
	if caller.site.isTrampoline() {
		return true
	}
	return caller.site.origin != afterNoCall && w.canLeadTo(caller.site, callee.site)
}
