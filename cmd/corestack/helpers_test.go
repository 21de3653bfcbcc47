package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/report"
	"corestack/tools/guest"
)

type result struct {
	status         exitStatus
	stdout, stderr string
}

func corestack(args ...string) result { return piped(nil, args...) }

func piped(stdin []byte, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(args, bytes.NewReader(stdin), &stdout, &stderr)
	return result{status: status, stdout: stdout.String(), stderr: stderr.String()}
}

// backtrace runs `bt --json`, which must print a report and nothing on stderr.
func backtrace(t testing.TB, args ...string) *report.Report {
	t.Helper()
	got := corestack(append([]string{"bt", "--json"}, args...)...)
	if got.status != exitReport || got.stderr != "" {
		t.Fatalf("bt %q: exit %d: %s", args, got.status, got.stderr)
	}
	return parseReport(t, got.stdout)
}

func parseReport(t testing.TB, text string) *report.Report {
	t.Helper()
	var r report.Report
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return &r
}

// forEachCPU covers those whose cores a kernel wrote.
func forEachCPU(t *testing.T, test func(t *testing.T, cpu *arch.Arch, dir string)) {
	for _, abi := range guest.ABIs {
		t.Run(abi.Arch, func(t *testing.T) {
			t.Parallel()
			test(t, all.Arches[slices.IndexFunc(all.Arches, func(cpu *arch.Arch) bool { return string(cpu.Name) == abi.Arch })], abi.Arch)
		})
	}
}

// project returns one property of each frame.
func project[T comparable](thread report.Thread, property func(*report.Frame) T) []T {
	values := make([]T, len(thread.Frames))
	for i, frame := range thread.Frames {
		values[i] = property(frame)
	}
	return values
}

func functions(thread report.Thread) []string {
	return project(thread, func(f *report.Frame) string { return f.Function })
}

func places(thread report.Thread) []string {
	return project(thread, func(f *report.Frame) string { return place(f.Function, f.File, f.Line, f.Inlined) })
}

func place(function, file string, line int, inlined bool) string {
	return fmt.Sprintf("%s %s:%d inlined=%t", function, file, line, inlined)
}

func pcs(thread report.Thread) []report.Address {
	return project(thread, func(f *report.Frame) report.Address { return *f.PC })
}

func methods(thread report.Thread) []report.Method {
	return project(thread, func(f *report.Frame) report.Method { return f.Method })
}

// warning returns the message of the first warning with this code.
func warning(r *report.Report, code report.WarningCode) string {
	if i := slices.IndexFunc(r.Warnings, func(w report.Warning) bool { return w.Code == code }); i >= 0 {
		return r.Warnings[i].Message
	}
	return ""
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func expectAll[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

const asProgram = "CORESTACK_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// process is corestack with signals and limits of its own. It is killed if it hangs.
func process(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(ctx, self, args...)
	command.Env = append(os.Environ(), asProgram+"=1")
	return command
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
