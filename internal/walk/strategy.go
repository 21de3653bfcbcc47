package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

// A strategy fills in the caller of a frame, or says why not. Only
// errNotApplicable and arch.ErrUnknownReg let the next one try: when a rule that
// does apply leads to a bad frame, the stack is damaged, and a weaker rule could only invent.
type strategy struct {
	step func(w *Walker, callee, caller *state) error
	// words and row say on request how a frame was found.
	words string
	row   func(callee *site) *cfi.Row
}

func statedRow(s *site) *cfi.Row   { return s.row }
func analysedRow(s *site) *cfi.Row { return s.layout }

// specialStrategies is how many precede CFI.
const specialStrategies = 4

// strategies are in order of merit. Code analysis precedes an optional chain,
// which silently skips any function that keeps no frame pointer.
var strategies = [...]strategy{
	{step: (*Walker).bySignalFrame, words: "the registers that the kernel saved for a signal"},
	{step: (*Walker).byCallFrame, words: "the frame that the call instruction built"},
	{step: (*Walker).byWildCall, words: "where a call leaves its return address, since nothing ran at the last pc"},
	{step: (*Walker).byEpilogue, words: "the last function's code, whose CFI is stale in its epilogue", row: analysedRow},

	{step: (*Walker).byCFI, words: "the last function's unwind table", row: statedRow},
	{step: (*Walker).byGuaranteedChain, words: "the chain that the ABI guarantees"},
	{step: (*Walker).byCode, words: "the last function's code", row: analysedRow},
	{step: (*Walker).byLinkRegister, words: "the link register, whose call enters the last function"},
	{step: (*Walker).byUnconfirmedChain, words: "the frame chain, which the last function may not be on"},
}

func (w *Walker) step(callee, caller *state) error {
	if callee.site.outermost {
		return errOutermost
	}
	reason := errNotApplicable
	for i := w.firstStrategy(callee.site); i < len(strategies); i++ {
		switch err := strategies[i].step(w, callee, caller); {
		case err == nil:
			caller.rule = &strategies[i]
			return nil
		case errors.Is(err, errNotApplicable):
		case errors.Is(err, arch.ErrUnknownReg):
			reason = err
		default:
			return err
		}
	}
	return reason
}

// firstStrategy passes over those that serve only a special frame, as nearly none is.
func (w *Walker) firstStrategy(s *site) int {
	if s.stopped || s.trampoline != nil || w.cpu.Chained == arch.AllFrames {
		return 0
	}
	return specialStrategies
}

func (w *Walker) stepByRow(row *cfi.Row, method report.Method, callee, caller *state) error {
	if err := w.applyRow(row, callee.site.bias, &callee.Regs, &caller.Context); err != nil {
		return err
	}
	return w.accept(callee, caller, method)
}

// tryRow is stepByRow for a row that may not hold at the pc, and so counts only if the caller's code bears it out.
func (w *Walker) tryRow(row *cfi.Row, method report.Method, callee, caller *state) error {
	if w.stepByRow(row, method, callee, caller) != nil || caller.site.origin == afterNoCall && !caller.site.isTrampoline() {
		return errNotApplicable
	}
	caller.trust = caller.trust.Weakest(report.Derived)
	return nil
}

func (w *Walker) stepByChain(callee, caller *state) error {
	caller.Context = arch.Context{}
	if err := w.cpu.Chain(w.cpu, &callee.Regs, w.words, &caller.Context); err != nil {
		return err
	}
	return w.accept(callee, caller, report.ByChain)
}

// bySignalFrame precedes CFI, since s390's vDSO has an empty FDE for its trampolines.
func (w *Walker) bySignalFrame(callee, caller *state) error {
	if callee.site.trampoline == nil {
		return errNotApplicable
	}
	caller.Context = arch.Context{}
	if err := callee.site.trampoline.Interrupted(w.cpu, &callee.Regs, w.words, &caller.Context); err != nil {
		return err
	}
	return w.accept(callee, caller, report.BySignal)
}

// byCallFrame precedes CFI where the call instruction builds the frame, which then says more than the CFI does.
func (w *Walker) byCallFrame(callee, caller *state) error {
	if w.cpu.Chained != arch.AllFrames {
		return errNotApplicable
	}
	switch err := w.stepByChain(callee, caller); {
	case errors.Is(err, arch.ErrChainEnd):
		return errOutermost
	case errors.Is(err, arch.ErrNoChain):
		return report.BadFrame.Because("the last frame's record of its call is damaged")
	case err != nil:
		return err
	}
	// A subroutine that was entered by JSB has no frame, and hides the function that has.
	caller.mayFollowGap = !w.leadsTo(caller, callee)
	return nil
}

