//go:build integration

package integration

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// waiter is a function of testdata/waits.c, and what it was written to wait for. The owner is a function too.
type waiter struct {
	function      string
	what          report.WaitKind
	symbol, owner string
	isTimed       bool
}

var waiters = []waiter{
	{function: "holder", what: report.Sleep},
	{function: "on_normal", what: report.Mutex, symbol: "normal", owner: "holder"},
	{function: "on_recursive", what: report.Mutex, symbol: "recursive", owner: "holder"},
	{function: "on_checking", what: report.Mutex, symbol: "checking", owner: "holder"},
	{function: "on_robust", what: report.Mutex, symbol: "robust", owner: "holder"},
	{function: "on_inheriting", what: report.Mutex, symbol: "inheriting", owner: "holder"},
	{function: "on_shared", what: report.Mutex, symbol: "shared", owner: "holder"},
	{function: "on_member", what: report.Mutex, symbol: "account+0x18", owner: "holder"},
	{function: "on_timed", what: report.Mutex, symbol: "normal", owner: "holder", isTimed: true},
	{function: "on_abandoned", what: report.Mutex, symbol: "abandoned"},
	{function: "on_corrupt", what: report.Mutex, symbol: "corrupt"},
	{function: "on_foreign", what: report.Mutex},
	{function: "on_itself", what: report.Mutex, symbol: "twice", owner: "on_itself"},
	{function: "on_left", what: report.Mutex, symbol: "left", owner: "on_right"},
	{function: "on_right", what: report.Mutex, symbol: "right", owner: "on_left"},
	{function: "on_stream", what: report.Mutex, symbol: "_IO_stdfile_2_lock", owner: "holder"},
	{function: "to_read", what: report.RWLock, symbol: "written", owner: "holder"},
	{function: "to_write", what: report.RWLock, symbol: "written", owner: "holder"},
	{function: "behind_readers", what: report.RWLock, symbol: "being_read"},
	{function: "on_condition", what: report.Condition, symbol: "ready"},
	{function: "on_reused", what: report.Condition, symbol: "reused", isTimed: true},
	{function: "on_semaphore", what: report.Semaphore, symbol: "tokens"},
	{function: "on_end", what: report.Join, owner: "holder"},
	{function: "on_barrier", what: report.Futex, symbol: "never+0x4"},
	{function: "on_futex", what: report.Futex, symbol: "bare_word"},
	{function: "on_child", what: report.Child},
	{function: "on_pipe", what: report.IO},
	{function: "on_full_pipe", what: report.IO},
	{function: "on_poll", what: report.IO, isTimed: true},
	{function: "on_select", what: report.IO},
	{function: "on_clock", what: report.Sleep, isTimed: true},
}

// The variants of the program. The main thread takes the signal, while it waits for a mutex unless it is joining.
// A handler that aborts is entered with the call to be restarted, or with it interrupted. A resumed process was stopped for a while.
var waitVariants = []string{"locking", "joining-resumed", "restarting", "interrupting"}

// waitingProgram is a build of testdata/waits.c.
type waitingProgram struct {
	target
	exe, stripped string
	// unsupported are the functions that cannot wait as they were written to.
	unsupported []string
}

// buildWaiting builds it in dir, with a link to it for each variant.
func (t target) buildWaiting(dir string, flags ...string) waitingProgram {
	p := waitingProgram{target: t, exe: fixture.Write(t, nil, dir, "program"), stripped: filepath.Join(t.TempDir(), "program")}
	t.tool("gcc", slices.Concat(flags, []string{"-O2", "-pthread", "-Wl,--build-id", "testdata/waits.c", "-o", p.exe})...)
	t.tool("strip", p.exe, "-o", p.stripped)
	for _, variant := range waitVariants {
		t.check(os.Symlink("program", filepath.Join(dir, variant)))
	}
	return p
}

