package main

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// copyOf copies a fixture to a new place, and returns that.
func copyOf(t testing.TB, dir, name string, to ...string) string {
	t.Helper()
	return fixture.Write(t, fixture.Read(t, fixture.Path(dir, name)), to...)
}

func section(t testing.TB, data []byte, name string) *elf.Section {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil || file.Section(name) == nil {
		t.Fatalf("no section %s: %v", name, err)
	}
	return file.Section(name)
}

// buildIDBytes returns the part of data that is its build ID.
func buildIDBytes(t *testing.T, data []byte) []byte {
	t.Helper()
	note := section(t, data, ".note.gnu.build-id")
	return data[note.Offset+16 : note.Offset+note.Size]
}

func TestWaysToSupplyTheProgram(t *testing.T) {
	const dir = "s390x"
	core := copyOf(t, dir, "orders.core", t.TempDir(), "core")
	exe := copyOf(t, dir, "orders", t.TempDir(), "renamed")
	sysroot, linkedRoot, tree := t.TempDir(), t.TempDir(), t.TempDir()
	copyOf(t, dir, "orders", sysroot, "srv/app/orders")
	copyOf(t, dir, "orders", linkedRoot, "opt/real/orders")
	fixture.Write(t, nil, linkedRoot, "srv/keep")
	if err := os.Symlink("/opt/real", filepath.Join(linkedRoot, "srv/app")); err != nil {
		t.Fatal(err)
	}
	copyOf(t, dir, "hook", tree, "a/orders")
	copyOf(t, dir, "orders", tree, "b/c/any-name")

	for name, args := range map[string][]string{
		"--exe":                        {core, "--exe", exe},
		"core, then program":           {core, exe},
		"program, then core":           {exe, core},
		"--sysroot":                    {core, "--sysroot", sysroot},
		"an absolute link in the root": {core, "--sysroot", linkedRoot},
		"--search, past a wrong build": {core, "-s", t.TempDir(), "-s", tree},
	} {
		t.Run(name, func(t *testing.T) {
			r := backtrace(t, args...)
			expectAll(t, "the stack", places(r.Threads[0]), ordersStack(t))
			expect(t, "the match", r.Modules[0].Match, report.Verified)
		})
	}
}

func TestMissingProgramNamesTheFlag(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := copyOf(t, dir, "orders.core", t.TempDir(), "core")
		r := backtrace(t, core)
		expect(t, "the status", r.Status, report.Partial)
		expect(t, "the match", r.Modules[0].Match, report.Missing)
		id := hex.EncodeToString(buildIDBytes(t, fixture.Read(t, fixture.Path(dir, "orders"))))
		expectText(t, warning(r, report.MissingModule), "/srv/app/orders", id, "--exe")
		expectAll(t, "the names", functions(r.Threads[0]), make([]string, len(r.Threads[0].Frames)))
		expect(t, "the exit status with --strict", corestack("bt", "--strict", core).status, exitPartial)
	})
}

func TestAnotherBuildNamesNoFrame(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		rebuilt := fixture.Read(t, fixture.Path(dir, "orders"))
		id := buildIDBytes(t, rebuilt)
		original := hex.EncodeToString(id)
		id[0]++
		r := backtrace(t, fixture.Path(dir, "orders.core"), fixture.Write(t, rebuilt, t.TempDir(), "orders"))
		expectAll(t, "the names", functions(r.Threads[0]), make([]string, len(r.Threads[0].Frames)))
		expect(t, "the match", r.Modules[0].Match, report.Mismatch)
		expect(t, "the status", r.Status, report.Partial)
		expectText(t, warning(r, report.MismatchedModule), original, hex.EncodeToString(id), "--exe")
	})
}

func TestWithoutBuildIDTheFirstPageIsCompared(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := fixture.Path(dir, "trap.core")
		expect(t, "the right file's match, as that page holds all its code", backtrace(t, core).Modules[0].Match, report.Verified)

		rebuilt := fixture.Read(t, fixture.Path(dir, "trap"))
		rebuilt[section(t, rebuilt, ".text").Offset+8]++
		r := backtrace(t, core, fixture.Write(t, rebuilt, t.TempDir(), "trap"))
		expect(t, "a changed file's match", r.Modules[0].Match, report.Mismatch)
		expect(t, "its first name", r.Threads[0].Frames[0].Function, "")
	})
}

