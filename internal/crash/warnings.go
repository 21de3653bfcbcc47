package crash

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// maxGapWarnings keeps a stripped program from burying its report.
const maxGapWarnings = 5

// unusedExeWarnings tells of a missing or wrong program even when the stacks end before they reach it.
func unusedExeWarnings(modules *module.Set, names symbolize.Result) []report.Warning {
	if modules.Main == nil || modules.Main.File() != nil {
		return nil
	}
	return slices.DeleteFunc(modules.Main.Warnings(false), func(w report.Warning) bool { return slices.Contains(names.Warnings, w) })
}

// gapWarnings points at each place where a chain may have skipped a caller, once.
func gapWarnings(threads []*core.Thread, stacks []walk.Stack, names symbolize.Result) []report.Warning {
	var warnings []report.Warning
	seen := map[*walk.Frame]bool{}
	for i, stack := range stacks {
		if !slices.ContainsFunc(stack.Frames, func(f *walk.Frame) bool { return f.MayFollowGap }) {
			continue
		}
		number := 0
		for _, frame := range stack.Frames {
			if frame.MayFollowGap && !seen[frame] && len(warnings) < maxGapWarnings {
				seen[frame] = true
				warnings = append(warnings, report.PossibleGap.Warn(
					"thread %s may lack callers between #%d and #%d: nothing shows that #%[2]d is on the frame chain; its file's symbols would, through --debug-dir",
					threadID(threads[i]), number-1, number))
			}
			number += len(names.Frames[frame])
		}
	}
	return warnings
}
