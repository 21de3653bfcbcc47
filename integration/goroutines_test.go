//go:build integration

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

const goroutinesSource = "testdata/goroutines/main.go"

// goArches has Go's name for each CPU that it shares with corestack, but for riscv64, of which Debian 12's qemu-user writes no core.
var goArches = map[string]string{
	"x86-64": "amd64", "s390x": "s390x", "aarch64": "arm64", "ppc64le": "ppc64le", "ppc64": "ppc64", "i386": "386", "arm": "arm",
	"mips": "mips", "mipsel": "mipsle", "mips64": "mips64", "mips64el": "mips64le",
}

func forEachGoCPU(t *testing.T, test func(target)) {
	abis := slowTestABIs()
	forEach(t, slices.DeleteFunc(abis, func(abi guest.ABI) bool { return goArches[abi.Arch] == "" }), test)
}

func forEachGoRelease(t *testing.T, test func(host target, root string)) {
	forEachRelease(t, "go-*", onHost(t).goRoot(), func(t *testing.T, root string) { test(onHost(t), root) })
}

func (t target) goRoot() string {
	root, err := guest.Command("", "go", "env", "GOROOT")
	t.check(err)
	return strings.TrimSpace(root)
}

// goBuild runs a release of Go on a copy of a folder, since an old one cannot read our module. It returns what was built.
func (t target) goBuild(root, folder string, arguments ...string) string {
	t.Helper()
	dir := t.TempDir()
	t.check(os.CopyFS(dir, os.DirFS(folder)))
	fixture.Write(t, []byte("module app\ngo 1.18\n"), dir, "go.mod")
	cgo := "0"
	if sources, _ := filepath.Glob(filepath.Join(dir, "*.c")); len(sources) > 0 { // the pattern is well formed
		cgo = "1"
	}
	build := exec.Command(filepath.Join(root, "bin/go"), append(arguments, "-o", "program", ".")...)
	build.Dir = dir
	build.Env = append(os.Environ(), "GOROOT="+root, "GOTOOLCHAIN=local", "GOFLAGS=", "GOARCH="+goArches[t.Arch], "CGO_ENABLED="+cgo, "CC="+t.Triplet()+"-gcc")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(dir, "program")
}

// crashGo returns a program's core, and what the program printed. Go fails by itself under qemu-i386, so this machine runs that CPU's too.
func (t target) crashGo(command ...string) (core, printed string) {
	t.Helper()
	const run = `ulimit -c unlimited; export GOTRACEBACK=crash; exec timeout -s KILL 60 "$@" 2>printed`
	script, pattern := run, "core*"
	isForeign := t.Arch != "x86-64" && t.Arch != "i386"
	if isForeign || strings.TrimSpace(string(fixture.Read(t, "/proc/sys/kernel/core_pattern"))) != "core" {
		script, pattern = "echo 0 >/proc/self/coredump_filter; "+run, "qemu_*.core"
		command = append([]string{t.Emulator}, command...)
	}
	dir := t.TempDir()
	_, died := guest.Command(dir, "sh", slices.Concat([]string{"-c", script, "sh"}, command)...)
	printed = string(fixture.Read(t, filepath.Join(dir, "printed")))
	cores, _ := filepath.Glob(filepath.Join(dir, pattern)) // the pattern is well formed
	if len(cores) != 1 {
		t.Fatalf("%q left no core: %v\n%s", command, died, printed)
	}
	return cores[0], printed
}

func (t target) wholeReport(core string) *report.Report {
	t.Helper()
	r, err := crash.Analyze(core, analysis.Options{})
	t.check(err)
	return r
}

// listing is a goroutine as a traceback has it: a heading, and then each frame's function, file and line.
type listing struct {
	id, state string
	frames    []string
}

func (l *listing) add(function, place string) {
	// No call leads back to goexit. Go gives the line before its pc all the same.
	if function == "runtime.goexit" {
		place = ""
	}
	l.frames = append(l.frames, function+" "+place)
}

var (
	printedHeading = regexp.MustCompile(`^goroutine (\d+) [^\[]*\[([^,\]]+)`)
	printedFrame   = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.+:\d+)`)
)

func parseTraceback(printed string) (listings []listing) {
	for block := range strings.SplitSeq(printed, "\n\n") {
		heading := printedHeading.FindStringSubmatch(block)
		if heading == nil {
			continue
		}
		l := listing{id: heading[1], state: heading[2]}
		for _, frame := range printedFrame.FindAllStringSubmatch(block, -1) {
			function := frame[1]
			if function == "panic" {
				function = "runtime.gopanic"
			}
			l.add(function, frame[2])
		}
		listings = append(listings, l)
	}
	return listings
}

func listingOf(g report.Goroutine) listing {
	l := listing{id: string(g.ID), state: string(g.State)}
	for _, frame := range g.Frames {
		l.add(frame.Function, fmt.Sprint(frame.File, ":", frame.Line))
	}
	return l
}

// checkGoroutines holds a report against the traceback that Go printed as it crashed.
func (t target) checkGoroutines(r *report.Report, printed string, atLeast int) {
	t.Helper()
	want := parseTraceback(printed)
	if len(want) < atLeast || len(r.Goroutines) != len(want) {
		t.Fatalf("got %d goroutines, Go printed %d, and there are at least %d; %v", len(r.Goroutines), len(want), atLeast, r.Warnings)
	}
	for _, g := range r.Goroutines {
		got := listingOf(g)
		i := slices.IndexFunc(want, func(l listing) bool { return l.id == got.id })
		if i < 0 {
			t.Fatalf("Go printed no goroutine %s", g.ID)
		}
		// The one that panicked has gone on since it printed.
		if g.Thread == r.Crash.Thread {
			got.frames = got.frames[max(0, len(got.frames)-len(want[i].frames)):]
		}
		if got.state != want[i].state || !slices.Equal(got.frames, want[i].frames) || g.Stop != report.Outermost {
			t.Errorf("it ends at %s:\n got %q\nwant %q", g.Stop, got, want[i])
		}
	}
}

func TestGoroutinesOnEachCPU(t *testing.T) {
	forEachGoCPU(t, func(t target) {
		core, printed := t.crashGo(t.goBuild(t.goRoot(), filepath.Dir(goroutinesSource), "build", "-ldflags=-s -w"))
		t.checkGoroutines(t.wholeReport(core), printed, 35)
	})
}

func TestReleasesOfGoroutines(t *testing.T) {
	forEachGoRelease(t, func(host target, root string) {
		for _, flags := range [][]string{{"build"}, {"build", "-buildmode=pie", "-ldflags=-s -w"}} {
			core, printed := host.crashGo(host.goBuild(root, filepath.Dir(goroutinesSource), flags...))
			host.checkGoroutines(host.wholeReport(core), printed, 35)
		}
	})
}

func TestGoroutinesOfAServer(t *testing.T) {
	host := onHost(t)
	core, printed := host.crashGo(host.goBuild(host.goRoot(), "testdata/server", "build"))
	// Each of the 30 connections has a goroutine in the server, and two in the client.
	const atLeast = 90
	host.checkGoroutines(host.wholeReport(core), printed, atLeast)

	bundle := host.bundle(core, analysis.Options{})
	host.checkGoroutines(host.wholeReport(bundle), printed, atLeast)
}
