//go:build integration

package integration

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// bug is one way in which a program fails, with the signature that it must have whatever built or ran it.
type bug struct{ argument, signature, message string }

const nilPointer = "runtime error: invalid memory address or nil pointer dereference"

var goBugs = []bug{
	{argument: "nil", signature: "null-dereference | main.total | main.doubled | main.price", message: nilPointer},
	{argument: "fault-again", signature: "null-dereference | main.total | main.doubled | main.price", message: nilPointer},
	{argument: "panic", signature: "panic | main.refuse", message: "the ledger is closed"},
	{argument: "again", signature: "panic | main.pick | main.overrun | main.guard", message: "runtime error: index out of range [5] with length 3"},
	{argument: "wrapped", signature: "panic | main.refuse | main.wrap", message: "the ledger is closed\nthen while wrapped: the ledger is closed"},
	{argument: "in-handler", signature: "null-dereference | main.cleanUp | main.mishandle.{lambda} | main.refuse", message: nilPointer},
	{argument: "fatal", signature: "panic | main.release", message: "sync: unlock of unlocked mutex"},
	{argument: "library", signature: "null-dereference | main.load", message: nilPointer},
	{argument: "overflow", signature: "stack-overflow | main.recurse", message: "stack overflow"},
}

var cBugs = []bug{
	{argument: "fetch", signature: "null-dereference | fetch"},
	{argument: "check_size", signature: "assert(n < 10) | check_size", message: "n < 10"},
	{argument: "give_up", signature: "abort | give_up"},
	{argument: "free_twice", signature: "heap-corruption | free_twice", message: "free(): double free detected in tcache 2"},
	{argument: "overrun", signature: "abort | overrun", message: "*** buffer overflow detected ***: terminated"},
	{argument: "descend", signature: "stack-overflow | descend"},
}

const cSource = "testdata/releases.c"

var cFlags = []string{"-O2", "-g", "-w", "-pthread", "-D_FORTIFY_SOURCE=2", "-Wl,--build-id", cSource}

// forEachRelease runs a test on the folders that testdata/releases/fetch has put under RELEASES. Without that, it runs once on this machine's own.
func forEachRelease(t *testing.T, pattern, own string, test func(t *testing.T, root string)) {
	roots := []string{own}
	if dir := os.Getenv("RELEASES"); dir != "" {
		roots, _ = filepath.Glob(filepath.Join(dir, pattern)) // the pattern is well formed
	}
	if len(roots) == 0 {
		t.Fatalf("RELEASES has no %s", pattern)
	}
	for _, root := range roots {
		t.Run(filepath.Base(root), func(t *testing.T) {
			t.Parallel()
			test(t, root)
		})
	}
}

func (t target) checkBug(want bug, source, core string) {
	t.Helper()
	r := t.backtrace(core, module.Options{})
	t.check(os.Remove(core))
	if r.Crash == nil {
		t.Fatalf("%s: nothing crashed", want.argument)
	}
	if r.Signature.Text != want.signature || r.Signature.Quality != report.Strong || r.Crash.Message != want.message {
		t.Errorf("%s: got %+v with %q, want %+v; %v", want.argument, r.Signature, r.Crash.Message, want, r.Warnings)
	}
	t.checkBlame(want.argument, strings.Split(want.signature, " | ")[1], source, r)
}

// crashHere has this machine's kernel write the core. If that would not put it into the current folder, qemu-user does.
func (t target) crashHere(command ...string) string {
	t.Helper()
	dir := t.TempDir()
	if pattern := strings.TrimSpace(string(fixture.Read(t, "/proc/sys/kernel/core_pattern"))); pattern != "core" {
		core, err := t.Emulate(dir, command...)
		t.check(err)
		return core
	}
	_, died := guest.Command(dir, "sh", slices.Concat([]string{"-c", `ulimit -c unlimited && exec "$@"`, "sh"}, command)...)
	cores, _ := filepath.Glob(filepath.Join(dir, "core*")) // the pattern is well formed
	if len(cores) != 1 {
		t.Fatalf("%q left no core: %v", command, died)
	}
	return cores[0]
}

func onHost(t *testing.T) target { return target{ABI: abisNamed("x86-64")[0], T: t} }

func TestReleasesOfGo(t *testing.T) {
	const source = "testdata/releases/main.go"
	const stripped = "-ldflags=-s -w -linkmode=external"
	builds := map[string][]string{
		"plain":           nil,
		"PIE by GNU ld":   {"-buildmode=pie", stripped},
		"PIE by LLVM lld": {"-buildmode=pie", stripped + " -extldflags=-fuse-ld=lld"},
	}
	own, err := guest.Command("", "go", "env", "GOROOT")
	onHost(t).check(err)
	forEachRelease(t, "go-*", strings.TrimSpace(own), func(t *testing.T, root string) {
		for name, flags := range builds {
			t.Run(name, func(t *testing.T) {
				host := onHost(t)
				dir := t.TempDir()
				// Outside any module, since an old release cannot read ours.
				copied := fixture.Write(t, fixture.Read(t, source), dir, "main.go")
				build := exec.Command(filepath.Join(root, "bin/go"), slices.Concat([]string{"build", "-o", "program"}, flags, []string{copied})...)
				build.Dir = dir
				build.Env = append(os.Environ(), "GOROOT="+root, "GOTOOLCHAIN=local", "GOFLAGS=", "CGO_ENABLED=1", "CC=gcc")
				if output, err := build.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, output)
				}
				for _, want := range goBugs {
					host.checkBug(want, source, host.crashHere(filepath.Join(dir, "program"), want.argument))
				}
			})
		}
	})
}

// withGlibcOf returns the flag that makes a program run with the C library under root.
func withGlibcOf(root string) string {
	const loader = "lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"
	inUsr, _ := filepath.Glob(filepath.Join(root, "usr", loader)) // the pattern is well formed
	path := cmp.Or(append(inUsr, filepath.Join(root, loader))...)
	return "-Wl,--disable-new-dtags,--dynamic-linker=" + path + ",-rpath," + filepath.Dir(path)
}

func TestReleasesOfGlibc(t *testing.T) {
	forEachRelease(t, "debian-*", "/", func(t *testing.T, root string) {
		host := onHost(t)
		exe := filepath.Join(t.TempDir(), "program")
		host.tool("gcc", slices.Concat(cFlags, []string{"-o", exe, withGlibcOf(root)})...)
		for _, want := range cBugs {
			host.checkBug(want, cSource, host.crashHere(exe, want.argument))
		}
	})
}

func TestReleasesOfQemu(t *testing.T) {
	forEachRelease(t, "debian-*", "/", func(t *testing.T, root string) {
		forEach(t, abisNamed("s390x", "m68k", "aarch64", "ppc64le"), func(t target) {
			exe := filepath.Join(t.TempDir(), "program")
			t.tool("gcc", slices.Concat(cFlags, []string{"-static", "-o", exe})...)
			t.Emulator = filepath.Join(root, "usr/bin", t.Emulator)
			for _, want := range cBugs {
				core, err := t.Emulate(t.TempDir(), exe, want.argument)
				t.check(err)
				t.checkBug(want, cSource, core)
			}
		})
	})
}