// checkWaits compares a core's waits with the source's, with the program's symbols and without.
func (p waitingProgram) checkWaits(label, variant, core, sysroot string) {
	analyze := func(exe string) *report.Report {
		r, err := crash.Analyze(core, analysis.Options{Files: module.Options{Exe: exe, Sysroot: disk.Root(sysroot)}, NoLines: true})
		p.check(err)
		// The blamed thread comes first, and need not be the same without names.
		slices.SortFunc(r.Threads, func(a, b report.Thread) int { return cmp.Compare(a.ID, b.ID) })
		return r
	}
	named, stripped := analyze(p.exe), analyze(p.stripped)
	threadIn := func(function string) int {
		i := slices.IndexFunc(named.Threads, func(thread report.Thread) bool {
			return slices.ContainsFunc(thread.Frames, func(frame *report.Frame) bool { return frame.Function == function })
		})
		if i < 0 {
			p.Fatalf("%s, %s: no thread is in %s", label, variant, function)
		}
		return i
	}

	inMain := waiter{function: "main", what: report.Mutex, symbol: "normal", owner: "holder"}
	if strings.Contains(variant, "joining") {
		inMain = waiter{function: "main", what: report.Join, owner: "on_clock"}
	}
	for _, w := range append(slices.Clip(waiters), inMain) {
		// Only a call with a timeout is resumed as another. The SPARC guest ends some of the rest.
		isAsBefore := strings.Contains(variant, "resumed") && !w.isTimed && w != inMain
		if isAsBefore || slices.Contains(p.unsupported, w.function) {
			continue
		}
		want := report.Wait{What: w.what, Symbol: w.symbol, Timed: w.isTimed}
		if w.owner != "" {
			want.Owner = named.Threads[threadIn(w.owner)].ID
		}
		i := threadIn(w.function)
		got, gotStripped := *cmp.Or(named.Threads[i].WaitsFor, &report.Wait{}), *cmp.Or(stripped.Threads[i].WaitsFor, &report.Wait{})
		if fmt.Sprint(got.Address) != fmt.Sprint(gotStripped.Address) {
			p.Errorf("%s, %s: %s waits at %v, but stripped at %v", label, variant, w.function, got.Address, gotStripped.Address)
		}
		got.Address, gotStripped.Address = nil, nil
		// A shared C library has no symbol for this.
		if w.function == "on_stream" && got.Symbol == "" {
			want.Symbol = ""
		}
		if got != want {
			p.Errorf("%s, %s: %s waits for %+v, want %+v", label, variant, w.function, got, want)
		}
		// Without names, a corrupt mutex is only a futex.
		if w.function == "on_corrupt" && gotStripped.What == report.Futex {
			want.What = report.Futex
		}
		want.Symbol, gotStripped.Symbol = "", ""
		if gotStripped != want {
			p.Errorf("%s, %s, stripped: %s waits for %+v, want %+v", label, variant, w.function, gotStripped, want)
		}
	}
}

func TestWaitsInKernelCores(t *testing.T) {
	forEach(t, homeABIs(), func(t target) {
		root := t.TempDir()
		static := t.buildWaiting(filepath.Join(root, "static"), "-static")
		dynamic := t.buildWaiting(filepath.Join(root, "dynamic"), "-pie", "-fPIE")
		// On o32 the code does not show whether a priority-inheriting lock has a timeout, nor which one was refused.
		if t.Arch == "mips" {
			static.unsupported = []string{"on_inheriting", "on_left", "on_right"}
			dynamic.unsupported = static.unsupported
		}
		programs := []string{"/dynamic/" + waitVariants[0]}
		for _, variant := range waitVariants {
			programs = append(programs, "/static/"+variant)
		}
		cores := t.crashAll(root, programs)
		dynamic.checkWaits("dynamic", waitVariants[0], cores[0], root)
		for i, variant := range waitVariants {
			static.checkWaits("static", variant, cores[1+i], root)
		}
	})
}

