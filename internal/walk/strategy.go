package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

var (
	errOutermost = &report.StopError{Stop: report.Outermost}
	// errNotApplicable passes a frame on to the next strategy. Its text is shown when none applies.
	errNotApplicable = errors.New("no unwind table covers the last frame, and its code shows no way to its caller")
)

// A strategy fills in the caller of a frame, or says why not. Only
// errNotApplicable and arch.ErrUnknownReg let the next one try: when a rule that
// does apply leads to a bad frame, the stack is damaged, and a weaker rule could only invent.
type strategy struct {
	step func(w *Walker, callee, caller *state) error
	// description and rowAt say on request how a frame was found.
	description string
	rowAt       func(callee *site) *cfi.Row
}

func noRow(*site) *cfi.Row      { return nil }
func tableRow(s *site) *cfi.Row { return s.row }
func codeRow(s *site) *cfi.Row  { return s.codeRow }

// specialStrategies is how many strategies precede CFI.
const specialStrategies = 4

// strategies are tried in this order. Code analysis precedes an optional chain,
// which silently skips any function that keeps no frame pointer.
var strategies = [...]strategy{
	// These are in special.go.
	{step: (*Walker).bySignalFrame, rowAt: noRow, description: "the registers that the kernel saved for a signal"},
	{step: (*Walker).byCallFrame, rowAt: noRow, description: "the frame that the call instruction built"},
	{step: (*Walker).byWildCall, rowAt: noRow, description: "where a call leaves its return address, since nothing ran at the last pc"},

	// This is in hidden.go.
	{step: (*Walker).byHiddenVDSO, rowAt: noRow, description: "where a call leaves its return address, since qemu-user's vDSO pushes nothing"},

	// These are in ordinary.go.
	{step: (*Walker).byCFI, rowAt: tableRow, description: "the last function's unwind table"},
	{step: (*Walker).byGuaranteedChain, rowAt: noRow, description: "the chain that the ABI guarantees"},
	{step: (*Walker).byCode, rowAt: codeRow, description: "the last function's code"},

	// These are in unproved.go.
	{step: (*Walker).byLinkRegister, rowAt: noRow, description: "the link register, whose call enters the last function"},
	{step: (*Walker).byUnconfirmedChain, rowAt: noRow, description: "the frame chain, which the last function may not be on"},
}

// step fills in caller by the first strategy that applies to callee.
func (w *Walker) step(callee, caller *state) error {
	if callee.site.outermost {
		return errOutermost
	}
	if callee.site.unsupported != nil {
		return callee.site.unsupported
	}
	reason := errNotApplicable
	for i := w.firstStrategy(callee.site); i < len(strategies); i++ {
		err := strategies[i].step(w, callee, caller)
		if err == nil {
			caller.foundBy = &strategies[i]
			if callee.site.stopped {
				w.keepReturnRegister(callee, caller)
			}
			return nil
		}
		if errors.Is(err, errNotApplicable) {
			continue
		}
		if !errors.Is(err, arch.ErrUnknownReg) {
			return err
		}
		// If no later strategy applies, the unknown register is the better reason to give.
		reason = err
	}
	return reason
}

// firstStrategy returns the index to start at. It saves time by skipping the special strategies where none can apply.
func (w *Walker) firstStrategy(s *site) int {
	mayBeSpecial := s.stopped || s.trampoline != nil || w.cpu.Chained == arch.AllFrames
	if mayBeSpecial {
		return 0
	}
	return specialStrategies
}

// stepByRow finds the caller by a row, and has it judged.
func (w *Walker) stepByRow(row *cfi.Row, method report.Method, callee, caller *state) error {
	if err := w.applyRow(row, callee.site.bias, &callee.Regs, &caller.Context); err != nil {
		return err
	}
	return w.accept(callee, caller, method)
}

// tryRow is stepByRow for a row that may not hold at the pc, and so counts only if the caller's code bears it out.
func (w *Walker) tryRow(row *cfi.Row, method report.Method, callee, caller *state) error {
	if w.stepByRow(row, method, callee, caller) != nil {
		return errNotApplicable
	}
	if caller.site.origin == afterNoCall && !caller.site.isTrampoline() {
		return errNotApplicable
	}
	caller.markDerived()
	return nil
}

// stepByChain finds the caller by the CPU's frame chain, and has it judged.
func (w *Walker) stepByChain(callee, caller *state) error {
	caller.Context = arch.Context{}
	if err := w.cpu.Chain(w.cpu, &callee.Regs, w.words, &caller.Context); err != nil {
		return err
	}
	return w.accept(callee, caller, report.ByChain)
}
