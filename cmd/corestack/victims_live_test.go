//go:build damage && linux

package main

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// kindsOfLiveVictim need a runtime, whose code is not ours to keep in testdata. Their cores are made under qemu-user.
var kindsOfLiveVictim = map[string]func(testing.TB) []victim{
	"python-state": pythonStates, "go-state": goStates, "lock-state": lockStates, "values": containerValues, "types": typeDescriptions,
}

// Goroutines and containers are read only with a program's own tables, so their fuzz targets need real programs too.
func FuzzGoState(f *testing.F) { fuzzEdits(f, goStates(f)) }
func FuzzValues(f *testing.F)  { fuzzEdits(f, containerValues(f)) }

// liveProgram is one of those in integration/testdata, for one CPU.
type liveProgram struct {
	cpu, source string
	// build is a shell command that makes ./program from the source, $0. $TRIPLET names the CPU's toolchain.
	build string
	args  []string
	// shows is in the output of one of the commands, if that reads the state which is to be damaged.
	shows string
}

const (
	buildC   = `$TRIPLET-gcc -g -O2 -static -pthread -Wl,--build-id "$0" -o program`
	buildCXX = `$TRIPLET-g++ -g -std=c++17 -static -Wno-psabi -Wl,--build-id "$0" -o program`
)

func buildGo(goarch string) string {
	return "CGO_ENABLED=0 GOARCH=" + goarch + ` go build -gcflags='-N -l' -o program "$0"`
}

func pythonStates(t testing.TB) []victim {
	const build = `cp "$0" . && ln -s /usr/bin/python3 program`
	return statesOf(t, liveProgram{
		cpu: "x86-64", source: "python/test_threads.py", build: build, args: []string{"-B", "-X", "utf8", "-m", "unittest", "test_threads"}, shows: "in_coroutine",
	})
}

func goStates(t testing.TB) []victim {
	return statesOf(t,
		liveProgram{cpu: "x86-64", source: "goroutines/main.go", build: buildGo("amd64"), shows: "main.consume"},
		liveProgram{cpu: "mipsel", source: "goroutines/main.go", build: buildGo("mipsle"), shows: "main.consume"},
		liveProgram{cpu: "s390x", source: "printed/go/main.go", build: buildGo("s390x"), shows: `{[1] = "one"}`},
		liveProgram{cpu: "arm", source: "printed/go/main.go", build: buildGo("arm"), shows: `{[1] = "one"}`},
		liveProgram{cpu: "ppc64", source: "panics/main.go", build: buildGo("ppc64"), args: []string{"closed"}, shows: "cannot audit: closed"},
		liveProgram{cpu: "aarch64", source: "stuck/main.go", build: buildGo("arm64"), args: []string{"post"}, shows: "deadlock | main.post"})
}

func lockStates(t testing.TB) (victims []victim) {
	for _, cpu := range []string{"x86-64", "s390x", "arm", "mipsel", "ppc64", "i386"} {
		victims = append(victims, statesOf(t, liveProgram{cpu: cpu, source: "waits.c", build: buildC, shows: "waits for mutex normal, held by"})...)
	}
	return victims
}

var programsWithValues = []liveProgram{
	{cpu: "s390x", source: "printed/containers.cc", build: buildCXX, shows: `[2] = "two"`},
	{cpu: "arm", source: "printed/containers.cc", build: buildCXX, shows: `[2] = "two"`},
	{cpu: "x86-64", source: "printed/enums.rs", build: `rustc -g "$0" -o program`, shows: `Some("in a niche")`},
	{cpu: "x86-64", source: "printed/arrays.f90", build: `gfortran -g "$0" -o program`, shows: "= {"},
}

func containerValues(t testing.TB) []victim { return statesOf(t, programsWithValues...) }

