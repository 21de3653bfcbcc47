package crash

import (
	"cmp"
	"slices"

	"corestack/internal/crash/signature"
	"corestack/internal/format/object"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/symbolize"
	"corestack/internal/target"
)

// Conclude turns a target's findings into the report.
func Conclude(findings *target.Findings, options target.Options) *report.Report {
	r := &report.Report{Threads: findings.Threads, Goroutines: findings.Goroutines}
	r.SchemaVersion = report.SchemaVersion
	r.Dump = findings.Dump
	r.Modules = findings.Modules
	r.Warnings = slices.Concat(findings.Warnings, limitWarnings(findings.Threads))
	for i := range findings.Failures {
		failure := &findings.Failures[i]
		numberFrames(failure, findings)
		failure.Doubt = cmp.Or(failure.Doubt, doubtOfLimit(failure, findings))
		signed := signature.Of(failure, findings.Judge, options.Details.Explanations)
		if failure.IsRestarted && failure.Crash != nil {
			failure.Crash.ForgetFrames()
		}
		if i == 0 {
			r.Status = statusOf(failure)
			r.Crash = failure.Crash
			r.Signature = signed
			continue
		}
		r.OtherFailures = append(r.OtherFailures, report.OtherFailure{
			Status: statusOf(failure), Job: failure.Job, Occasion: failure.Occasion,
			Crash: failure.Crash, Signature: signed, ThreadIndex: failure.ThreadIndex,
		})
	}
	addTailCalls(r, findings)
	markInterpreter(r.Threads, findings.Judge)
	return r
}

// doubtOfLimit is for the verdicts that rest on all the threads: that nothing failed, or that one of them is to blame for a hang.
func doubtOfLimit(failure *target.Failure, findings *target.Findings) string {
	restsOnAll := failure.Crash == nil || failure.Crash.Kind.IsStall()
	if restsOnAll && report.ReachLimit(findings.Warnings) {
		return "a part of the dump is past a limit, and may show what failed"
	}
	return ""
}

// markInterpreter marks the native frames that the frames of scripts stand for, if there are any of those.
func markInterpreter(threads []report.Thread, judge role.Judge) {
	hasScript := func(t report.Thread) bool { return report.HasScript(t.Frames) }
	if !slices.ContainsFunc(threads, hasScript) {
		return
	}
	for _, thread := range threads {
		for _, frame := range thread.Frames {
			frame.Interpreter = judge.PartOf(frame).IsInterpreter
		}
	}
}

func statusOf(failure *target.Failure) report.Status {
	isUnsure := func(frame *report.Frame) bool { return frame.Trust == report.Guessed || frame.MayFollowGap }
	endsEarly := failure.Thread.Stop != report.Outermost
	hasUnsureFrame := slices.ContainsFunc(failure.Thread.Frames, isUnsure)
	if endsEarly || hasUnsureFrame || failure.IsIncomplete || failure.Doubt != "" {
		return report.Partial
	}
	return report.Complete
}

// limitWarnings tells once of the stacks, and once of the names, that a limit has ended.
func limitWarnings(threads []report.Thread) (warnings []report.Warning) {
	if i := slices.IndexFunc(threads, func(t report.Thread) bool { return t.Stop == report.Limit }); i >= 0 {
		warnings = append(warnings, report.LimitReached.Warn(
			"the stack of thread %s ends at a limit: %s; --sp and --pc start further out", threads[i].ID, threads[i].StopDetail))
	}
	hasCutName := func(t report.Thread) bool { return slices.ContainsFunc(t.Frames, symbolize.IsCurtailed) }
	if slices.ContainsFunc(threads, hasCutName) {
		warnings = append(warnings, report.LimitReached.Warn(
			"a name is cut at the limit of %d KiB, or is too long or too intricate to demangle", object.MaxNameLength>>10))
	}
	return warnings
}
