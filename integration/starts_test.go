//go:build integration

package integration

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
)

// These tests are of cores whose registers do not say where a stack starts.

// largeStack is the stack limit for programs that need more than the usual.
const largeStack = 1 << 20

// functionsIn returns the functions of a thread's frames in one source file, with a space between them.
func functionsIn(thread report.Thread, source string) string {
	var functions []string
	for _, frame := range thread.Frames {
		if strings.HasSuffix(frame.File, source) {
			functions = append(functions, frame.Function)
		}
	}
	return strings.Join(functions, " ")
}

func threadNumber(thread report.Thread) int {
	number, _ := strconv.Atoi(string(thread.ID)) // those of an ELF core are decimal
	return number
}

// inStartOrder relies on ids that have not wrapped around.
func inStartOrder(threads []report.Thread) []report.Thread {
	return slices.SortedFunc(slices.Values(threads), func(a, b report.Thread) int { return cmp.Compare(threadNumber(a), threadNumber(b)) })
}

func pcsOf(r *report.Report) (pcs [][]report.Address) {
	for _, thread := range r.Threads {
		var own []report.Address
		for _, frame := range thread.Frames {
			own = append(own, *frame.PC)
		}
		pcs = append(pcs, own)
	}
	return pcs
}

// blockedStacks are those of testdata/blocked.c. The last word stands for NAME_waits and NAME_thread.
var blockedStacks = []string{
	"", "mutex", "condition", "join", "take read", "sleep", "poll", "spin", "mutex", "take read", "join", "poll", "twin", "twin", "twin",
	"take narrow below", "take roomy within", "take roomy pushed", "take descend descend descend shallower",
	"take on_signal handler", "take narrow handled", "take narrow tasks", "semaphore", "crash crash",
}

func blockedStack(index int, thread report.Thread) string {
	stack := blockedStacks[index]
	switch stack {
	case "":
		return "main"
	case "twin":
		stack = "take " + strings.Repeat("descend ", 1+threadNumber(thread)%3) + stack
	}
	name := stack[strings.LastIndex(stack, " ")+1:]
	return stack + "_waits " + name + "_thread"
}

func TestThreadsWithoutStackPointers(t *testing.T) {
	forEach(t, abisNamed("m68k"), func(t target) {
		root := t.TempDir()
		fixture.Write(t, fixture.Read(t, t.loader()), root, t.Loader)
		fixture.Write(t, fixture.Read(t, t.library("libc.so.6")), root, "lib/libc.so.6")
		builds := [][]string{{"-O2", "-fomit-frame-pointer"}, {"-O0", "-static"}}
		var programs []string
		for i, flags := range builds {
			programs = append(programs, fmt.Sprint("/blocked", i))
			t.tool("gcc", append(flags, "-g", "-pthread", "-Wl,--build-id", "testdata/blocked.c", "-o", root+programs[i])...)
		}
		for i, core := range t.crashWithStackLimit(root, largeStack, programs...) {
			options := analysis.Options{Files: module.Options{Sysroot: disk.Root(root)}}
			r, err := crash.Analyze(core, options)
			t.check(err)
			if len(r.Threads) != len(blockedStacks) {
				t.Fatalf("%s: %d threads", builds[i], len(r.Threads))
			}
			for index, thread := range inStartOrder(r.Threads) {
				got, want := functionsIn(thread, "blocked.c"), blockedStack(index, thread)
				last := thread.Frames[len(thread.Frames)-1]
				// One call runs both tasks, so the stack may not show which is the later.
				isRightlyOpen := strings.Contains(want, "tasks") && strings.Contains(thread.StopDetail, "which of 2 chains") && got == ""
				if !isRightlyOpen && (got != want || last.Trust == report.Guessed || thread.Stop != report.Outermost) {
					t.Errorf("%s: got %q, %s, %s; want %q", builds[i], got, last.Trust, thread.StopDetail, want)
				}
			}

			bundled, err := crash.Analyze(t.bundle(core, options), options)
			t.check(err)
			if !slices.EqualFunc(pcsOf(bundled), pcsOf(r), slices.Equal) {
				t.Errorf("%s: the bundle has %v, and the core %v", builds[i], pcsOf(bundled), pcsOf(r))
			}
		}
	})
}

