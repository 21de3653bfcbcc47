package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

// Unwind tables can be false, above all for assembly and for outlined functions. Where a table's answer contradicts
// the code, the code wins. Analysing every frame would be slow, so the code is asked only on a sign of that.

// codeOverrulesTable judges the step that the table has given, which led to byTable or failed with tableErr.
// If the table is in doubt and the code cannot settle that, byTable stands with less trust.
func (w *Walker) codeOverrulesTable(callee, byTable *state, tableErr error) bool {
	s := callee.site
	isFailed := tableErr != nil || !byTable.site.isConfirmed()
	mayBeStale := w.cpu.StaleEpilogueCFI && s.stopped
	if !isFailed && !s.rowIsDoubted && !mayBeStale {
		return false
	}
	// The code seldom shows that a frame has no caller.
	if errors.Is(tableErr, errOutermost) {
		return false
	}

	var byCode state
	if !leadsToCaller(w.codeRowAt(s)) || w.byCode(callee, &byCode) != nil || !byCode.site.isConfirmed() {
		if s.rowIsDoubted {
			byTable.markDerived()
		}
		return false
	}
	switch {
	case isFailed:
		return true
	case s.rowIsDoubted:
		return byCode.PC != byTable.PC || byCode.sp != byTable.sp
	}
	// A stale row makes the frame too large. Where it makes it smaller, the analysis is the likelier to be wrong.
	return byTable.sp > byCode.sp
}

// isConfirmed reports whether the code accounts for a return address, or at least is not known to contradict it.
func (s *site) isConfirmed() bool {
	return !s.followsNoCall() || s.isTrampoline() || s.isBottom || marksOutermost(s.row)
}

// putsReturnAboveFrame spots a row that must be wrong, since it has the return address in the caller's frame.
// On aarch64, glibc's row for the lazy resolver leaves out what the PLT pushed, and would show the caller twice.
func (w *Walker) putsReturnAboveFrame(row *cfi.Row) bool {
	// In these two cases that is where it belongs.
	if w.cpu.CallerHasSaveArea || row.Signal {
		return false
	}
	returnIsAboveCFA := row.Return.Kind == cfi.AtCFA && row.Return.Offset >= 0
	return w.countsFromSP(row) && returnIsAboveCFA
}

// keepReturnRegister serves a caller that keeps its own return address in a scratch register during
// the call, as that of an outlined function may. The callee was stopped, so the register is at hand.
func (w *Walker) keepReturnRegister(callee, caller *state) {
	s := caller.site
	if w.cpu.Link == arch.NoReg || w.cpu.PrologueRenamesLink || caller.method == report.BySignal || caller.mayFollowGap {
		return
	}
	if s.row != nil && !w.isScratchRegister(&s.row.Return) {
		return
	}
	// The analysis names such a register only if it has run the callee, and found that it is left alone.
	if row := w.codeRowAt(s); row != nil && w.isScratchRegister(&row.Return) {
		caller.Regs.Copy(row.Return.Source, &callee.Regs, row.Return.Source)
	}
}

// isScratchRegister reports whether a rule finds its value in a register that a callee need not preserve.
func (w *Walker) isScratchRegister(rule *cfi.Rule) bool {
	return rule.Kind == cfi.RegOffset && !w.cpu.Preserved.Has(rule.Source)
}