// byWildCall finds who called a null or wild pointer. Nothing has run there,
// so the return address is where the call left it.
func (w *Walker) byWildCall(callee, caller *state) error {
	s := callee.site
	if !s.stopped || s.row != nil {
		return errNotApplicable
	}
	err := w.stepByRow(w.atEntry, report.ByPrologue, callee, caller)
	if s.notCode {
		return err
	}
	// Data can be executable, as the heap is on SPARC. Then the call must still hold the pc in its register.
	if err == nil && caller.site.origin == afterCall {
		for reg := range arch.Reg(arch.MaxRegs) {
			if target, ok := callee.Regs.Get(reg); ok && caller.site.call.Via.Has(reg) && target == s.pc {
				return nil
			}
		}
	}
	return errNotApplicable
}

// byEpilogue overrides CFI that still describes a frame which the code has begun to take down.
func (w *Walker) byEpilogue(callee, caller *state) error {
	s := callee.site
	if !w.cpu.StaleEpilogueCFI || !s.stopped || s.row == nil || s.row.Return.Kind == cfi.Undefined {
		return errNotApplicable
	}
	if w.layoutOf(s) == nil || w.stepByRow(s.layout, report.ByPrologue, callee, caller) != nil {
		return errNotApplicable
	}
	// Stale CFI makes the frame too large. Where it makes it smaller, the analysis is the likelier to be wrong.
	var stated state
	if w.byCFI(callee, &stated) == nil && stated.Regs.Value[w.cpu.SP] <= caller.Regs.Value[w.cpu.SP] {
		return errNotApplicable
	}
	return nil
}

func (w *Walker) byCFI(callee, caller *state) error {
	switch row := callee.site.row; {
	case row == nil && callee.site.origin == afterNoCall:
		// Perhaps a runtime's own trampoline, where any other rule would skip the interrupted frame.
		return report.NoUnwindRule.Because("the last frame was not entered by a call, and has no unwind table")
	case row == nil:
		return errNotApplicable
	case row.LeavesGoroutine:
		return w.toGoroutine(callee, caller)
	case row.Signal:
		return w.stepByRow(row, report.BySignal, callee, caller)
	case row.BodyOnly && callee.site.stopped:
		return w.tryRow(row, report.ByCFI, callee, caller)
	case callee.site.origin == afterNoCall:
		if err := w.stepByRow(row, report.ByCFI, callee, caller); !errors.Is(err, arch.ErrUnknownReg) {
			return err
		}
		return report.NoUnwindRule.Because("the last frame was not entered by a call, and its unwind table does not say where it came from")
	default:
		return w.stepByRow(row, report.ByCFI, callee, caller)
	}
}

// byGuaranteedChain needs no proof from the code: a function that has made a call has built its frame.
func (w *Walker) byGuaranteedChain(callee, caller *state) error {
	if w.cpu.Chained == arch.NoFrames || callee.site.stopped {
		return errNotApplicable
	}
	// Nothing enforces POWER's chain: the C library calls the vDSO with no frame, and that builds two.
	if !w.cpu.ChainedByHardware && w.layoutOf(callee.site) != nil && callee.site.layout.Return.Kind != cfi.Undefined {
		return errNotApplicable
	}
	err := w.stepByChain(callee, caller)
	if err == nil && callee.site.origin == codeUnavailable {
		// Without its code, the callee may be a signal trampoline, and the frame that was interrupted is then not on the chain.
		caller.mayFollowGap = !w.leadsTo(caller, callee)
	}
	if !errors.Is(err, arch.ErrChainEnd) {
		return err
	}
	// A null link is the ABI's mark of the outermost frame, unless the function got the link from a caller.
	if layout := w.layoutOf(callee.site); layout != nil && layout.Return.Kind != cfi.Undefined {
		return report.BadFrame.Because("the last frame's link to its caller is null")
	}
	return errOutermost
}

// byCode reads from the function's code how far its frame is built.
func (w *Walker) byCode(callee, caller *state) error {
	if w.layoutOf(callee.site) == nil {
		return errNotApplicable
	}
	if callee.site.layout.BodyOnly {
		return w.tryRow(callee.site.layout, report.ByPrologue, callee, caller)
	}
	if s := callee.site; s.layoutBySP != nil && !callee.Regs.Known.Has(s.layout.CFA.Source) {
		return w.stepByLayout(s.layoutBySP, callee, caller)
	}
	return w.stepByLayout(callee.site.layout, callee, caller)
}

// stepByLayout counts as a chain step when the frame turns out to be on the
// chain. It keeps the row's registers even then, since the chain restores fewer.
func (w *Walker) stepByLayout(layout *cfi.Row, callee, caller *state) error {
	var linked arch.Context
	if err := w.applyRow(layout, 0, &callee.Regs, &caller.Context); err != nil {
		return err
	}
	if w.cpu.Chain(w.cpu, &callee.Regs, w.words, &linked) == nil && w.samePlace(&linked, &caller.Context) {
		return w.accept(callee, caller, report.ByChain)
	}
	return w.accept(callee, caller, report.ByPrologue)
}

func (w *Walker) samePlace(a, b *arch.Context) bool {
	return a.PC == b.PC && (a.SPIsFloor || a.Regs.Value[w.cpu.SP] == b.Regs.Value[w.cpu.SP])
}
