package main

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func zosDumps(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "zos/*.gz") {
		name := strings.TrimSuffix(filepath.Base(path), ".gz")
		victims = append(victims, newVictim(fixture.ZOS(t, name).Bytes(), readingDump()...))
	}
	return victims
}

func texts(t testing.TB) (victims []victim) {
	text := fixture.Read(t, textPath("threads.txt"))
	victims = append(victims, newVictim(text, readingDump()...))
	forms := asPeopleSaveIt(t, string(text))
	for _, form := range []string{"wrapped at 72", "in a job log", "UTF-16", "EBCDIC with RDWs", "EBCDIC, fixed records"} {
		victims = append(victims, newVictim([]byte(forms[form]), readingDump()...))
	}
	return victims
}

func jobOutputs(t testing.TB) (victims []victim) {
	job, listing := listingText(t, "payroll-job.txt"), listingText(t, "payroll.lst")
	outputs := [][]byte{[]byte(job), []byte(listing + job), fixture.Read(t, symptomAt(t, "PAYROLL", 0x2b8, divisionCode))}
	for _, name := range []string{"job-output.txt", "joblog.txt", "region-log.txt"} {
		outputs = append(outputs, fixture.Read(t, textPath(name)))
	}
	with := func(args ...string) []string { return append(args, "@", "--search", listingPath("")) }
	for _, data := range outputs {
		victims = append(victims, newVictim(data,
			with("bt"), with("bt", "--json", "--registers", "--explain"), with("bt", "--format", "celqtbck"), with("info"), with("disassemble"),
			with("triage"), with("triage", "--json"), with("triage", "--format", "sarif"), with("bundle", "-o", "@.zip")))
	}
	return victims
}

func listings(t testing.TB) []victim {
	reading := func(dump string, flags ...string) [][]string {
		with := func(args ...string) []string { return slices.Concat(args, []string{dump}, flags) }
		return [][]string{
			with("bt", "--listing", "@"), with("bt", "--search", "@/..", "--json", "--explain"),
			with("triage", "--listing", "@", "--format", "html"), with("disassemble", "--listing", "@"),
		}
	}
	payroll, taxrate := listingText(t, "payroll.lst"), listingText(t, "taxrate.lst")
	dump := zosPath("le31-u4039")
	return []victim{
		newVictim([]byte(payroll), reading(listingPath("payroll-job.txt"))...),
		newVictim([]byte(taxrate), reading(symptomAt(t, "TAXRATE", 8, divisionCode))...),
		// Only the binder's map leads from this module to the assembler's listing.
		newVictim([]byte(payroll), reading(symptomAt(t, "PAYROLL", 0x2b8, divisionCode), "--listing", listingPath("taxrate.lst"))...),
		newVictim([]byte(listingOfDump(t, timeOfCompiling(t))), append(reading(dump), []string{"symbolize", dump, "2135716e", "--listing", "@"})...),
	}
}

// lineTables damages a table in a dump, one in a program object, and the whole of such an object.
func lineTables(t testing.TB) []victim {
	dump, table := withLineTable(t)
	path := dump.Save()
	object := fixture.ProgramObject(o2Module, slices.Concat(dump.At(o2Start)[:o2Size], table))
	copy(dump.At(o2Start+o2Size), table)
	atTable := func(data []byte) *fixture.Victim {
		return fixture.NewVictimAt(data, fixture.Span{Offset: bytes.Index(data, table), Size: len(table)})
	}

	failed := whatRan(t, "o2").crashedFrames()[0]
	addr := *failed.Entry + report.Address(*failed.Offset)
	fileOffset := addr - o2Start + fixture.ProgramObjectText
	readingObject := [][]string{
		{"bt", path, "--search", "@/.."}, {"bt", path, "--search", "@/..", "--json", "--explain"}, {"disassemble", path, "--search", "@/.."},
		{"symbolize", "@", fileOffset.String()},
	}
	return []victim{
		{Victim: atTable(dump.Bytes()), commands: [][]string{{"bt", "@"}, {"bt", "@", "--json"}, {"disassemble", "@"}, {"symbolize", "@", addr.String()}}},
		{Victim: atTable(object), commands: readingObject},
		newVictim(object, append(slices.Clip(readingObject), []string{"symbols", "@"})...),
	}
}