// typeDescriptions damages the DWARF by which those values are read.
func typeDescriptions(t testing.TB) (victims []victim) {
	for _, p := range programsWithValues {
		core, path := p.crash(t)
		program := fixture.Read(t, path)
		victims = append(victims, victim{
			Victim:   fixture.NewVictimAt(program, firstUnitOf(program)),
			commands: p.readingValues(t, core, "@"),
		})
	}
	return victims
}

// firstUnitOf returns the start of .debug_info, where a program's own compile unit lies before its libraries'.
func firstUnitOf(program []byte) fixture.Span {
	const lengthSize = 4
	info := sectionsOf(program, ".debug_info")[0]
	order := must(elf.NewFile(bytes.NewReader(program))).ByteOrder
	return fixture.Span{Offset: info.Offset, Size: lengthSize + int(order.Uint32(program[info.Offset:]))}
}

// statesOf returns the programs' cores, to be damaged only where they are read.
func statesOf(t testing.TB, programs ...liveProgram) (victims []victim) {
	for _, p := range programs {
		core, exe := p.crash(t)
		commands := append(p.readingValues(t, "@", exe),
			[]string{"bt", "@", exe, "--hang"}, []string{"bt", "@", exe, "--json", "--hang"}, []string{"bundle", "@", exe, "--no-files", "-o", "@.zip"})
		v := victim{Victim: partsRead(t, core, exe, p.expressions(t)), commands: commands}
		if !v.shows(t, p.shows) {
			t.Fatalf("no command shows %q for %s; to have it made anew, delete its directory", p.shows, core)
		}
		victims = append(victims, v)
	}
	return victims
}

func (v victim) shows(t testing.TB, text string) bool {
	path := filepath.Join(t.TempDir(), "sound")
	return slices.ContainsFunc(v.commands, func(command []string) bool {
		return strings.Contains(corestack(trial{command: command, data: v.Edited(nil)}.prepare(t, path)...).stdout, text)
	})
}

func (p liveProgram) readingValues(t testing.TB, core, exe string) [][]string {
	commands := [][]string{{"bt", core, exe, "--full"}, {"bt", core, exe, "--full", "--json"}}
	if expressions := p.expressions(t); expressions != nil {
		printing := append([]string{"print", core, "--exe", exe}, expressions...)
		commands = append(commands, printing, append(slices.Clip(printing), "--json"))
	}
	return commands
}

func (p liveProgram) sourcePath() string {
	return must(filepath.Abs(filepath.Join("../../integration/testdata", p.source)))
}

// expressions returns those whose values the source states.
func (p liveProgram) expressions(t testing.TB) (expressions []string) {
	for _, line := range regexp.MustCompile(` want: (.*) => `).FindAllSubmatch(fixture.Read(t, p.sourcePath()), -1) {
		expressions = append(expressions, string(line[1]))
	}
	return expressions
}

// crashing keeps two kinds from making the same core at once.
var crashing sync.Mutex

// crash makes the core only once, since no two are alike, and an edit that has failed must fail again.
func (p liveProgram) crash(t testing.TB) (core, exe string) {
	crashing.Lock()
	defer crashing.Unlock()
	dir := must(filepath.Abs(filepath.Join(damageDir, p.cpu, p.source)))
	core, exe = filepath.Join(dir, "crash.core"), filepath.Join(dir, "program")
	if _, err := os.Stat(core); err == nil {
		return core, exe
	}
	abis := slices.Concat(guest.ABIs, guest.OptionalABIs, guest.EmulatedABIs)
	abi := abis[slices.IndexFunc(abis, func(abi guest.ABI) bool { return abi.Arch == p.cpu })]
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		t.Fatal(err)
	}
	if _, err := guest.Command(dir, "env", "TRIPLET="+abi.Triplet(), "sh", "-c", p.build, p.sourcePath()); err != nil {
		t.Fatal(err)
	}
	written, err := abi.Emulate(dir, append([]string{"-E", "GOTRACEBACK=crash", exe}, p.args...)...)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(written, core); err != nil {
		t.Fatal(err)
	}
	return core, exe
}
