package main

import (
	"archive/zip"
	"debug/elf"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// everyDump lists the cores, z/OS dumps and texts under testdata.
func everyDump(t *testing.T) []string {
	return slices.Concat(matching(t, "*/*.core"), matching(t, "zos/*.gz"), matching(t, "../ceedump/*.txt"))
}

func bundled(t *testing.T, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "crash.zip")
	got := corestack(append([]string{"bundle", "-o", path}, args...)...)
	if got.status != exitReport || !strings.Contains(got.stdout, "secrets") {
		t.Fatalf("bundle %q: exit %d: %s", args, got.status, got.stderr)
	}
	return path
}

// findings is all of a report that does not name this machine's files.
func findings(r *report.Report) string {
	text, _ := json.Marshal(report.Report{Summary: r.Summary, Threads: r.Threads})
	return string(text)
}

func TestABundleGivesTheSameReport(t *testing.T) {
	for _, dump := range everyDump(t) {
		expect(t, dump, findings(backtrace(t, bundled(t, dump))), findings(backtrace(t, dump)))
	}
	core := fixture.Read(t, fixture.Path("s390x", "recursion.core"))
	for _, args := range [][]string{
		{fixture.Write(t, core[:len(core)-9000], t.TempDir(), "cut"), "-s", fixture.Path("s390x")},
		{fixture.Path("m68k", "orders.core"), "-e", fixture.Path("m68k", "hook"), "--allow-mismatch"},
		append(whatRan(t, "spaces-asid").Args, zosPath("spaces-asid")),
		append(whatRan(t, "codepage").Args, zosPath("codepage")),
	} {
		expect(t, args[0], findings(backtrace(t, bundled(t, args...))), findings(backtrace(t, args...)))
	}
}

func TestABundleKeepsANameWithAColon(t *testing.T) {
	core, program := fixture.Path("m68k", "orders.core"), fixture.Read(t, fixture.Path("m68k", "orders"))
	for _, name := range []string{"orders:", "orders:v2"} {
		exe := fixture.Write(t, program, t.TempDir(), name)
		archive := must(zip.OpenReader(bundled(t, core, "-e", exe)))
		t.Cleanup(func() { _ = archive.Close() })
		isKept := slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == "files/1/"+name })
		expect(t, "whether the bundle has "+name, isKept, true)
	}
}

func TestABundlesCoreStandsAlone(t *testing.T) {
	core := fixture.Path("sparc64", "threads.core")
	archive, err := zip.OpenReader(bundled(t, core, "--no-files"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = archive.Close() })
	expect(t, "the number of members", len(archive.File), 2)
	data, _ := fs.ReadFile(archive, "core")
	cut := fixture.Write(t, data, t.TempDir(), "core")
	if file, err := elf.Open(cut); err != nil || file.Type != elf.ET_CORE || len(data) >= len(fixture.Read(t, core)) {
		t.Errorf("a core of %d bytes: %v", len(data), err)
	}
	expect(t, "its report", findings(backtrace(t, cut, "-s", fixture.Path("sparc64"))), findings(backtrace(t, core)))
}

func TestBundleFaults(t *testing.T) {
	dir, original := t.TempDir(), fixture.Read(t, fixture.Path("m68k", "orders.core"))
	core, old := fixture.Write(t, original, dir, "core"), fixture.Write(t, []byte("old"), dir, "old.zip")
	expect(t, "writing over the dump", corestack("bundle", core, "-o", core).status, exitUsage)
	expect(t, "writing to no directory", corestack("bundle", core, "-o", filepath.Join(dir, "no", "b.zip")).status, exitNoReport)
	expect(t, "bundling no dump", corestack("bundle", fixture.Path("m68k", "orders"), "-o", old).status, exitNoReport)
	left, _ := os.ReadDir(dir)
	expect(t, "that the files are as they were", len(left) == 2 && string(fixture.Read(t, old)) == "old" && string(fixture.Read(t, core)) == string(original), true)

	whole := fixture.Read(t, bundled(t, core))
	expectText(t, corestack("bt", fixture.Write(t, whole[:len(whole)/2], dir, "half")).stderr, "a bundle that is cut short")
	var newer strings.Builder
	w := zip.NewWriter(&newer)
	if err := errors.Join(w.AddFS(fstest.MapFS{"core": {}, "manifest.json": {Data: []byte(`{"bundle_version": 2}`)}}), w.Close()); err != nil {
		t.Fatal(err)
	}
	expectText(t, corestack("bt", fixture.Write(t, []byte(newer.String()), dir, "newer")).stderr, "version 2", "use a newer one")
}

// What was stored with a release must open in every later one. These files are never made again.
func TestStoredFilesStillOpen(t *testing.T) {
	got := triaged(t, storedPath("report.json"), storedPath("triage.json"), "--known", storedPath("known.txt"), "--fail-on", "new")
	expectAll(t, "the bugs", bugs(got), []string{"2 " + ordersID + " " + ordersText, "1 " + hookID + " " + hookText})
	expectAll(t, "the stack in a core's bundle", places(backtrace(t, storedPath("cache.zip")).Threads[0]), places(backtrace(t, fixture.Path("m68k", "cache.core")).Threads[0]))
	for _, task := range whatRan(t, "spaces-asid").Threads {
		expectFrames(t, backtrace(t, storedPath("zos.zip"), "--thread", string(task.TID)).Threads[0].Frames, task.Frames)
	}
}
