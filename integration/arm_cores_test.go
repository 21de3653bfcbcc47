//go:build integration

package integration

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/guest"
)

// forEachArmSet runs a test with the compiler's flag for each instruction set.
func forEachArmSet(t *testing.T, test func(t target, set string)) {
	abis := slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return abi.Arch != "arm" })
	forEach(t, abis, func(t target) {
		test(t, "-mthumb")
		test(t, "-marm")
	})
}

func TestArmHandlersWithNoRestorer(t *testing.T) {
	forEachArmSet(t, func(t target, set string) {
		for _, flags := range []string{"0", "SA_SIGINFO"} {
			exe := filepath.Join(t.TempDir(), "program")
			t.tool("gcc", set, "-O2", "-static", "-DFLAGS="+flags, "testdata/no_restorer.c", "-o", exe)
			core := t.crashEmulated(exe)
			t.expectWholeStack(t.backtrace(core, module.Options{Exe: exe}), `.* abort handler \S* leaf middle main .*`)
		}
	})
}

func TestArmTailCalls(t *testing.T) {
	forEachArmSet(t, func(t target, set string) {
		program := t.build(t.TempDir(), "tails", t.gcc()+set+" -g -static tails.c")
		for i, want := range tailCases {
			// The program takes the case from the end of its name.
			link := fmt.Sprint(program, i+1)
			t.check(os.Link(program, link))
			t.expectTailCalls(set, t.backtrace(t.crashEmulated(link), module.Options{Exe: program}), want)
		}
	})
}

// No table covers these frames, so the code of clang has to show them.
func TestArmStrippedCodeOfClang(t *testing.T) {
	forEachArmSet(t, func(t target, set string) {
		exe := filepath.Join(t.TempDir(), "program")
		_, err := guest.Command("", "clang", "--target="+t.Triplet(), "-march=armv7-a", set, "-Os", "-static", "-DFLAGS=0", "testdata/no_restorer.c", "-o", exe)
		t.check(err)
		core := t.crashEmulated(exe)
		named := t.backtrace(core, module.Options{Exe: exe})
		t.expectWholeStack(named, `.* abort handler \S* leaf middle main .*`)
		t.tool("strip", "-R", ".ARM.exidx", exe)
		t.expectWholeStack(t.backtrace(core, module.Options{Exe: exe}), fmt.Sprintf(" {%d}", len(named.Threads[0].Frames)))
	})
}

func TestArmTextsThatACallPassed(t *testing.T) {
	forEachArmSet(t, func(t target, set string) {
		exe := filepath.Join(t.TempDir(), "checks")
		t.tool("g++", set, "-std=c++17", "-g", "-O2", "-static", "-D_GLIBCXX_ASSERTIONS", checksSource, "-o", exe)
		for _, want := range checks {
			t.checkBug(want, checksSource, t.crashEmulated(exe, want.argument))
		}
	})
}

func TestArmCallsOfNullAndDivisions(t *testing.T) {
	forEachArmSet(t, func(t target, set string) {
		for source, want := range map[string]string{
			"void (*volatile hook)(void); int main(void) { hook(); return 1; }": "bad-call, blx r3",
			"volatile int zero; int main(void) { return 5 / zero; }":            "arithmetic, ",
		} {
			exe := filepath.Join(t.TempDir(), "program")
			t.check(os.WriteFile(exe+".c", []byte(source), 0o600))
			t.tool("gcc", set, "-O2", "-static", exe+".c", "-o", exe)
			crash := t.backtrace(t.crashEmulated(exe), module.Options{Exe: exe}).Crash
			instruction := cmp.Or(crash.Instruction, &report.Instruction{})
			if got := fmt.Sprintf("%s, %s", crash.Kind, instruction.Text); got != want {
				t.Errorf("%s %s: got %q, want %q", set, source, got, want)
			}
		}
	})
}
