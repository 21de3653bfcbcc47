package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/tools/fixture"
)

// A victim is a sound input, with the commands that read it.
type victim struct {
	*fixture.Victim
	// commands have an @ where the damaged file goes.
	commands [][]string
}

func newVictim(data []byte, commands ...[]string) victim {
	return victim{Victim: fixture.NewVictim(data), commands: commands}
}

// command returns one of them, for the file at path.
func (v victim) command(choice int, path string) []string {
	args := slices.Clone(v.commands[choice%len(v.commands)])
	for i := range args {
		if rest, ok := strings.CutPrefix(args[i], "@"); ok {
			args[i] = filepath.Clean(path + rest)
		}
	}
	return args
}

// kindsOfVictim covers every kind of file that corestack reads.
var kindsOfVictim = map[string]func(testing.TB) []victim{
	"core": cores, "program": programs, "debug-file": debugFiles, "zos-dump": zosDumps, "text": texts,
	"container": containers, "bundle": bundles, "saved-report": savedReports, "known-list": knownLists,
}

func readingDump(flags ...string) [][]string {
	with := func(args ...string) []string { return append(args, flags...) }
	return [][]string{
		with("bt", "@"), with("bt", "@", "--json", "--full", "--registers", "--explain"), with("bt", "@", "--full", "--registers", "--explain"),
		with("bt", "@", "--format", "celqtbck"), with("triage", "@", "--format", "html"), with("bundle", "@", "-o", "@.zip"), with("info", "@"), with("symbols", "@"),
		with("print", "@", "*order", "customer->id", "stacks", "*queue"),
		with("disassemble", "@"), with("triage", "@", "--format", "sarif"), with("symbolize", "@", "./orders(main+0x4) [0x1004]"),
	}
}

func matching(t testing.TB, pattern string) []string {
	t.Helper()
	found, err := filepath.Glob(fixture.Path(pattern))
	if err != nil || len(found) == 0 {
		t.Fatalf("%s matches nothing: %v", pattern, err)
	}
	return found
}

func cores(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "*/*.core") {
		victims = append(victims, newVictim(fixture.Read(t, path), readingDump("-s", filepath.Dir(path))...))
	}
	for _, dir := range []string{"sparc", "sparc64", "i386", "x86-64"} {
		c := solarisCore(t, dir)
		old, current := solarisNotes(c, dir, nil)
		c.Notes = [][]byte{old, current}
		victims = append(victims, newVictim(c.Bytes(t), readingDump()...))
	}
	return victims
}

func readingProgram(t testing.TB, core string, flags ...string) [][]string {
	pc := "0x1000"
	if frames := backtrace(t, core).Threads[0].Frames; len(frames) > 0 && frames[0].ModuleAddress != nil {
		pc = frames[0].ModuleAddress.String()
	}
	bt := append([]string{"bt", core}, flags...)
	return [][]string{
		bt, append(slices.Clip(bt), "--full", "--explain"), append(slices.Clip(bt), "--full", "--json"), {"dwarf", "@", pc}, {"symbols", "@"},
		append([]string{"print", core, "*order", "*(struct order *)order", "stacks[1]", "(long)stacks"}, flags...),
		{"disassemble", "@", pc}, {"symbolize", "@", "0x1004 in main+0x4 from " + filepath.Base(strings.TrimSuffix(core, ".core"))},
	}
}

func programs(t testing.TB) (victims []victim) {
	for _, core := range matching(t, "*/*.core") {
		stem := strings.TrimSuffix(core, ".core")
		stripped, _ := filepath.Glob(stem + ".stripped") // most have none
		for _, path := range append(stripped, stem) {
			victims = append(victims, newVictim(fixture.Read(t, path), readingProgram(t, core, "-e", "@", "--allow-mismatch")...))
		}
	}
	return victims
}

func debugFiles(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "*/*.debug") {
		core := copyOf(t, filepath.Base(filepath.Dir(path)), "cache.core", t.TempDir(), "core")
		exe := copyOf(t, filepath.Base(filepath.Dir(path)), "cache", filepath.Dir(core), "cache")
		victims = append(victims, newVictim(fixture.Read(t, path), readingProgram(t, core, "-e", exe, "-s", "@/..")...))
	}
	return victims
}

func zosDumps(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "zos/*.gz") {
		name := strings.TrimSuffix(filepath.Base(path), ".gz")
		victims = append(victims, newVictim(fixture.ZOS(t, name).Bytes(), readingDump()...))
	}
	return victims
}

func texts(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "../ceedump/*.txt") {
		victims = append(victims, newVictim(fixture.Read(t, path), readingDump()...))
	}
	forms := asPeopleSaveIt(t, string(fixture.Read(t, textPath("threads.txt"))))
	for _, form := range []string{"wrapped at 72", "in a job log", "UTF-16", "EBCDIC with RDWs", "EBCDIC, fixed records"} {
		victims = append(victims, newVictim([]byte(forms[form]), readingDump()...))
	}
	return victims
}

func containers(t testing.TB) (victims []victim) {
	core, dump := fixture.Read(t, fixture.Path("m68k", "orders.core")), fixture.ZOS(t, "le31")
	add := func(data []byte) {
		victims = append(victims, newVictim(data, readingDump("-s", fixture.Path("m68k"))...))
	}
	for _, method := range []string{"gzip", "zstd", "xz", "lz4"} {
		add(compress(t, method, core))
	}
	add([]byte(apportReport(fixture.Gzip(t, core))))
	layout := fixture.Layout{Length: fixture.RecordSize}
	for _, version := range []byte{fixture.Pack, fixture.Spack} {
		add(fixture.Terse(version, layout, dump.Records))
	}
	add(fixture.XMIT(t, layout, dump.Records))
	add(inBlocks(dump.Records))
	return victims
}

func storedPath(name string) string { return fixture.Path("..", "stored", "v1", name) }

func bundles(t testing.TB) (victims []victim) {
	for _, name := range []string{"cache.zip", "zos.zip"} {
		victims = append(victims, newVictim(fixture.Read(t, storedPath(name)), readingDump()...))
	}
	return victims
}

var readingSaved = [][]string{
	{"triage", "@"}, {"triage", "@", "--json"}, {"triage", "@", "--format", "markdown"}, {"triage", "@", "--format", "junit"}, {"triage", "@", "--format", "html"},
}

func savedReports(t testing.TB) (victims []victim) {
	for _, name := range []string{"report.json", "triage.json"} {
		victims = append(victims, newVictim(fixture.Read(t, storedPath(name)), readingSaved...))
	}
	return victims
}

func knownLists(t testing.TB) []victim {
	marking := []string{"triage", storedPath("report.json"), "--known", "@"}
	return []victim{newVictim(fixture.Read(t, storedPath("known.txt")), marking, append(slices.Clip(marking), "--write-known"))}
}
