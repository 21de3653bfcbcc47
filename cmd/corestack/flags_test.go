package main

import (
	"encoding/json"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestThreadSelection(t *testing.T) {
	core := fixture.Path("sparc64", "threads.core")
	whole := backtrace(t, core)
	head := func(thread report.Thread) string {
		encoded, err := json.Marshal(thread.ThreadHead)
		if err != nil {
			t.Fatal(err)
		}
		return string(encoded)
	}

	brief := backtrace(t, core, "--brief")
	expect(t, "the number of threads with --brief", len(brief.Threads), 1)
	expect(t, "that thread", head(brief.Threads[0]), head(whole.Threads[0]))

	one := backtrace(t, core, "--thread", string(whole.Threads[2].ID))
	expect(t, "the number of threads with --thread", len(one.Threads), 1)
	expect(t, "that thread", head(one.Threads[0]), head(whole.Threads[2]))
	expect(t, "the crashed thread", one.Crash.Thread, whole.Threads[0].ID)
}

func TestNoLinesKeepsTheRealFrames(t *testing.T) {
	// The unwind table and the symbols of this program are in its debug file.
	thread := backtrace(t, fixture.Path("sparc", "cache.core"), "--no-lines").Threads[0]
	var want []string
	for _, function := range []string{"store::Cache<int>::get", "store::lookup", "main", "_start"} {
		want = append(want, place(function, "", 0, false))
	}
	expectAll(t, "the stack", places(thread), want)
}

func TestTextForms(t *testing.T) {
	core := fixture.Path("s390", "recursion.core")
	frames := len(backtrace(t, core).Threads[0].Frames)
	expect(t, "the number of frame lines with --raw", strings.Count(corestack("bt", "--raw", core).stdout, "\n#"), frames)

	plain := corestack("bt", "--strict", core)
	expect(t, "the exit status", plain.status, exitReport)
	expectText(t, plain.stdout, "Stack overflow in parse_", "more frames of recursion", "in main at src/recursion.c:")
	expect(t, "colour in a pipe", strings.Contains(plain.stdout, "\x1b["), false)
	expectText(t, corestack("bt", "--color", "always", core).stdout, "\x1b[")

	expect(t, "the report with --format json and --raw",
		corestack("bt", "--format", "json", "--raw", core).stdout, corestack("bt", "--json", core).stdout)
}

func TestBadUsage(t *testing.T) {
	core := fixture.Path("m68k", "threads.core")
	for want, args := range map[string][]string{
		"name a core file":      {"bt"},
		"at most":               {"bt", core, core, core},
		"named twice":           {"bt", core, core, "--exe", core},
		"unknown flag":          {"bt", core, "--nonsense"},
		"use auto|always|never": {"bt", core, "--color", "pink"},
		"use text|json":         {"bt", core, "--format", "yaml"},
		"no thread 99999":       {"bt", core, "--thread", "99999"},
		"unknown command":       {"backtrace"},
	} {
		got := corestack(args...)
		expect(t, "the exit status", got.status, exitUsage)
		expectText(t, got.stderr, want)
	}
}

func TestVersionHelpAndCompletion(t *testing.T) {
	expectText(t, corestack("--version").stdout, "corestack version "+strings.TrimSpace(string(fixture.Read(t, "VERSION"))))
	for _, command := range newRootCommand(&output{}).Commands() {
		expectText(t, corestack(command.Name(), "--help").stdout, "Examples:\n  corestack "+command.Name()+" ")
	}
	expectText(t, corestack("completion", "--help").stdout, "Examples:")
	expectText(t, corestack("completion", "bash").stdout, "__start_corestack")
	expectText(t, corestack("__complete", "triage", "--format", "").stdout, "\njunit\n")
}

func TestFailureAsJSON(t *testing.T) {
	got := corestack("bt", "--json", fixture.Write(t, nil, t.TempDir(), "core"))
	var failed struct {
		SchemaVersion int `json:"schema_version"`
		Status        report.Status
		Error         report.Failure
	}
	if err := json.Unmarshal([]byte(got.stdout), &failed); err != nil {
		t.Fatal(err)
	}
	expect(t, "the schema version", failed.SchemaVersion, 1)
	expect(t, "the status", failed.Status, "failed")
	expect(t, "the code", failed.Error.Code, "not-a-dump")
	expectText(t, failed.Error.Message, "is empty")
}
