package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

// These strategies precede CFI. Each serves a kind of frame whose CFI may be missing, wrong, or not the best source.

// bySignalFrame reads the registers that the kernel saved. CFI may not say where they are: s390's vDSO,
// for one, has an empty FDE for its trampolines.
func (w *Walker) bySignalFrame(callee, caller *state) error {
	trampoline := callee.site.trampoline
	if trampoline == nil {
		return errNotApplicable
	}
	caller.Context = arch.Context{}
	if err := trampoline.Interrupted(w.cpu, &callee.Regs, w.words, &caller.Context); err != nil {
		return err
	}
	return w.accept(callee, caller, report.BySignal)
}

// byCallFrame serves where the call instruction builds the frame, which then says more than the CFI does.
func (w *Walker) byCallFrame(callee, caller *state) error {
	if w.cpu.Chained != arch.AllFrames {
		return errNotApplicable
	}
	err := w.stepByChain(callee, caller)
	switch {
	case errors.Is(err, arch.ErrChainEnd):
		return errOutermost
	case errors.Is(err, arch.ErrNoChain):
		return report.BadFrame.Because("the last frame's record of its call is damaged")
	case err != nil:
		return err
	}
	// A subroutine that was entered without such a call, as by the VAX's JSB,
	// has no frame. The chain then skips the function that entered it.
	caller.mayFollowGap = !w.canLeadTo(caller.site, callee.site)
	return nil
}

// byWildCall finds who called a null or wild pointer. Nothing has run there,
// so the return address is where the call left it.
func (w *Walker) byWildCall(callee, caller *state) error {
	s := callee.site
	if !s.stopped || s.row != nil {
		return errNotApplicable
	}
	// In a file's code, the register may hold the pc because a computed jump went there, long after the call.
	if w.program.Extent(s.pc).Kind != core.NoFile && w.codeRowAt(s) != nil {
		return errNotApplicable
	}
	err := w.stepByRow(w.rowAtEntry, report.ByPrologue, callee, caller)
	if s.notCode {
		return err
	}
	// Data can be executable, as the heap is on SPARC. Then only the call can show that nothing has run.
	if err == nil && callsThroughRegister(caller.site, &callee.Regs, s.pc) {
		return nil
	}
	return errNotApplicable
}

// callsThroughRegister reports whether the call at s takes its target from a register that still holds target.
func callsThroughRegister(s *site, regs *arch.Regs, target uint64) bool {
	if s.origin != afterCall {
		return false
	}
	for reg := range s.call.Via.All {
		if value, known := regs.Get(reg); known && value == target {
			return true
		}
	}
	return false
}
