package crash

import (
	"corestack/internal/report"
	"corestack/internal/target"
)

// Tail calls join a report last. So the roles, the blame and the signature are the same with and without them.

// numberFrames tells a failure which number each of its frames will have in the report.
func numberFrames(failure *target.Failure, findings *target.Findings) {
	if findings.WithTailCalls == nil {
		return
	}
	shown := findings.WithTailCalls(failure.Thread.Frames)
	if len(shown) == len(failure.Thread.Frames) {
		return
	}
	failure.Numbers = target.FrameNumbers(shown)
}

// addTailCalls puts them into the stacks of a report on one failure.
func addTailCalls(r *report.Report, findings *target.Findings) {
	if findings.WithTailCalls == nil {
		return
	}
	for i := range r.Threads {
		r.Threads[i].Frames = findings.WithTailCalls(r.Threads[i].Frames)
	}
	crash, failure := r.Crash, &findings.Failures[0]
	if crash != nil && crash.Frame != nil {
		crash.Frame = new(failure.NumberOf(*crash.Frame))
	}
	if crash != nil && crash.Original != nil && crash.Original.Frame != nil {
		crash.Original.Frame = new(failure.NumberOf(*crash.Original.Frame))
	}
}
