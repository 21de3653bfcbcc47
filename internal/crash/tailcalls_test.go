package crash

import (
	"slices"
	"testing"

	"corestack/internal/lang/all"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/target"
)

func TestTailCallsMoveTheBlamedFrameAndAreNotSigned(t *testing.T) {
	frame := func(function, module string) *report.Frame {
		return &report.Frame{Function: function, Module: module, File: "app.c", Trust: report.Exact, Role: report.Program}
	}
	tail := frame("copy", "app")
	tail.TailCall = true
	thread := report.Thread{
		ThreadHead: report.ThreadHead{Stop: report.Outermost},
		Frames:     []*report.Frame{frame("memcpy", "libc.so.6"), frame("save", "app"), frame("main", "app")},
	}
	findings := &target.Findings{
		Threads: []report.Thread{thread},
		Failures: []target.Failure{{
			Crash: &report.Crash{Kind: report.BadAccess, Frame: new(1)}, Thread: thread,
			PlaceOf: func(int) report.Place { return report.Place{} },
		}},
		Judge:         role.Judge{Runtimes: all.Runtimes(nil)},
		WithTailCalls: func(frames []*report.Frame) []*report.Frame { return slices.Insert(slices.Clone(frames), 1, tail) },
	}
	var options target.Options
	options.Details.Explanations = true
	r := Conclude(findings, options)
	frames := r.Threads[0].Frames
	if frames[1] != tail || frames[*r.Crash.Frame].Function != "save" {
		t.Errorf("frame %d is blamed, and frame 1 is %s", *r.Crash.Frame, frames[1].Function)
	}
	if r.Signature.Text != "bad-access | save" || !slices.Contains(r.Signature.Explanation, "#2 save: taken") {
		t.Errorf("got %+v", r.Signature)
	}
}
