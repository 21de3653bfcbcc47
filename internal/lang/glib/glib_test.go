package glib_test

import (
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
	"corestack/tools/langtest"
)

const glib = "libglib-2.0.so.0"

func TestAssertions(t *testing.T) {
	for text, want := range map[string]string{
		"assertion failed: (a && (b || c))":   "a && (b || c)",
		"assertion failed (n == 7): (2 == 7)": "n == 7",
		"code should not be reached":          "",
	} {
		langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
			p.Library.Name = glib
			p.Library.Variable("__glib_assert_msg", p.Text("Shop:ERROR:cache.c:4:evict: "+text))
			got := p.Abort(slices.Concat(langtest.Frames("abort"), langtest.InLibrary("", "g_assertion_message_cmpnum"), langtest.Frames("evict", "main"))...)
			got.Expect(t, report.Assert, text, "evict")
			if got.Notes.Assertion != want {
				t.Errorf("%q is signed as %q", text, got.Notes.Assertion)
			}
		})
	}
}

func TestAFatalMessage(t *testing.T) {
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
		p.Library.Name = glib
		frames := append(langtest.InLibrary("g_log_structured_array", "g_log_default_handler", "g_logv", "g_log"), langtest.Frames("load", "main")...)
		isText := p.CPU.WordMask()
		frames[1].Words = []uint64{p.Library.Constant("PRIORITY"), p.Text("3"), isText, p.Library.Constant("MESSAGE"), p.Text("bad magic"), isText}
		p.End(core.Signal{Name: arch.SIGTRAP}, frames...).Expect(t, report.Abort, "bad magic", "load")
		// A bad argument to the same functions is a fault.
		p.Fault(frames[2:]...).Expect(t, report.NullDereference, "", "load")
	})
}

func TestTheCallerOfTheEventLoopIsNotToBlame(t *testing.T) {
	p := langtest.New(t, "s390x")
	p.Library.Name = glib
	p.Fault(append(langtest.InLibrary("g_hash_table_lookup"), langtest.Frames("find", "main")...)...).Expect(t, report.NullDereference, "", "find")
	p.Fault(append(langtest.InLibrary("g_source_unref", "g_main_context_dispatch", "g_main_loop_run"), langtest.Frames("main")...)...).
		Expect(t, report.NullDereference, "", "g_source_unref")
}