func TestProgramOfAnotherCPUIsRejected(t *testing.T) {
	r := backtrace(t, fixture.Path("m68k", "trap.core"), fixture.Path("sparc", "trap"))
	expectText(t, warning(r, report.MismatchedModule), "another CPU")
}

func TestWaysToSupplyTheDebugFile(t *testing.T) {
	const dir = "m68k" // where the CFI is in the debug file too
	id := hex.EncodeToString(buildIDBytes(t, fixture.Read(t, fixture.Path(dir, "cache"))))
	byID := filepath.Join(".build-id", id[:2], id[2:]+".debug")
	for _, test := range []struct{ flag, path string }{
		{flag: "--debug-dir", path: byID},
		{flag: "--debug-dir", path: "srv/app/cache.debug"},
		{flag: "--debug-dir", path: "cache.debug"},
		{flag: "--sysroot", path: "usr/lib/debug/" + byID},
		{flag: "--search", path: "symbols/any-name"},
	} {
		t.Run(test.flag+" "+filepath.Dir(test.path), func(t *testing.T) {
			home, elsewhere := t.TempDir(), t.TempDir()
			copyOf(t, dir, "cache", home, "cache")
			copyOf(t, dir, "cache.debug", elsewhere, test.path)
			r := backtrace(t, copyOf(t, dir, "cache.core", home, "core"), test.flag, elsewhere)
			expectAll(t, "the stack", places(r.Threads[0]), cacheStack(t))
		})
	}
}

func TestDebugFileOfAnotherBuildIsNotUsed(t *testing.T) {
	const dir = "s390x"
	home := t.TempDir()
	copyOf(t, dir, "cache", home, "cache")
	debug := fixture.Read(t, fixture.Path(dir, "cache.debug"))
	buildIDBytes(t, debug)[0]++
	fixture.Write(t, debug, home, "cache.debug")

	r := backtrace(t, copyOf(t, dir, "cache.core", home, "core"))
	expectAll(t, "the names of the four real frames", functions(r.Threads[0]), make([]string, 4))
	expect(t, "the stop", r.Threads[0].Stop, report.Outermost)
	expectText(t, warning(r, report.MissingDebugInfo), "cache.debug was rejected", "--debug-dir")
}

func TestDebugLinkChecksumStandsInForABuildID(t *testing.T) {
	const dir = "x86-64"
	home := t.TempDir()
	// The same note in the program and in the core's copy of it, with its type changed.
	exe := fixture.Read(t, fixture.Path(dir, "cache"))
	note := slices.Clone(exe[section(t, exe, ".note.gnu.build-id").Offset:][:24])
	disguised := slices.Clone(note)
	disguised[8]++
	for _, name := range []string{"cache", "cache.core"} {
		fixture.Write(t, bytes.ReplaceAll(fixture.Read(t, fixture.Path(dir, name)), note, disguised), home, name)
	}
	core, debug := filepath.Join(home, "cache.core"), fixture.Read(t, fixture.Path(dir, "cache.debug"))

	fixture.Write(t, debug, home, ".debug", "cache.debug")
	expectAll(t, "the stack", places(backtrace(t, core).Threads[0]), cacheStack(t))

	fixture.Write(t, append(debug, 0), home, ".debug", "cache.debug")
	expectText(t, warning(backtrace(t, core), report.MissingDebugInfo), "checksum")
}

func TestCoreWithNoListOfFiles(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		fileNote := []byte("....CORE")
		cpu.Order.Standard().PutUint32(fileNote, 0x46494c45)
		core := fixture.Write(t, bytes.Replace(fixture.Read(t, fixture.Path(dir, "cache.core")), fileNote, []byte("....CORE"), 1), t.TempDir(), "core")
		r := backtrace(t, core, "--search", fixture.Path(dir))
		expectAll(t, "the stack", places(r.Threads[0]), cacheStack(t))
		expect(t, "the match", r.Modules[0].Match, report.Verified)
		expect(t, "the warnings, as no dynamic linker ran", len(r.Warnings), 0)
	})
}

func TestMistypedDirectoryIsAWarning(t *testing.T) {
	r := backtrace(t, fixture.Path("m68k", "orders.core"), "--search", "no/such/place")
	expectText(t, warning(r, report.BadDirectory), "--search no/such/place")
}
