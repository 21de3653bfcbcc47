package libc_test

import (
	"slices"
	"strings"
	"testing"

	"corestack/internal/lang"
	"corestack/internal/lang/libc"
	"corestack/internal/report"
	"corestack/tools/langtest"
)

const (
	assertion  = "app: ledger.c:12: post: Assertion `total >= 0' failed.\n"
	doubleFree = "free(): double free detected in tcache 2\n"
)

// abortRecord is what glibc leaves __abort_msg pointing at.
func abortRecord(p *langtest.Process, message string) uint64 {
	record := p.Page()
	p.PutInt(record, 4, 4096)
	p.PutText(record+4, message)
	return record
}

func TestAbortMessages(t *testing.T) {
	for _, test := range []struct {
		name, stored string
		// callers are the library's frames below abort.
		callers     []string
		kind        report.Kind
		wantMessage string
	}{
		{name: "an assertion", stored: assertion, callers: []string{"", "__assert_fail"}, kind: report.Assert, wantMessage: "total >= 0"},
		{name: "one whose helper left no frame", stored: assertion, callers: []string{""}, kind: report.Assert, wantMessage: "total >= 0"},
		{
			name: "one in German", stored: "app: ledger.c:12: post: Zusicherung »x« nicht erfüllt.\n", callers: []string{"__assert_fail"},
			kind: report.Assert, wantMessage: "app: ledger.c:12: post: Zusicherung »x« nicht erfüllt.",
		},
		{name: "a double free in a stripped library", stored: doubleFree, callers: []string{"", "", "free"}, kind: report.HeapCorruption, wantMessage: strings.TrimSpace(doubleFree)},
		{
			name: "malloc's own assertion", stored: "Fatal glibc error: malloc.c:2599 (sysmalloc): assertion failed\n", callers: []string{"", "malloc"},
			kind: report.HeapCorruption, wantMessage: "Fatal glibc error: malloc.c:2599 (sysmalloc): assertion failed",
		},
		{name: "a smashed stack", stored: "*** stack smashing detected ***\n", callers: []string{"", "__fortify_fail"}, kind: report.StackSmashing, wantMessage: "*** stack smashing detected ***"},
		{name: "an overflow", stored: "*** buffer overflow detected ***\n", callers: []string{"__chk_fail"}, kind: report.Abort, wantMessage: "*** buffer overflow detected ***"},
		{name: "an old message, and the program's own abort", stored: doubleFree, kind: report.Abort},
		{name: "an old message, and an assertion", stored: doubleFree, callers: []string{"__assert_fail"}, kind: report.Assert},
		{name: "what is no message", stored: "no end of line", callers: []string{"", "free"}, kind: report.Abort},
	} {
		for _, variable := range []string{"__abort_msg", ""} {
			t.Run(test.name+" "+variable, func(t *testing.T) {
				langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
					p.Library.Variable("", p.Page())
					p.Library.Variable(variable, abortRecord(p, test.stored))
					frames := slices.Concat(langtest.InLibrary("raise", "abort"), langtest.InLibrary(test.callers...), langtest.Frames("post", "main"))
					p.Abort(frames...).Expect(t, test.kind, test.wantMessage, "post")
				})
			})
		}
	}
}

func TestAStaticProgram(t *testing.T) {
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
		p.Program.Variable("__abort_msg", abortRecord(p, doubleFree))
		got := p.Abort(langtest.Frames("raise", "abort", "__libc_message", "malloc_printerr", "_int_free", "post", "main", "__libc_start_main", "_start")...)
		got.Expect(t, report.HeapCorruption, strings.TrimSpace(doubleFree), "post")
		const runtime, program, startup = report.Runtime, report.Program, report.Startup
		if want := []report.Role{runtime, runtime, runtime, runtime, runtime, program, program, startup, startup}; !slices.Equal(got.Roles, want) {
			t.Errorf("the roles are %v", got.Roles)
		}
	})
}

func TestWithNoNamesInTheLibraryTheProgramsCallDecides(t *testing.T) {
	for called, want := range map[string]string{"__assert_fail": "total >= 0", "abort": "", "free": ""} {
		p := langtest.New(t, "s390x")
		p.Library.Variable("", abortRecord(p, assertion))
		got := p.Abort(append(langtest.InLibrary("", "", ""), langtest.Frame{Symbol: "post", Calls: p.Program.Function(called)})...)
		if got.Message != want {
			t.Errorf("after a call of %s, the message is %q", called, got.Message)
		}
	}
}

func TestWithNoNamesAtAllAFrameMustPointIntoTheMessage(t *testing.T) {
	for constant, want := range map[string]string{"total >= 0": "total >= 0", "another check": ""} {
		p := langtest.New(t, "m68k")
		p.Program.Variable("", abortRecord(p, assertion))
		got := p.Abort(append(langtest.Frames("", "", ""), langtest.Frame{Words: []uint64{p.Program.Constant(constant)}})...)
		if got.Message != want {
			t.Errorf("with a pointer to %q, the message is %q", constant, got.Message)
		}
	}
}

func TestParts(t *testing.T) {
	partOf := libc.New(nil).PartOf
	for _, test := range []struct {
		frame report.Frame
		want  lang.Part
	}{
		{frame: report.Frame{Function: "post", Module: "app", File: "post.c"}},
		{frame: report.Frame{Function: "malloc", Module: "app", File: "arena.c"}},
		{frame: report.Frame{Function: "malloc", Module: "app"}, want: lang.Part{IsLibrary: true}},
		{frame: report.Frame{Function: "memcpy", Module: "app", File: "/usr/include/bits/string_fortified.h"}, want: lang.Part{IsLibrary: true}},
		{frame: report.Frame{Function: "main", Module: "app"}, want: lang.Part{IsMain: true}},
		{frame: report.Frame{Module: "libc.so.6"}, want: lang.Part{IsLibrary: true, IsCLibrary: true, JoinsReport: true, IsStartup: true}},
		{frame: report.Frame{Function: "__GI_raise"}, want: lang.Part{IsLibrary: true, PassesOn: true, EndsOnRequest: true}},
		{frame: report.Frame{Function: "_assfail"}, want: lang.Part{Reports: report.Assert}},
	} {
		if got := partOf(&test.frame); got != test.want {
			t.Errorf("%s in %s: got %+v", test.frame.Function, test.frame.Module, got)
		}
	}
}

func TestReservedNamesInADynamicProgram(t *testing.T) {
	for function, want := range map[string]string{"__lookup": "__lookup", "_IO_open": "_IO_open", "panic": "panic", "__udivdi3": "post", "__libc_csu_init": "post"} {
		langtest.New(t, "s390x").Fault(langtest.Frames(function, "post", "main")...).Expect(t, report.NullDereference, "", want)
	}
}

func TestAnAbortOfTheLibrarysOwnWithNoMessageIsDoubted(t *testing.T) {
	p := langtest.New(t, "s390x")
	if got := p.Abort(append(langtest.InLibrary("raise", "abort", ""), langtest.Frames("post")...)...); got.Notes.Doubt == "" {
		t.Error("it is taken for a plain abort")
	}
	if got := p.Abort(append(langtest.InLibrary("raise", "abort"), langtest.Frames("post")...)...); got.Notes.Doubt != "" {
		t.Errorf("the program's own abort is doubted: %s", got.Notes.Doubt)
	}
}
