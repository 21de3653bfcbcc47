package crash

import (
	"strings"

	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// maxStartupFrames is more than any C library puts below main or a thread's function.
const maxStartupFrames = 6

// roles is the one place that decides what part a frame plays.
type roles struct {
	// startup holds each frame's twin with that role, so that equal frames stay one pointer.
	startup map[*report.Frame]*report.Frame
}

func newRoles() roles { return roles{startup: map[*report.Frame]*report.Frame{}} }

// assign marks the start-up frames at the bottom of a stack. The innermost frame is never one.
func (r roles) assign(thread *report.Thread) {
	frames := thread.Frames
	first := len(frames)
	for first > max(1, len(frames)-maxStartupFrames) && isStartup(frames[first-1]) {
		first--
	}
	// Without the true bottom in sight, only main shows what these frames are.
	if first == len(frames) || thread.Stop != report.Outermost && frames[first-1].Function != "main" {
		return
	}
	for i, frame := range frames[first:] {
		if r.startup[frame] == nil {
			r.startup[frame] = new(*frame)
			r.startup[frame].Role = report.Startup
		}
		frames[first+i] = r.startup[frame]
	}
}

func isStartup(frame *report.Frame) bool {
	switch frame.Function {
	case "_start", "__libc_start_main", "__libc_start_call_main", "libc_start_main_stage2",
		"start_thread", "thread_start", "__thread_start", "clone", "__clone", "clone3", "__clone3", "generic_start_main",
		"_start_crt", "_lwp_start", "_thrp_setup", "_thr_setup", // Solaris
		"__start", "___start", "__libc_start1", "_lwp_exit", "pthread__create_tramp", "_rthread_start", "__tfork_thread": // the BSDs
		return true
	case "":
		// A stripped C library does not name these.
		return strings.HasPrefix(frame.Module, "libc.so") || strings.HasPrefix(frame.Module, "libpthread")
	}
	return false
}

// assignZOSRoles marks Language Environment's frames at the bottom of a stack, and those above the fault that it is handling.
func assignZOSRoles(thread *report.Thread, fault int) {
	for _, frame := range thread.Frames[:fault] {
		if symbolize.IsLERoutine(frame) {
			frame.Role = report.Runtime
		}
	}
	for i := len(thread.Frames) - 1; i > fault && thread.Stop == report.Outermost && symbolize.IsLERoutine(thread.Frames[i]); i-- {
		thread.Frames[i].Role = report.Startup
	}
}
