// Package role is the one place that decides what role a frame has in its stack, and which frame is to blame.
// It knows no runtime, and goes by what they say of each frame.
package role

import (
	"cmp"
	"slices"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// These are more than any runtime puts below main or a thread's function, and above a failure.
const (
	maxStartupFrames   = 6
	maxReportingFrames = 64
	// A handler that has gone deeper than this has moved on to other work.
	maxHandlerFrames = 8
)

// Judge answers for the stacks of one dump.
type Judge struct{ *lang.Runtimes }

// Span gives a role to the frames from First up to Limit.
type Span struct {
	First, Limit int
	Role         report.Role
}

// Spans returns the frames of a stack that are not simply the program's. aborted says that its thread ended by SIGABRT.
func (j Judge) Spans(frames []*report.Frame, stop report.Stop, aborted bool) []Span {
	running := frames[:j.firstStartup(frames, stop)]
	spans := []Span{{First: len(running), Limit: len(frames), Role: report.Startup}}
	for i, frame := range running {
		// A failure is reported at the top of the stack, or at the top of what a signal interrupted.
		isTop := i == 0 || frame.Method == report.BySignal && !running[i-1].Inlined
		if isTop {
			count := j.countReporting(running[i:], aborted && i == 0)
			spans = append(spans, Span{First: i, Limit: i + count, Role: report.Runtime})
		}
	}
	return spans
}

// firstStartup returns where the start-up frames begin. The innermost frame is never one.
func (j Judge) firstStartup(frames []*report.Frame, stop report.Stop) int {
	first := len(frames)
	for first > max(1, len(frames)-maxStartupFrames) && j.PartOf(frames[first-1]).IsStartup {
		first--
	}
	if first == len(frames) {
		return first
	}
	// Without the true bottom in sight, only main shows what these frames are.
	if stop != report.Outermost && !IsEntry(frames[first-1]) {
		return len(frames)
	}
	// A runtime may start the user's code from a main of its own, through its library.
	inner := first
	for inner > max(1, first-maxReportingFrames) && (j.PartOf(frames[inner-1]).IsLibrary || IsEntry(frames[inner-1])) {
		inner--
	}
	startsUserCode := func(frame *report.Frame) bool { return j.PartOf(frame).StartsUserCode }
	if slices.ContainsFunc(frames[inner:first], startsUserCode) {
		return inner
	}
	return first
}

// IsEntry reports whether a frame is the function that the system's start-up code calls, in any language.
func IsEntry(frame *report.Frame) bool { return cmp.Or(frame.SignedAs, frame.Function) == "main" }

// countReporting counts the innermost frames that only report a failure. Those of a handler
// that a runtime called for an earlier failure count too, if all it does is to give up.
func (j Judge) countReporting(frames []*report.Frame, aborted bool) int {
	frames = frames[:min(len(frames), maxReportingFrames)]
	if end := slices.IndexFunc(frames, func(f *report.Frame) bool { return f.Role == report.Trampoline }); end >= 0 {
		frames = frames[:end]
	}
	count := j.endOfReport(frames, 0, aborted)
	for count > 0 && j.PartOf(frames[count-1]).EndsOnRequest {
		handler := frames[count:min(len(frames), count+maxHandlerFrames)]
		caller := slices.IndexFunc(handler, func(f *report.Frame) bool { return j.PartOf(f).CallsHandler })
		if caller < 0 {
			break
		}
		count = j.endOfReport(frames, count+caller+1, aborted)
	}
	return count
}

// endOfReport returns the first frame, from start on, that is no part of a report. The report goes
// as far as the outermost frame that has a known name, and so takes in the nameless ones of a stripped library.
func (j Judge) endOfReport(frames []*report.Frame, start int, aborted bool) int {
	end := start
	for i := start; i < len(frames); i++ {
		part := j.PartOf(frames[i])
		// After an abort, a frame with no lines may be a library's that nothing shows to be one.
		isUnknown := aborted && frames[i].File == "" && !part.IsUsers
		mayBeLibrary := j.isLibrary(frames[i:]) || part.IsDependency || isUnknown
		// A program may have its own assert_fail. A fault in that is a bug like any other.
		isOwnReporter := part.Reports != "" && (aborted || end > 0)
		if !mayBeLibrary && !isOwnReporter {
			break
		}
		if part.Reports != "" || part.PassesOn {
			end = i + 1
		}
	}
	if end == 0 && !aborted {
		return 0
	}
	for end < len(frames) && j.joinsReport(frames[end:]) {
		end++
	}
	return end
}

// joinsReport reports whether the first frame is what a library was doing when it noticed a failure.
func (j Judge) joinsReport(frames []*report.Frame) bool {
	return j.PartOf(frames[0]).JoinsReport || frames[0].File == "" && j.isLibrary(frames)
}

// isLibrary reports whether the first frame is not the user's own. A library that is
// linked in statically shows by having no lines, where a caller in the same file has.
func (j Judge) isLibrary(frames []*report.Frame) bool {
	frame := frames[0]
	if j.PartOf(frame).IsLibrary {
		return true
	}
	if frame.File != "" || frame.Module == "" {
		return false
	}
	isUsersWithLines := func(caller *report.Frame) bool {
		if caller.Module != frame.Module || caller.File == "" {
			return false
		}
		part := j.PartOf(caller)
		return !part.IsLibrary && !part.IsStartup
	}
	return slices.ContainsFunc(frames[:min(len(frames), maxReportingFrames)], isUsersWithLines)
}

// isProgramCode rules out a frame at an address where there is no code.
func isProgramCode(frame *report.Frame) bool {
	isWild := frame.Module == "" && frame.Function == ""
	return frame.Role == report.Program && !isWild
}

// IsSigned reports whether the first of frames can tell one bug from another: it is the user's own code, or a dependency's.
func (j Judge) IsSigned(frames []*report.Frame) bool {
	return isProgramCode(frames[0]) && !j.isLibrary(frames)
}

// Blame returns the index of the first frame of the user's own code, from the fault's on. Failing that, it is the first of a
// script, of a dependency, or that does more than report a failure. There is none if the stack ends before it.
func (j Judge) Blame(frames []*report.Frame, fault int) *int {
	const searched = 4 * maxReportingFrames
	var script, dependency, library *int
	// Whoever started an interpreter did not choose what it runs, but a script did choose the scripts that it calls.
	isBelowInterpreter := false
	for i := fault; i < min(len(frames), fault+searched); i++ {
		if isBelowInterpreter && !frames[i].IsScript() {
			continue
		}
		part := j.PartOf(frames[i])
		isSigned := j.IsSigned(frames[i:])
		switch {
		case isSigned && !part.IsDependency:
			return new(i)
		case isSigned && frames[i].IsScript():
			script = cmp.Or(script, new(i))
		case isSigned:
			dependency = cmp.Or(dependency, new(i))
		case isProgramCode(frames[i]):
			library = cmp.Or(library, new(i))
		}
		if part.RunsOtherCode && !part.IsInterpreter {
			break
		}
		isBelowInterpreter = isBelowInterpreter || part.RunsOtherCode
	}
	return cmp.Or(script, dependency, library)
}
