//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/triage/run"
	"corestack/tools/fixture"
)

const checksSource = "testdata/checks.cc"

var checks = []bug{
	{argument: "past_end", signature: "assert(line 13) | past_end", message: "__n < this->size()"},
	{argument: "no_value", signature: "assert(line 19) | no_value", message: "this->_M_is_engaged()"},
	{argument: "handled", signature: "exception(std::range_error) | handled", message: "std::range_error: out of paper"},
	{argument: "stored", signature: "exception(std::range_error) | stored", message: "std::range_error: kept"},
	{argument: "raised", signature: "null-dereference | raised"},
	{argument: "__lookup", signature: "null-dereference | __lookup"},
}

func TestWhatTheCallPassed(t *testing.T) {
	forEach(t, abisNamed("s390x", "m68k", "aarch64", "x86-64"), func(t target) {
		for _, level := range []string{"-O0", "-O2"} {
			exe := filepath.Join(t.TempDir(), "checks")
			t.tool("g++", "-std=c++17", "-g", level, "-static", "-D_GLIBCXX_ASSERTIONS", checksSource, "-o", exe)
			for _, want := range checks {
				core, err := t.Emulate(t.TempDir(), exe, want.argument)
				t.check(err)
				t.checkBug(want, checksSource, core)
			}
		}
	})
}

// qemu-user's core has no mask of signals, so this handler's abort would be the same for every trap.
func TestAHandlerOfAnUnknownSignalIsWeak(t *testing.T) {
	host := onHost(t)
	exe := filepath.Join(t.TempDir(), "checks")
	host.tool("g++", "-std=c++17", "-g", "-static", checksSource, "-o", exe)
	core, err := host.Emulate(t.TempDir(), exe, "trapped")
	host.check(err)
	if got := host.backtrace(core, module.Options{}).Signature; got.Text != "abort | log_and_abort" || got.Quality != report.Weak {
		t.Errorf("the signature is %+v", got)
	}
}

func TestAHandlerThatRaisesAgainUnderAKernel(t *testing.T) {
	host := onHost(t)
	exe := filepath.Join(t.TempDir(), "checks")
	host.tool("g++", "-std=c++17", "-g", "-O2", "-D_GLIBCXX_ASSERTIONS", "-Wl,--build-id", checksSource, "-o", exe)
	for _, want := range checks {
		host.checkBug(want, checksSource, host.crashHere(exe, want.argument))
	}
}

func TestRunKeepsAProgramThatIsRemoved(t *testing.T) {
	host := onHost(t)
	source, err := filepath.Abs(checksSource)
	host.check(err)
	t.Chdir(t.TempDir())
	exe := filepath.Join(t.TempDir(), "checks")
	host.tool("g++", "-std=c++17", "-g", source, "-o", exe)
	// The pause stands for a runner that reads its child's output first.
	outcome, err := run.Command([]string{"sh", "-c", `"$0" raised; sleep 1; rm "$0"`, exe}, run.Options{})
	host.check(err)
	if pattern := strings.TrimSpace(string(fixture.Read(t, "/proc/sys/kernel/core_pattern"))); pattern != "core" {
		t.Skipf("kernel.core_pattern is %q, and must be core", pattern)
	}
	if _, err := os.Stat(exe); err == nil || len(outcome.Cores) != 1 {
		t.Fatalf("the program is still there, or the cores are %q", outcome.Cores)
	}
	if got := host.backtrace(outcome.Cores[0], module.Options{}).Signature; got.Text != "null-dereference | raised" || got.Quality != report.Strong {
		t.Errorf("the signature is %+v", got)
	}
}
