package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func textPath(name string) string { return fixture.Path("..", "ceedump", name) }

func textFile(t *testing.T, text string) string {
	return fixture.Write(t, []byte(text), t.TempDir(), "dump.txt")
}

func rows(thread report.Thread) []string {
	return project(thread, func(f *report.Frame) string {
		return fmt.Sprintf("%s|%v|%s|%s|%s|%s", f.Function, f.Offset, f.Statement, f.Module, f.CompileUnit, f.Service)
	})
}

func TestCEEDUMP(t *testing.T) {
	r := backtrace(t, textPath("threads.txt"))
	expect(t, "the dump", fmt.Sprintln(r.Status, r.Dump.Arch, r.Dump.Job, r.Dump.ASID, r.Dump.Release, len(r.Threads), len(r.Warnings)), "complete s390 PAYRUN 0x4b 2.5 2 0\n")
	expect(t, "the crash", fmt.Sprintln(r.Crash.Code, r.Crash.Reason, r.Crash.Condition, r.Crash.Thread, *r.Crash.Original.Frame), "S0C4 0x4 CEE3204S 21A4E50000000001 1\n")
	expectAll(t, "the crashed thread", rows(r.Threads[0]), []string{
		"CEEHDSP|0x4a4c||CEEPLPKA|CEEHDSP|UI81234",
		"Ledger::rate|0x5c|214|RATELIB|/u/pay/src/ledger.C|PH54321",
		"post[batch]|0x1a0|97|RATELIB|post.c|",
		"@@FECBRATE|-0xf20||RATELIB||",
		"CEEOPCMM|0xf3a||CEEBINIT|CEEOPCMM|HLE77D0",
	})
	f := r.Threads[0].Frames[1]
	expect(t, "the fault's frame", fmt.Sprintln(f.Method, f.PC, f.Entry, f.CallInstruction, f.DSA, f.DSAFormat, f.CIB, f.CompileUnitAddress, f.Compiled, f.Language, f.Symbol),
		"report 0x21a014b8 0x21a01458 0x21a014b4 0x22d1f680 down 0x22c11b28 0x21a01000 2026-03-01 C/C++ Ledger::rate(const Tariff&, long)\n")
	other := r.Threads[1]
	expect(t, "the other thread", fmt.Sprintln(other.ID, other.Crashed, other.Stop, functions(other), *other.Frames[1].MainProgram), "21A4D80000000000 false outermost [CEEOPCW PAYMAIN] true\n")
	expect(t, "a module's path", r.Modules[1].Path, "/u/pay/lib/RATELIB")
	expectText(t, corestack("bt", textPath("threads.txt")).stdout, "Protection exception in Ledger::rate at /u/pay/src/ledger.C statement 214", "@@FECBRATE-0xf20")
}

