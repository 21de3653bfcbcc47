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

// stopReason puts the error that ended a walk, at the frame last, in a report's terms.
func (w *Walker) stopReason(last *state, err error) (report.Stop, string) {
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
	case !w.hasCodeAt(last.site.lookup) && !last.site.notCode:
		return report.NoUnwindRule, "the file that holds the last frame's code is not at hand"
	}
	return report.NoUnwindRule, err.Error()
}

// whyOutermost says in words what showed that the frame at last has no caller.
func whyOutermost(last *site) string {
	switch {
	case last.isBottom:
		return "the system starts stacks with this function"
	case last.outermost:
		return "this function holds the entry point"
	case marksOutermost(last.row):
		return "this function's unwind table says that it has no caller"
	}
	return "this frame has the ABI's mark of the first one: no link to a caller"
}

// howFound says in words how a frame was found from its callee, which is nil for a first frame.
func (w *Walker) howFound(callee *site, frame *state) string {
	switch {
	case frame.method == report.ByScan:
		return "a search of the stack, since no rule applied"
	case callee == nil && frame.trust == report.Exact:
		return "the thread's registers"
	case frame.foundBy == &byRecursion:
		return byRecursion.description
	case callee == nil:
		return "--sp and --pc"
	}
	how := frame.foundBy.description
	if row := frame.foundBy.rowAt(callee); row != nil {
		how += ": " + w.spellRow(row)
		if callee.row != nil && row != callee.row {
			how += "; its unwind table does not hold here"
		}
	}
	if doubt := doubtAbout(frame.site); doubt != "" {
		how += "; " + doubt
	}
	return how
}

// spellRow writes a row with the CPU's own names, leaving out the registers that it cannot recover.
func (w *Walker) spellRow(row *cfi.Row) string {
	isLost := func(saved cfi.SavedReg) bool { return saved.Kind == cfi.Undefined }
	shown := *row
	shown.Saved = slices.DeleteFunc(slices.Clone(row.Saved), isLost)
	return shown.Spell(w.registerName)
}

func (w *Walker) registerName(reg arch.Reg) string {
	return cmp.Or(w.cpu.Names.Of(reg), fmt.Sprint("dwarf", reg))
}

// doubtAbout says why the code does not confirm a return address; nothing if it does, or need not.
func doubtAbout(s *site) string {
	switch {
	case s.stopped, s.isTrampoline():
		return ""
	case s.origin == afterNoCall:
		return "no call precedes this address"
	case s.origin == codeUnavailable:
		return "the code here is not at hand"
	}
	return ""
}
