package main

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// The program in the dump "o2" is one load module, of one compile unit, in one page.
const (
	o2Module = "TAXB356"
	o2Start  = 0x27ece000
	o2Size   = 1712
)

// withLineTable marks the unit of "o2" as having a table, and returns one. The routine that failed has line 40, and its callers 41 and so on.
func withLineTable(t testing.TB) (*fixture.ZOSDump, []byte) {
	const markerSize, markerPPA1, ppa1PPA2, ppa2Timestamp, ppa2Flags, idSize = 16, 8, 4, 0x0c, 0x15, 16
	dump := fixture.ZOS(t, "o2")
	follow := func(block, field uint64) uint64 { return block + uint64(int32(dump.Word(block+field))) }
	frames := whatRan(t, "o2").crashedFrames()
	ppa2 := follow(follow(uint64(*frames[0].Entry)-markerSize, markerPPA1), ppa1PPA2)
	dump.At(ppa2 + ppa2Flags)[0] |= 0x40

	table := fixture.LineTable{
		ID: dump.At(follow(ppa2, ppa2Timestamp) - idSize)[:idSize], PPA2Offset: uint32(ppa2 - o2Start), Directory: "/u/tax", Files: []string{"tariff.c"},
	}
	for i, frame := range frames {
		if frame.Module == o2Module {
			// The instruction after each has another line.
			at := uint64(*frame.Entry) + uint64(*frame.Offset) - o2Start
			table.Rows = append(table.Rows, fixture.LineRow{Offset: at, File: 1, Line: byte(40 + i)}, fixture.LineRow{Offset: at + 2, File: 1, Line: 1})
		}
	}
	slices.SortFunc(table.Rows, func(a, b fixture.LineRow) int { return int(a.Offset) - int(b.Offset) })
	return dump, table.Bytes()
}

func expectTariffLines(t *testing.T, r *report.Report) {
	t.Helper()
	expectAll(t, "the lines", project(r.Threads[0], func(f *report.Frame) string { return f.File + ":" + f.Statement }),
		[]string{"tariff.c:40", "tariff.c:41", "tariff.c:42", "tariff.c:43", "tariff.c:44", ":"})
	expect(t, "the signature", r.Signature.ID, backtrace(t, zosPath("o2")).Signature.ID)
}

func directoryWith(t *testing.T, name string, data []byte) string {
	dir := t.TempDir()
	fixture.Write(t, data, dir, name)
	return dir
}

func TestLinesFromATableInTheDump(t *testing.T) {
	dump, table := withLineTable(t)
	copy(dump.At(o2Start+o2Size), table)
	path := dump.Save()
	expectTariffLines(t, backtrace(t, path))
	expectTariffLines(t, backtrace(t, bundled(t, path)))

	sources := directoryWith(t, "tariff.c", append(bytes.Repeat([]byte("\n"), 39), "return *bucket;\n"...))
	expectStatement(t, backtrace(t, path, "--source-map", "/u/tax="+sources), 40, "return *bucket;")
}

func TestLinesFromAProgramObject(t *testing.T) {
	dump, table := withLineTable(t)
	code := dump.At(o2Start)[:o2Size]
	object := fixture.ProgramObject(o2Module, slices.Concat(code, table))
	dir := directoryWith(t, "renamed", object)
	expectTariffLines(t, backtrace(t, dump.Save(), "--search", dir))

	failed := whatRan(t, "o2").crashedFrames()[0]
	fileOffset := *failed.Entry + report.Address(*failed.Offset) - o2Start + fixture.ProgramObjectText
	expectText(t, corestack("symbolize", dir+"/renamed", fileOffset.String()).stdout, failed.name()+" at /u/tax/tariff.c:40")

	// A text has only the routine, the offset and the date.
	for compiled, line := range map[string]int{"20250615": 40, "20250614": 0} {
		text := fmt.Sprintf(`  Traceback:
    DSA   Entry       E  Offset  Statement   Load Mod             Program Unit                   Service  Status
    1     %s
                      +%08X              TAXB356                                                      Exception

    DSA   DSA Addr          E  Addr             PU Addr           PU Offset   Comp Date Compile Attributes
    1     00000050082ED9C0  0000000027ECE070    0000000000000000  ********    %s  C/C++     POSIX  XPLINK  EBCDIC  HFP
`, failed.name(), int(*failed.Offset), compiled)
		r := backtrace(t, saved(t, "CEE3DMP V2 R4.0: Condition processing resulted in the unhandled condition.\n\n"+text), "--search", dir)
		expect(t, "the line of a unit compiled on "+compiled, r.Threads[0].Frames[0].Line, line)
	}

	otherBuild := bytes.Replace(table, []byte(".ppa2_b_"), []byte(".ppa2_b_FF"), 1)[:len(table)]
	dir = directoryWith(t, o2Module, fixture.ProgramObject(o2Module, slices.Concat(code, otherBuild)))
	expect(t, "a line from another build", backtrace(t, dump.Save(), "--search", dir).Threads[0].Frames[0].Line, 0)
}

func TestAProgramObjectNamesCodeThatWasNotDumped(t *testing.T) {
	dump := fixture.ZOS(t, "o2")
	code := slices.Clone(dump.At(o2Start)[:o2Size])
	dump.Drop(o2Start)
	path := dump.Save()

	r := backtrace(t, path, "--search", directoryWith(t, "a.out", fixture.ProgramObject(o2Module, code)))
	expectFrames(t, r.Threads[0].Frames, whatRan(t, "o2").crashedFrames())
	expect(t, "whether it is unproved", r.Threads[0].Frames[0].Unproved, true)
	expect(t, "the quality", r.Signature.Quality, report.Weak)
	expectText(t, warning(r, report.UnverifiedModule), "by name and size alone")

	r = backtrace(t, path, "--search", directoryWith(t, "a.out", fixture.ProgramObject(o2Module, append(code, 0x07, 0x07))))
	expect(t, "a name from a longer build", r.Threads[0].Frames[0].Function, "")
	expectText(t, warning(r, report.MismatchedModule), "differs")
}