// eachLine rewrites every line of a text.
func eachLine(text string, rewrite func(number int, line string) string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = rewrite(i, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

// wrapped breaks lines at blanks, as mail does.
func wrapped(text string, width int) string {
	return eachLine(text, func(_ int, line string) string {
		var pieces []string
		for len(line) > width {
			at := strings.LastIndex(line[:width+1], " ")
			pieces, line = append(pieces, line[:at]), strings.TrimLeft(line[at:], " ")
		}
		return strings.Join(append(pieces, line), "\n")
	})
}

func prefixed(text string, prefix func(int) string) string {
	return eachLine(text, func(i int, line string) string { return prefix(i) + line })
}

func asPeopleSaveIt(t testing.TB, text string) map[string]string {
	inEBCDIC, _ := charmap.CodePage1047.NewEncoder().String(text)
	inUTF16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	variable := bytes.Split([]byte(strings.TrimSuffix(inEBCDIC, "\x25")), []byte{0x25})
	var fixed [][]byte
	var described []byte
	for _, record := range variable {
		fixed = append(fixed, append(bytes.Clone(record), bytes.Repeat([]byte{0x40}, 133-len(record))...))
		described = append(described, fixture.Described(record)...)
	}
	return map[string]string{
		"CRLF":                strings.ReplaceAll(text, "\n", "\r\n"),
		"doubled lines":       strings.ReplaceAll(text, "\n", "\n\n"),
		"UTF-8 with BOM":      "\ufeff" + text,
		"UTF-16":              inUTF16,
		"from a web page":     strings.ReplaceAll(text, "  ", "\u00a0 "),
		"form feeds":          eachLine(text, func(_ int, line string) string { return map[byte]string{'1': "\f"}[line[0]] + line[1:] }),
		"trimmed":             eachLine(text, func(_ int, line string) string { return strings.TrimSpace(line[1:]) }),
		"blanks collapsed":    regexp.MustCompile(` +`).ReplaceAllString(text, " "),
		"wrapped at 72":       wrapped(text, 72),
		"wrapped at 78":       wrapped(text, 78),
		"wrapped at 100":      wrapped(text, 100),
		"quoted and wrapped":  "It failed again:\n\n" + prefixed(wrapped(text, 70), func(int) string { return "> > " }) + "\nAny idea?\n",
		"numbered":            prefixed(text, func(i int) string { return fmt.Sprintf("%d:", i+1) }),
		"numbered in columns": prefixed(text, func(i int) string { return fmt.Sprintf("%6d\t", i+1) }),
		"in a CI log":         prefixed(text, func(i int) string { return fmt.Sprintf("2026-03-02T09:14:%02d.%dZ \x1b[31m", i%60, i*37) }),
		"in a job log":        prefixed(text, func(i int) string { return fmt.Sprintf(" 09.14.%02d JOB04711  +", i%60) }),
		"in a server's log": prefixed(text, func(i int) string {
			return fmt.Sprintf("Mar  2 09:14:07 gw app[%d]: %s - ", 990+i, []string{"INFO", "ERROR"}[i%2])
		}),
		"EBCDIC":                 strings.ReplaceAll(inEBCDIC, "\x25", "\x15"),
		"EBCDIC with RDWs":       string(described),
		"EBCDIC, fixed records":  string(bytes.Join(fixed, nil)),
		"tersed, fixed records":  string(fixture.Terse(fixture.Pack, fixture.Layout{Length: 133}, fixed)),
		"XMIT, variable records": string(fixture.XMIT(t, fixture.Layout{Variable: true, Length: 137}, variable)),
		"gzip":                   string(fixture.Gzip(t, []byte(text))),
	}
}

const locationMessage = ` CEE3209S The system detected a fixed-point divide exception (System Completion Code=0C9).
          From compile unit /u/pay/src/rate.c at entry point per_day at statement 31 at compile unit offset +000001A4 at entry
          offset +00000024 at address 21A001A4.
`

func TestZOSTextAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"CEEDUMP": string(fixture.Read(t, textPath("threads.txt"))), "job log": string(fixture.Read(t, textPath("joblog.txt"))), "message": locationMessage,
		"job's output": string(fixture.Read(t, textPath("job-output.txt"))),
	} {
		want := corestack("bt", "--json", "--registers", textFile(t, text))
		expect(t, name+": the exit status", want.status, exitReport)
		for form, saved := range asPeopleSaveIt(t, text) {
			expect(t, name+", "+form, corestack("bt", "--json", "--registers", textFile(t, saved)), want)
		}
	}
}

func TestLocationMessage(t *testing.T) {
	r := backtrace(t, textFile(t, locationMessage))
	f := r.Threads[0].Frames[0]
	expectAll(t, "the frames", rows(r.Threads[0]), []string{"per_day|0x24|31||/u/pay/src/rate.c|"})
	expect(t, "the rest", fmt.Sprintln(r.Crash.Code, r.Crash.Condition, r.Threads[0].ID, r.Threads[0].Stop, r.Status, f.Entry, f.CompileUnitAddress),
		"S0C9 CEE3209S 1 end-of-text partial 0x21a00180 0x21a00000\n")

	r = backtrace(t, textFile(t, locationMessage+"...\n    2     per_day     +00000024  31          RATELIB              rate.c                                  Exception\n"))
	expectAll(t, "with a row of the table", rows(r.Threads[0]), []string{"per_day|0x24|31|RATELIB|rate.c|"})
	expect(t, "its condition", r.Crash.Condition, "CEE3209S")
}

