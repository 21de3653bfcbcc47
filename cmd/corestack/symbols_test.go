package main

import (
	"debug/elf"
	"encoding/json"
	"slices"
	"testing"

	"corestack/internal/ebcdic"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func symbols(t *testing.T, args ...string) map[report.Address]report.Symbol {
	t.Helper()
	got := corestack(append([]string{"symbols", "--json"}, args...)...)
	var list report.Symbols
	if err := json.Unmarshal([]byte(got.stdout), &list); err != nil || got.status != exitReport {
		t.Fatalf("exit %d: %v: %s", got.status, err, got.stderr)
	}
	byEntry := map[report.Address]report.Symbol{}
	for _, symbol := range list.Symbols {
		byEntry[symbol.Entry] = symbol
	}
	return byEntry
}

func TestSymbolsOfAZOSDump(t *testing.T) {
	for _, name := range []string{"cxx", "false-markers", "cobol", "os31", "codepage"} {
		want := whatRan(t, name)
		got, names := symbols(t, append(want.Args, zosPath(name))...), slices.Concat(want.Decoys, []string{"@@ALCAXP"})
		for _, frame := range want.crashedFrames() {
			expect(t, name+": a routine", got[*frame.Entry].Function+" "+got[*frame.Entry].Module, frame.name()+" "+frame.Module)
			names = append(names, frame.name())
		}
		for entry, symbol := range got {
			if !slices.Contains(names, symbol.Function) && name != "os31" { // that one has routines that never ran
				t.Errorf("%s: %q at %v is no routine", name, symbol.Function, entry)
			}
		}
	}
}

func TestSymbolsOfAZOSProgramObject(t *testing.T) {
	const loadedAt = 0xf00 // so that routines cross a page of the file
	frames := whatRan(t, "ppa1-options").crashedFrames()
	start := *frames[0].Entry &^ 0xfff
	file := slices.Concat([]byte(ebcdic.Eyecatcher("IEWPLMH ")), make([]byte, loadedAt-8), fixture.ZOS(t, "ppa1-options").At(uint64(start)))
	got := symbols(t, fixture.Write(t, file, t.TempDir(), "program"))
	for _, frame := range frames[:len(frames)-1] {
		expect(t, "a routine", got[*frame.Entry-start+loadedAt].Function, frame.name())
	}
}

func TestSymbolsOfELF(t *testing.T) {
	path := fixture.Path("s390x", "orders")
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, _ := file.Symbols()
	table = slices.DeleteFunc(table, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 })
	expect(t, "whether the file has functions", len(table) > 3, true)
	for _, got := range []map[report.Address]report.Symbol{symbols(t, path), symbols(t, path+".core")} {
		for _, want := range table {
			expect(t, "a name", got[report.Address(want.Value)].Symbol, want.Name)
			expect(t, "its size", got[report.Address(want.Value)].Size, want.Size)
		}
	}
	expectText(t, corestack("symbols", path).stdout, " price_order\n")
	expectText(t, corestack("symbols", textPath("threads.txt")).stderr, "is not an ELF file, a z/OS program object or a dump")
}
