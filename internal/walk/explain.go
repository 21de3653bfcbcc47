package walk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/memory"
	"corestack/internal/report"
)

var (
	errOutermost = &report.StopError{Stop: report.Outermost}
	// errNotApplicable passes a frame on to the next strategy.
	errNotApplicable = errors.New("no unwind table covers the last frame, and its code shows no way to its caller")
)

// explain turns the error that ended a walk at last into a report's terms.
func (w *Walker) explain(last *state, err error) (report.Stop, string) {
	if reason, ok := errors.AsType[*report.StopError](err); ok {
		return reason.Stop, reason.Detail
	}
	switch {
	case errors.Is(err, memory.ErrUnmapped):
		return report.BadFrame, "the last frame's return address would lie in memory that is not mapped"
	case errors.Is(err, memory.ErrTruncated), errors.Is(err, memory.ErrNotDumped):
		return report.UnreadableMemory, "the rest of the stack is " + err.Error()
	case errors.Is(err, arch.ErrUnreadableReg):
		return report.UnreadableMemory, err.Error()
	case last.sp == 0:
		return report.NoUnwindRule, "the dump lacks this thread's stack pointer"
	case len(w.program.Code(last.site.lookup)) == 0 && !last.site.notCode:
		return report.NoUnwindRule, "the file that holds the last frame's code is not at hand"
	}
	return report.NoUnwindRule, err.Error()
}

func whyOutermost(last *site) string {
	switch {
	case last.isBottom:
		return "the system starts stacks with this function"
	case last.outermost:
		return "this function holds the entry point"
	case last.row != nil && last.row.Return.Kind == cfi.Undefined:
		return "this function's unwind table says that it has no caller"
	}
	return "this frame has the ABI's mark of the first one: no link to a caller"
}

func (w *Walker) how(callee *site, s *state) string {
	var row *cfi.Row
	switch {
	case s.method == report.ByScan:
		return "a search of the stack, since no rule applied"
	case callee == nil && s.trust == report.Exact:
		return "the thread's registers"
	case callee == nil:
		return "--sp and --pc"
	case s.rule.row != nil:
		row = s.rule.row(callee)
	}
	how := s.rule.words
	if row != nil {
		kept := *row
		kept.Saved = slices.DeleteFunc(slices.Clone(row.Saved), func(saved cfi.SavedReg) bool { return saved.Kind == cfi.Undefined })
		how += ": " + kept.Spell(func(reg arch.Reg) string { return cmp.Or(w.cpu.Names.Of(reg), fmt.Sprint("dwarf", reg)) })
	}
	if doubts := []string{afterNoCall: "; no call precedes this address", codeUnavailable: "; the code here is not at hand"}; !s.site.stopped && !s.site.isTrampoline() {
		how += doubts[s.site.origin]
	}
	return how
}