func TestSymptomDump(t *testing.T) {
	log := string(fixture.Read(t, textPath("joblog.txt")))
	r := backtrace(t, textPath("joblog.txt"))
	f := r.Threads[0].Frames[0]
	expect(t, "the report", fmt.Sprintln(r.Crash.Code, r.Crash.Reason, r.Dump.ASID, f.PC, f.CallInstruction, f.Module, f.ModuleAddress), "S0C7 0x7 0x4c 0x21900c3a 0x21900c34 PAYCALC 0xc3a\n")

	wide := backtrace(t, textFile(t, strings.Replace(log, "078D2000   A1900C3A ", "07852001 80000000 00000050 21900C3A\n    412               ", 1)))
	expect(t, "a 16-byte PSW", fmt.Sprintln(wide.Dump.Arch, wide.Threads[0].Frames[0].CallInstruction), "s390x 0x5021900c34\n")

	underLE := strings.NewReplacer("SYSTEM COMPLETION CODE=0C7", "USER COMPLETION CODE=4039", "ABEND=S0C7", "ABEND=S0C9").Replace(log)
	r = backtrace(t, textFile(t, underLE+locationMessage))
	expect(t, "with LE's message", fmt.Sprintln(r.Crash.Code, r.Crash.Original.Code, len(r.Threads), r.Threads[0].Frames[0].Function), "U4039 S0C9 1 per_day\n")
}

func TestSeveralReportsInOneText(t *testing.T) {
	dump := string(fixture.Read(t, textPath("threads.txt")))
	r := backtrace(t, textFile(t, dump+strings.ReplaceAll(dump, "CEE3204S", "CEE3201S")))
	var got []string
	for _, thread := range r.Threads {
		got = append(got, fmt.Sprint(thread.Report, " ", thread.Condition))
	}
	expectAll(t, "the threads", got, []string{"1 CEE3204S", "1 ", "2 ", "2 CEE3201S"})
	expectText(t, warning(r, report.SeveralReports), "holds 2 reports")
}

const oldSingleTable = `  Traceback:
    DSA Addr  Program Unit  PU Addr   PU Offset  Entry         E Addr    E  Offset   Statement  Load Mod  Service  Status
    00023018  CEEHDSP       04C4A3A8  +000030D0  CEEHDSP       04C4A3A8  +000030D0              CEEPLPKA  UQ12345  Call
    000211E0                0D100000  +000004B4  per_day       0D100458  +0000005C         214  RATES              Exception
    00021018  CEEBBEXT      0000A000  +0000013C  CEEBBEXT      0000A000  +0000013C              CEEBINIT           Call
`

func TestOldSingleTable(t *testing.T) {
	r := backtrace(t, textFile(t, oldSingleTable))
	expectAll(t, "the frames", rows(r.Threads[0]), []string{"CEEHDSP|0x30d0||CEEPLPKA|CEEHDSP|UQ12345", "per_day|0x5c|214|RATES||", "CEEBBEXT|0x13c||CEEBINIT|CEEBBEXT|"})
	expect(t, "the fault's DSA", *r.Threads[0].Frames[*r.Crash.Original.Frame].DSA, 0x211e0)
}

