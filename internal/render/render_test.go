package render_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/render"
	"corestack/internal/report"
)

func frame(pc report.Address, function string, line int) *report.Frame {
	return &report.Frame{
		PC: &pc, Function: function, Module: "app", File: "src/parse.c", Directory: "/build", Line: line,
		Method: report.ByCFI, Trust: report.Exact,
	}
}

func sample() *report.Report {
	inlined, expr, term := frame(0x100, "peek", 3), frame(0x200, "expr", 20), frame(0x300, "term", 30)
	inlined.Inlined = true
	startup := func(function string) *report.Frame {
		return &report.Frame{PC: new(report.Address(0x900)), Function: function, Module: "libc.so.6", Method: report.ByChain, Trust: report.Derived, Role: report.Startup}
	}
	waiting := []*report.Frame{
		{PC: new(report.Address(0x7010)), Module: "libc.so.6", ModuleAddress: new(report.Address(0x10)), Method: report.ByContext, Trust: report.Exact},
		{PC: new(report.Address(0x508)), Function: "idle", Offset: new(report.Offset(8)), Module: "app", Method: report.ByChain, Trust: report.Derived, MayFollowGap: true},
	}
	parked := func(id report.ThreadID) report.Thread {
		return report.Thread{ThreadHead: report.ThreadHead{ID: id, Stop: report.BadFrame, StopDetail: "it is smashed"}, Frames: waiting}
	}
	return &report.Report{
		Summary: report.Summary{
			SchemaVersion: 1, Status: report.Complete,
			Dump:  report.Dump{Format: report.ELF, OS: arch.Linux, Arch: "sparc64", PID: 12, Executable: "/srv/app"},
			Crash: &report.Crash{Fault: report.Fault{Signal: "SIGSEGV", Address: new(report.Address(8))}, Kind: report.NullDereference, Thread: "12", Frame: new(0)},
		},
		Threads: []report.Thread{
			{
				ThreadHead: report.ThreadHead{ID: "12", Crashed: true, Stop: report.Outermost},
				Frames: []*report.Frame{
					inlined, frame(0x100, "term", 28), expr, term, expr, term, expr, term, expr,
					frame(0x400, "main", 40), startup(""), startup("_start"),
				},
			},
			parked("13"), parked("14"),
		},
		Appendix: report.Appendix{
			Modules:  []report.Module{{Name: "app", Match: report.Verified}},
			Warnings: []report.Warning{{Code: report.MissingDebugInfo, Message: "no debug information"}},
		},
	}
}

func text(t *testing.T, r *report.Report, options render.TextOptions) string {
	t.Helper()
	var out strings.Builder
	if err := render.Text(&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPlainText(t *testing.T) {
	const want = `Null pointer dereference in peek at src/parse.c:3 (SIGSEGV)
  fault at null + 0x8
app, pid 12, sparc64 Linux

Thread 12 (crashed)
#0    0x100 in peek at src/parse.c:3 (inlined)
#1    0x100 in term at src/parse.c:28
#2    0x200 in expr at src/parse.c:20
#3    0x300 in term at src/parse.c:30
#4-8  5 more frames of recursion: expr, term
#9    0x400 in main at src/parse.c:40
#10-11 2 start-up frames: _start [derived]
      end of stack (outermost)

Threads 13, 14 (2 with this stack)
#0    0x7010 in ?? from libc.so.6+0x10
      (frames may be missing here)
#1    0x508 in idle+0x8 from app [chain, derived]
      stopped early (bad-frame): it is smashed

warning: no debug information
`
	if got := text(t, sample(), render.TextOptions{}); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestRawTextFoldsNothing(t *testing.T) {
	got := text(t, sample(), render.TextOptions{Raw: true})
	if strings.Count(got, "\n#") != 12+2+2 || !strings.Contains(got, "\n#8    0x200 in expr at /build/src/parse.c:20 from app [cfi, exact]\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTextFromADumpStaysText(t *testing.T) {
	const hostile, escaped = "a\x1b[2J\n\u202e\x9bé", `a\x1b[2J\n\u202e\x9bé`
	r := sample()
	r.Dump.Executable, r.Warnings[0].Message, r.Threads[1].StopDetail = hostile, hostile, hostile
	r.Crash.Message, r.Crash.Source = hostile, &report.Source{Lines: []string{hostile}}
	for _, thread := range r.Threads {
		for _, frame := range thread.Frames {
			frame.Particulars = &report.Particulars{Explanation: hostile, Locals: []report.Variable{{Name: hostile, Value: hostile}}}
			frame.Function, frame.File, frame.Directory, frame.Module = hostile, hostile, hostile, hostile
		}
	}
	for _, raw := range []bool{false, true} {
		if got := text(t, r, render.TextOptions{Raw: raw}); strings.ContainsAny(got, "\x1b\u202e") || !strings.Contains(got, escaped) {
			t.Errorf("got %q", got)
		}
	}
}

func TestMarkdownKeepsTextInCode(t *testing.T) {
	r := sample()
	r.Threads[0].Frames[0].Function, r.Crash.Message = "a`<b>", "````"
	var out strings.Builder
	if err := render.Markdown(&out, r, render.TextOptions{Color: true}); err != nil {
		t.Fatal(err)
	}
	want := "### `` Null pointer dereference in a`<b> at src/parse.c:3 (SIGSEGV) ``\n\n`````text\n" + text(t, r, render.TextOptions{}) + "`````\n"
	if out.String() != want {
		t.Errorf("got:\n%s", &out)
	}
}

// The JSON is put together by hand, so that it can be streamed; it must still be the report.
func TestJSONHoldsTheWholeReport(t *testing.T) {
	var out bytes.Buffer
	if err := render.JSON(&out, sample()); err != nil {
		t.Fatal(err)
	}
	var got report.Report
	if err := json.Unmarshal(out.Bytes(), &got); err != nil || !reflect.DeepEqual(&got, sample()) {
		t.Errorf("%v in:\n%s", err, &out)
	}
	const first = `{"pc":"0x100","function":"peek","module":"app","file":"src/parse.c","directory":"/build","line":3,"inlined":true,"method":"cfi","trust":"exact"}`
	if !strings.Contains(out.String(), first) {
		t.Errorf("%s is missing from:\n%s", first, &out)
	}
}