func TestOverflowsWithoutPC(t *testing.T) {
	// The patterns are for the functions of testdata/overflows.c. Without one, nothing but guesses may be shown.
	overflows := []struct {
		shape, place, pattern, signature string
		// hasPC says that the kernel records the pc of a 64-bit program, though with a false register window.
		hasPC bool
	}{
		{shape: "ping", place: "IN_MAIN", pattern: "(pong )?(ping pong )+ping run main", signature: "ping | pong"},
		{shape: "term", place: "IN_THREAD", pattern: "(term |factor )+run", signature: "factor | term"},
		{shape: "printing", place: "IN_MAIN", pattern: "(printing )+run main", signature: "printing"},
		{shape: "large", place: "IN_THREAD", pattern: "(large )+run", signature: "large"},
		{shape: "large", place: "IN_THREAD -DABOVE_TEXT", pattern: "(past_descend )*(large )+run", signature: "large", hasPC: true},
		{shape: "huge", place: "IN_MAIN", pattern: "(huge )+run main"},
		{shape: "finished", place: "IN_MAIN"},
	}
	forEach(t, abisNamed("sparc64", "sparc"), func(t target) {
		root := t.TempDir()
		var programs []string
		for i, o := range overflows {
			programs = append(programs, fmt.Sprint("/", o.shape, i))
			flags := strings.Fields("-O2 -g -static -pthread -Wl,--build-id -DSHAPE=" + o.shape + " -D" + o.place)
			t.tool("gcc", append(flags, "testdata/overflows.c", "-o", root+programs[i])...)
		}
		for i, core := range t.crashWithStackLimit(root, largeStack, programs...) {
			want := overflows[i]
			r := t.backtrace(core, module.Options{Exe: root + programs[i]})
			thread := r.Threads[0]
			trust := thread.Frames[0].Trust
			if want.pattern == "" {
				if trust != report.Guessed || r.Signature.Quality != report.Weak {
					t.Errorf("%s: its first frame is %s, and its signature %s", want.shape, trust, r.Signature.Quality)
				}
				continue
			}
			got := functionsIn(thread, "overflows.c")
			wantTrust := report.Derived
			if want.hasPC && t.Arch == "sparc64" {
				wantTrust = report.Exact
			}
			if !regexp.MustCompile("^"+want.pattern+"$").MatchString(got) || trust != wantTrust || r.Crash.Kind != report.StackOverflow {
				t.Errorf("%s: got %s with %.80q, %s", want.shape, r.Crash.Kind, got, trust)
			}
			isSigned := r.Signature.Text == "stack-overflow | "+want.signature && r.Signature.Quality == report.Strong
			if want.signature != "" && !isSigned {
				t.Errorf("%s: the signature is %+v", want.shape, r.Signature)
			}
		}
	})
}

func TestReleasesOfQemuThatStopPastATrap(t *testing.T) {
	traps := []string{"short_opcode", "middle_opcode", "long_opcode", "privileged", "odd_pair", "executed", "divide", "compare"}
	forEachRelease(t, "debian-*", "/", func(t *testing.T, root string) {
		forEach(t, abisNamed("s390x"), func(t target) {
			exe := filepath.Join(t.TempDir(), "program")
			t.tool("gcc", "-O2", "-g", "-static", "-march=z10", "testdata/traps.c", "-o", exe)
			symbols := strings.Fields(t.tool("nm", "--defined-only", exe)) // an address, a type and a name for each
			t.Emulator = filepath.Join(root, "usr/bin", t.Emulator)
			for i, name := range traps {
				core, err := t.Emulate(t.TempDir(), "-s", "262144", exe, strconv.Itoa(i))
				t.check(err)
				r := t.backtrace(core, module.Options{Exe: exe})
				want := t.hex(symbols[slices.Index(symbols, "at_"+name)-2])
				if got := r.Crash.Instruction; got == nil || uint64(got.Address) != want {
					t.Errorf("%s: got %+v, want the instruction at %#x", name, got, want)
				}
				lines := strings.Split(string(fixture.Read(t, "testdata/traps.c")), "\n")
				if text := lines[r.Threads[0].Frames[0].Line-1]; !strings.HasPrefix(text, "TRAP("+name) {
					t.Errorf("%s: got the line %q", name, text)
				}
			}
		})
	})
}

func TestReleasesOfGlibcWithMergedStacks(t *testing.T) {
	forEachRelease(t, "debian-*", "/", func(t *testing.T, root string) {
		host := onHost(t)
		exe := filepath.Join(t.TempDir(), "program")
		host.tool("gcc", "-O2", "-g", "-pthread", "testdata/neighbours.c", "-o", exe, withGlibcOf(root))
		r, err := crash.Analyze(host.crashHere(exe), analysis.Options{})
		host.check(err)
		// The main thread comes before the first that it started.
		if want := "the stack of thread " + string(inStartOrder(r.Threads)[2].ID); r.Crash.Region != want {
			t.Errorf("got %q, want %q", r.Crash.Region, want)
		}
	})
}