func TestZOSTextThatHasLostSomething(t *testing.T) {
	dump := string(fixture.Read(t, textPath("threads.txt")))
	r := backtrace(t, textFile(t, regexp.MustCompile(` +`).ReplaceAllString(strings.Replace(dump, "post.c", "", 1), " ")))
	expect(t, "a row with one name for two columns", rows(r.Threads[0])[2], "post[batch]|0x1a0|97|||")
	expectText(t, warning(r, report.AmbiguousText), "DSA 3")

	r = backtrace(t, textFile(t, eachLine(dump, func(_ int, line string) string { return line[:min(len(line), 80)] })))
	expect(t, "lines cut at 80", fmt.Sprintln(len(r.Threads[0].Frames), *r.Crash.Original.Frame), "5 1\n")
	expectText(t, warning(r, report.AmbiguousText), "cut short")

	r = backtrace(t, textFile(t, regexp.MustCompile(`(?m)^.*post\[.*$`).ReplaceAllString(dump, "[snip]")))
	expect(t, "a row left out", fmt.Sprintln(r.Threads[0].Frames[2].MayFollowGap, r.Status), "true partial\n")

	r = backtrace(t, textFile(t, strings.Replace(dump, "+000001A0", "+0000", 1)))
	expectAll(t, "a row that is garbled", functions(r.Threads[0]), []string{"CEEHDSP", "Ledger::rate", "@@FECBRATE", "CEEOPCMM"})

	start, _, _ := strings.Cut(dump, "     4     @@")
	r = backtrace(t, textFile(t, start))
	expect(t, "a table that ends early", fmt.Sprintln(len(r.Threads[0].Frames), r.Threads[0].Stop), "3 end-of-text\n")

	headings, _, _ := strings.Cut(dump, "     1     CEEOPCW")
	expectText(t, corestack("bt", textFile(t, headings)).stderr, "has z/OS messages, but no whole traceback row")
}

func TestATextWithNoFailure(t *testing.T) {
	result := corestack("bt", textFile(t, "IEF142I PAYRUN POST - STEP WAS EXECUTED - COND CODE 0000\nEDC5129I No such file or directory.\n"))
	expect(t, "the exit status", result.status, 2)
	expectText(t, result.stderr, "shows no failure")
}

func TestAJobsWholeOutput(t *testing.T) {
	path := textPath("job-output.txt")
	r := backtrace(t, "--registers", path)
	expect(t, "the dump", fmt.Sprintln(r.Dump.Job, r.Dump.JobID, r.Dump.Step, r.Dump.Time, len(r.Threads), len(r.Warnings)), "PAYRUN JOB04713 POST 2026-03-02T09:31:05 1 0\n")
	expect(t, "the crash", fmt.Sprintln(r.Crash.Code, r.Crash.Original.Code, r.Crash.Instruction.Bytes, r.Crash.Operands[1].Bytes), "U4039 S0C7 fa3390089010 40404040\n")
	expectText(t, corestack("bt", "--registers", path).stdout, "see also IGZ0201W", "step POST", "errno 129, errnojr 05620062", "r9  0x21902000")
	expectText(t, corestack("read", path, "21902000", "8").stdout, "d7c1e860 d9c1e3c5", "|PAY-RATE|")
	expectText(t, corestack("read", path, "a1902000", "8").stdout, "|PAY-RATE|")
	expectText(t, corestack("read", path, "21903000").stderr, "is not among the storage")

	bundle := filepath.Join(t.TempDir(), "crash.zip")
	expect(t, "bundling", corestack("bundle", path, "-o", bundle).status, exitReport)
	expect(t, "the bundle's report", corestack("bt", "--json", bundle), corestack("bt", "--json", path))
	expectText(t, corestack("read", bundle, "21902000", "8").stderr, "is not among the storage")
}

func TestEachFailureOfARegionTripsTheGate(t *testing.T) {
	path := textPath("region-log.txt")
	r := backtrace(t, path)
	var others []string
	for _, other := range r.OtherFailures {
		others = append(others, other.Crash.Code+" "+other.Transaction)
	}
	expect(t, "the first", fmt.Sprintln(r.Crash.Code, r.Dump.Step), "U0042 LOAD\n")
	expectAll(t, "the others", others, []string{"S0C7 PAY1", "AEI0 PAY2", "S0C9 ", "S0C1 ", "SFF0 "})
	expectText(t, corestack("bt", path).stdout, "from PAYMENU+0xa12")

	known := filepath.Join(t.TempDir(), "known.txt")
	corestack("triage", path, "--known", known, "--write-known")
	expect(t, "the gate, since no signature is strong", corestack("triage", path, "--known", known, "--fail-on", "new").status, 3)
}

func TestEBCDICTextInAnotherCodePage(t *testing.T) {
	text, _ := charmap.CodePage037.NewEncoder().Bytes(fixture.Read(t, textPath("threads.txt")))
	expect(t, "a name", backtrace(t, "--codepage", "037", textFile(t, string(text))).Threads[0].Frames[2].Function, "post[batch]")
}
