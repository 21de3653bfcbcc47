package render_test

import (
	"strconv"
	"strings"
	"testing"

	"corestack/internal/render"
	"corestack/internal/report"
)

// withGoroutines has twenty that receive, one that sends from the same place, a running one, and two of the runtime's.
func withGoroutines() *report.Report {
	stackOf := func(function string) []*report.Frame {
		return []*report.Frame{{PC: new(report.Address(0x1000)), Function: function, File: "main.go", Line: 7}}
	}
	r := &report.Report{}
	add := func(head report.GoroutineHead, frames []*report.Frame) {
		head.ID = report.GoroutineID(strconv.Itoa(len(r.Goroutines) + 1))
		head.Stop = report.Outermost
		r.Goroutines = append(r.Goroutines, report.Goroutine{GoroutineHead: head, Frames: frames})
	}
	worker := stackOf("main.work")
	for range 20 {
		add(report.GoroutineHead{State: "chan receive"}, worker)
	}
	add(report.GoroutineHead{State: "chan send\x1b[2J"}, worker)
	add(report.GoroutineHead{State: "running", Thread: "77"}, stackOf("main.spin"))
	add(report.GoroutineHead{State: "GC sweep wait", System: true}, stackOf("runtime.bgsweep"))
	add(report.GoroutineHead{State: "force gc (idle)", System: true}, stackOf("runtime.forcegchelper"))
	return r
}

func goroutinesText(t *testing.T, r *report.Report, options render.TextOptions) string {
	t.Helper()
	var out strings.Builder
	if err := render.Text(&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEqualGoroutinesAreFolded(t *testing.T) {
	text := goroutinesText(t, withGoroutines(), render.TextOptions{})
	for _, want := range []string{
		"Goroutines 1, 2, 3, 4, 5, 6, 7, 8 and 12 more (chan receive, 20 with this stack)\n#0    0x1000 in main.work at main.go:7\n",
		"Goroutine 21 (chan send",
		"Goroutine 22 (running, on thread 77)\n\n",
		"2 goroutines of the runtime's own: 23, 24\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
	if strings.Contains(text, "\x1b") {
		t.Error("a state's control character is printed")
	}
	if raw := goroutinesText(t, withGoroutines(), render.TextOptions{Raw: true}); strings.Count(raw, "\n#0 ") != 24 {
		t.Errorf("the raw report is\n%s", raw)
	}
}

// A batch abridges its reports, and does so again when shards are merged.
func TestGoroutinesReadTheSameOnceAbridged(t *testing.T) {
	r := withGoroutines()
	want := goroutinesText(t, r, render.TextOptions{})
	for range 2 {
		r.Goroutines = r.Goroutines.Abridged()
		if got := goroutinesText(t, r, render.TextOptions{}); got != want || len(r.Goroutines) != 8+4 {
			t.Errorf("%d goroutines read\n%s\nwant\n%s", len(r.Goroutines), got, want)
		}
	}
}

// Go ends by raising SIGABRT, and again in its handler of that.
func TestOnlyTheFaultsSignalIsShown(t *testing.T) {
	var frames []*report.Frame
	for _, role := range []report.Role{report.Runtime, report.Trampoline, report.Runtime, report.Trampoline, report.Program} {
		frames = append(frames, &report.Frame{PC: new(report.Address(len(frames))), Module: "app", Role: role, Trust: report.Exact})
	}
	text := goroutinesText(t, &report.Report{Threads: []report.Thread{{Frames: frames}}}, render.TextOptions{})
	if !strings.Contains(text, "#0-2  3 frames in app\n#3    0x3 in ?? from app <signal handler called>\n") {
		t.Errorf("got\n%s", text)
	}
}
