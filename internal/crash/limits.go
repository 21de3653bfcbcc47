package crash

import (
	"slices"

	"corestack/internal/format/object"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// Once all threads together have maxCalls frames, inlined ones included, each further one gets reservedCalls.
const (
	maxCalls      = 16_000_000
	reservedCalls = 256
)

// namedFrames lists the calls that a stack stands for. It shortens the stack where they use up the budget.
func namedFrames(stack *walk.Stack, names symbolize.Result, budget int) []*report.Frame {
	frames, limit := make([]*report.Frame, 0, len(stack.Frames)), max(budget, reservedCalls)
	var calls []*report.Frame
	for i, physical := range stack.Frames {
		if len(frames) >= limit {
			stack.Cut(i)
			break
		}
		if i == 0 || physical != stack.Frames[i-1] {
			calls = names.Frames[physical]
		}
		frames = append(frames, calls...)
	}
	return frames
}

// limitWarnings tells once of the stacks, and once of the names, that a limit has ended.
func limitWarnings(threads []report.Thread) (warnings []report.Warning) {
	if i := slices.IndexFunc(threads, func(t report.Thread) bool { return t.Stop == report.Limit }); i >= 0 {
		warnings = append(warnings, report.LimitReached.Warn("the stack of thread %s ends at a limit: %s; --sp and --pc start further out", threads[i].ID, threads[i].StopDetail))
	}
	if slices.ContainsFunc(threads, func(t report.Thread) bool { return slices.ContainsFunc(t.Frames, symbolize.IsCurtailed) }) {
		warnings = append(warnings, report.LimitReached.Warn("a name is cut at the limit of %d KiB, or is too long or too intricate to demangle", object.MaxNameLength>>10))
	}
	return warnings
}
