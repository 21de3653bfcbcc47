package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

// These strategies find nearly every frame: a table, the ABI or the code says how it is built.

// byCFI follows the row that the unwind tables have for the frame.
func (w *Walker) byCFI(callee, caller *state) error {
	s := callee.site
	row := s.row
	if w.isLeftToChain(callee) {
		return errNotApplicable
	}
	if row == nil {
		if s.origin == afterNoCall {
			// It may be a runtime's own trampoline, where any other rule would skip the interrupted frame.
			return report.NoUnwindRule.Because("the last frame was not entered by a call, and has no unwind table")
		}
		return errNotApplicable
	}

	switch {
	case row.SwitchesStack:
		return w.bySavedContext(callee, caller)
	case row.Signal:
		return w.stepByRow(row, report.BySignal, callee, caller)
	}
	err := w.stepByRow(row, report.ByCFI, callee, caller)
	if w.cpu.Vectors != nil && errors.Is(err, arch.ErrUnknownReg) {
		err = w.stepByAnyVectorSize(callee, caller)
	}
	if w.codeOverrulesTable(callee, caller, err) {
		return errNotApplicable
	}
	// Such a row may not hold at this pc, so a failure says nothing of the stack.
	if row.BodyOnly && s.stopped && (err != nil || !caller.site.isConfirmed()) {
		return errNotApplicable
	}
	if s.origin == afterNoCall && errors.Is(err, arch.ErrUnknownReg) {
		// This too may be a trampoline, so no other rule may try.
		return report.NoUnwindRule.Because("the last frame was not entered by a call, and its unwind table does not say where it came from")
	}
	return err
}

// byGuaranteedChain needs no proof from the code: a function that has made a call has built its frame.
func (w *Walker) byGuaranteedChain(callee, caller *state) error {
	s := callee.site
	if w.cpu.Chained == arch.NoFrames || s.stopped {
		return errNotApplicable
	}
	// Code can break a guarantee that is only the ABI's, so its analysis comes first.
	// On POWER, the C library calls the vDSO with no frame, and the vDSO builds two.
	if !w.cpu.ChainedByHardware && leadsToCaller(w.codeRowAt(s)) {
		return errNotApplicable
	}

	err := w.stepByChain(callee, caller)
	if errors.Is(err, arch.ErrChainEnd) {
		return w.judgeNullLink(s)
	}
	if err != nil {
		return err
	}
	// Without a call to show otherwise, the callee may be a signal trampoline, and the frame that was interrupted is then not on the chain.
	if s.origin != afterCall {
		caller.mayFollowGap = !w.canLeadTo(caller.site, s)
	}
	// Code that no call has entered and no file holds is all the more likely to be one.
	if s.origin == afterNoCall && !w.program.InModule(s.pc) {
		caller.mayFollowGap = true
	}
	return nil
}

// judgeNullLink returns why the walk ends at a frame whose link is null. That is the ABI's
// mark of the outermost frame, unless the code shows that the function got its link from a caller.
func (w *Walker) judgeNullLink(s *site) error {
	if leadsToCaller(w.codeRowAt(s)) {
		return report.BadFrame.Because("the last frame's link to its caller is null")
	}
	return errOutermost
}

// byCode reads from the function's code how far its frame is built.
func (w *Walker) byCode(callee, caller *state) error {
	s := callee.site
	row := w.codeRowAt(s)
	if row == nil {
		return errNotApplicable
	}
	isBaseKnown := callee.Regs.Known.Has(row.CFA.Source)
	if !isBaseKnown && s.codeRowBySP != nil {
		row = s.codeRowBySP
	}
	err := w.stepByCodeRow(row, callee, caller)
	// Generated code has conventions of its own, so here a bad frame says more of the analysis than of the stack.
	if err != nil && isBadFrame(err) && w.IsGenerated(s.lookup) {
		return errNotApplicable
	}
	return err
}

// stepByCodeRow counts as a chain step when the frame turns out to be on the
// chain. It keeps the row's registers even then, since the chain restores fewer.
func (w *Walker) stepByCodeRow(row *cfi.Row, callee, caller *state) error {
	const noBias = 0 // a row from the code holds no addresses
	if err := w.applyRow(row, noBias, &callee.Regs, &caller.Context); err != nil {
		return err
	}
	if w.chainAgrees(callee, &caller.Context) {
		return w.accept(callee, caller, report.ByChain)
	}
	return w.accept(callee, caller, report.ByPrologue)
}

// chainAgrees reports whether the frame chain gives the return address and stack pointer that caller has.
func (w *Walker) chainAgrees(callee *state, caller *arch.Context) bool {
	var chained arch.Context
	if w.cpu.Chain(w.cpu, &callee.Regs, w.words, &chained) != nil {
		return false
	}
	if chained.PC != caller.PC {
		return false
	}
	return chained.SPIsFloor || chained.Regs.Value[w.cpu.SP] == caller.Regs.Value[w.cpu.SP]
}
