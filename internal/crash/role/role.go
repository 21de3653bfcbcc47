// Package role is the one place that decides what part a frame plays, and which frame is to blame.
package role

import (
	"slices"

	"corestack/internal/lang/langenv"
	"corestack/internal/report"
)

// These are more than any runtime puts below main or a thread's function, and above a failure.
const (
	maxStartupFrames = 6
	maxRuntimeFrames = 64
)

// Assigner gives the frames of ELF cores their roles.
type Assigner struct {
	// twins holds each frame's copy with another role, so that equal frames stay one pointer.
	twins map[twin]*report.Frame
}

type twin struct {
	frame *report.Frame
	role  report.Role
}

// NewAssigner returns one for the threads of a dump.
func NewAssigner() Assigner { return Assigner{twins: map[twin]*report.Frame{}} }

func (a Assigner) give(role report.Role, frames []*report.Frame) {
	for i, frame := range frames {
		key := twin{frame: frame, role: role}
		if a.twins[key] == nil {
			a.twins[key] = new(*frame)
			a.twins[key].Role = role
		}
		frames[i] = a.twins[key]
	}
}

// Assign gives every frame of a thread its role. aborted says that the thread ended by SIGABRT.
func (a Assigner) Assign(thread *report.Thread, aborted bool) {
	frames := thread.Frames
	for _, frame := range frames {
		if frame.Role == "" {
			frame.Role = report.Program
		}
	}
	own := frames[:startup(frames, thread.Stop)]
	a.give(report.Startup, frames[len(own):])
	for i, frame := range own {
		if i == 0 || frame.Method == report.BySignal && !own[i-1].Inlined {
			a.give(report.Runtime, own[i:i+runtime(own[i:], aborted && i == 0)])
		}
	}
}

// startup returns where the start-up frames begin. The innermost frame is never one.
func startup(frames []*report.Frame, stop report.Stop) int {
	first := len(frames)
	for first > max(1, len(frames)-maxStartupFrames) && isStartup(frames[first-1]) {
		first--
	}
	// Without the true bottom in sight, only main shows what these frames are.
	if first == len(frames) || stop != report.Outermost && frames[first-1].Function != "main" {
		return len(frames)
	}
	inner := first
	for inner > max(1, first-maxRuntimeFrames) && (IsLibrary(frames[inner-1]) || frames[inner-1].Function == "main") {
		inner--
	}
	if slices.ContainsFunc(frames[inner:first], startsRust) {
		return inner
	}
	return first
}

// runtime counts the innermost frames that only report a failure. It cuts through the
// outermost that has a known name, which passes over the nameless ones of a stripped library.
func runtime(frames []*report.Frame, aborted bool) (count int) {
	frames = frames[:min(len(frames), maxRuntimeFrames)]
	if end := slices.IndexFunc(frames, func(f *report.Frame) bool { return f.Role == report.Trampoline }); end >= 0 {
		frames = frames[:end]
	}
	for i, frame := range frames {
		if !isForeign(frames[i:]) && (!aborted || frame.File != "") {
			break
		}
		if Announces(frame) != "" || assists(frame) {
			count = i + 1
		}
	}
	// What the C library was doing when it noticed belongs to the report too.
	for (count > 0 || aborted) && count < len(frames) && isInC(frames[count:]) {
		count++
	}
	return count
}

func isInC(frames []*report.Frame) bool {
	return InCLibrary(frames[0]) || frames[0].File == "" && isForeign(frames) || frames[0].Function == "abort"
}

// isForeign reports whether the first frame is not the user's own. A library that is
// linked in statically shows by having no lines, where a caller in the same file has.
func isForeign(frames []*report.Frame) bool {
	frame := frames[0]
	return IsLibrary(frame) || frame.File == "" && frame.Module != "" && slices.ContainsFunc(frames[:min(len(frames), maxRuntimeFrames)], func(caller *report.Frame) bool {
		return caller.Module == frame.Module && caller.File != "" && !IsLibrary(caller)
	})
}

func isWild(frame *report.Frame) bool { return frame.Module == "" && frame.Function == "" }

// IsOwn reports whether the first of frames is in the user's own code.
func IsOwn(frames []*report.Frame) bool {
	return frames[0].Role == report.Program && !isWild(frames[0]) && !isForeign(frames) && !langenv.Owns(frames[0])
}

// Blame returns the index of the first frame of the user's own code, from the fault's on. Failing
// that, it is the first that is no machinery. There is none if the stack ends before it.
func Blame(frames []*report.Frame, fault int) *int {
	var fallback *int
	for i := fault; i < min(len(frames), fault+4*maxRuntimeFrames); i++ {
		if IsOwn(frames[i:]) {
			return new(i)
		} else if fallback == nil && frames[i].Role == report.Program && !isWild(frames[i]) {
			fallback = new(i)
		}
	}
	return fallback
}

// AssignZOS marks Language Environment's frames at the bottom of a stack, and those above the fault that it is handling.
func AssignZOS(thread *report.Thread, fault int) {
	for i, frame := range thread.Frames {
		if frame.Role = report.Program; i < fault && langenv.Owns(frame) {
			frame.Role = report.Runtime
		}
	}
	for i := len(thread.Frames) - 1; i > fault && thread.Stop == report.Outermost && langenv.Owns(thread.Frames[i]); i-- {
		thread.Frames[i].Role = report.Startup
	}
}