func TestWaitsWithReleasesOfQemu(t *testing.T) {
	abis := abisNamed("s390x", "m68k", "x86-64")
	if os.Getenv("ALL_ABIS") != "" {
		abis = slices.Concat(abis, abisNamed("aarch64", "ppc64le", "ppc64"), guest.EmulatedABIs)
	}
	forEachRelease(t, "debian-*", "/", func(t *testing.T, root string) {
		forEach(t, abis, func(t target) {
			t.Emulator = filepath.Join(root, "usr/bin", t.Emulator)
			program := t.buildWaiting(t.TempDir(), "-static")
			// qemu-user hands the word of a priority-inheriting mutex to the host's kernel in the guest's byte order.
			if t.cpu.Order == memory.BigEndian {
				program.unsupported = []string{"on_inheriting", "on_left", "on_right"}
			}
			// There glibc keeps no trace of a mutex that the kernel has refused.
			if t.Arch == "i386" || t.Arch == "arm" || t.Arch == "mipsel" {
				program.unsupported = []string{"on_left", "on_right"}
			}
			for _, variant := range []string{"locking", "joining-resumed"} {
				// qemu writes every stack whole.
				core, err := t.Emulate(t.TempDir(), "-s", "256k", filepath.Join(filepath.Dir(program.exe), variant))
				t.check(err)
				program.checkWaits("qemu-user", variant, core, "")
			}
		})
	})
}

func TestWaitsWithReleasesOfGlibc(t *testing.T) {
	forEachRelease(t, "debian-*", "/", func(t *testing.T, root string) {
		host := onHost(t)
		dir := t.TempDir()
		program := host.buildWaiting(dir, withGlibcOf(root))
		for _, variant := range waitVariants {
			program.checkWaits("glibc", variant, host.crashHere(filepath.Join(dir, variant)), "")
		}
	})
}

func TestWaitsInGcoreCores(t *testing.T) {
	x := onHost(t)
	dir := t.TempDir()
	program := x.buildWaiting(dir)
	core := filepath.Join(dir, "core")
	_, err := guest.Command(dir, "timeout", "60", "prlimit", "--as=8000000000", "gdb", "-nx", "-batch", "-ex", "run", "-ex", "gcore "+core, filepath.Join(dir, "locking"))
	x.check(err)
	program.checkWaits("gcore", "locking", core, "")
}

// A wait with an owner is what a deadlock is proved from, so none of a healthy program's may form a cycle.
func TestBusyProgramIsNeverDeadlocked(t *testing.T) {
	x := onHost(t)
	exe := filepath.Join(t.TempDir(), "busy")
	x.tool("gcc", "-O2", "-static", "-s", "-pthread", "testdata/busy.c", "-o", exe)
	t.Run("kernel", func(t *testing.T) {
		x := onHost(t)
		x.expectNoDeadlock(exe, 200, func(delay string) string { return x.crashHere(exe, delay) })
	})
	t.Run("qemu-user", func(t *testing.T) {
		x := onHost(t)
		x.expectNoDeadlock(exe, 50, func(delay string) string {
			// Now and then qemu dies as it starts to write the core.
			const leastSize, maxTries = 64 << 10, 5
			for range maxTries {
				core, err := x.Emulate(t.TempDir(), "-s", "256k", exe, delay)
				if err == nil && len(fixture.Read(t, core)) >= leastSize {
					return core
				}
			}
			t.Fatal("qemu-user wrote no whole core")
			return ""
		})
	})
}

// expectNoDeadlock has dump abort a program after a random number of microseconds, as many times as count says.
func (t target) expectNoDeadlock(exe string, count int, dump func(delay string) string) {
	const shortest, longest = 2000, 30000
	withOwners := 0
	for range count {
		core := dump(strconv.Itoa(shortest + rand.IntN(longest-shortest)))
		r, err := crash.Analyze(core, analysis.Options{Files: module.Options{Exe: exe}, Hang: true})
		t.check(err)
		t.check(os.Remove(core))
		if r.Crash.Kind != report.Hang {
			t.Errorf("the verdict is %s, with the cycle %v", r.Crash.Kind, r.Crash.Cycle)
		}
		hasOwner := func(thread report.Thread) bool { return thread.WaitsFor != nil && thread.WaitsFor.Owner != "" }
		if slices.ContainsFunc(r.Threads, hasOwner) {
			withOwners++
		}
	}
	t.Logf("%d of %d dumps have a wait with an owner", withOwners, count)
	if withOwners < count/4 {
		t.Errorf("only %d of %d dumps have a wait with an owner, which proves little", withOwners, count)
	}
}
