package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func listingPath(name string) string { return fixture.Path("..", "listing", name) }

func listingText(t testing.TB, name string) string { return string(fixture.Read(t, listingPath(name))) }

func saved(t testing.TB, text string) string {
	return fixture.Write(t, []byte(text), t.TempDir(), "text")
}

func blamedIn(r *report.Report) *report.Frame { return r.Threads[0].Frames[*r.Crash.Frame] }

// expectStatement takes an empty text for a report that must have no statement.
func expectStatement(t *testing.T, r *report.Report, number int, text string) {
	t.Helper()
	expect(t, "the line", blamedIn(r).Line, number)
	var got string
	if source := r.Crash.Source; source != nil {
		got = strings.Join(strings.Fields(source.Lines[blamedIn(r).Line-source.FirstLine]), " ")
	}
	expect(t, "the statement", got, text)
}

const badAddition = "ADD CARD-BONUS TO PAY"

func TestAListingIsFoundWhereverItIs(t *testing.T) {
	job := listingPath("payroll-job.txt")
	without := backtrace(t, job)
	for name, args := range map[string][]string{
		"named":          {job, "--listing", listingPath("payroll.lst")},
		"under --search": {job, "--search", listingPath("")},
		"in the output":  {saved(t, listingText(t, "payroll.lst")+listingText(t, "payroll-job.txt"))},
	} {
		t.Run(name, func(t *testing.T) {
			r := backtrace(t, args...)
			expectStatement(t, r, 26, badAddition)
			expect(t, "the warnings", len(r.Warnings), 0)
			expect(t, "the id", r.Signature.ID, without.Signature.ID)
			expect(t, "the place", r.Signature.Place, report.Place{Offset: "0x62"})
		})
	}
	expectText(t, corestack("bt", job, "--listing", listingPath("payroll.lst")).stdout, "PAYROLL+0x62 at PAYROLL statement 26", "> 26 |      "+badAddition)
	expectText(t, corestack("triage", job, "--listing", listingPath("payroll.lst")).stdout, badAddition)
	expectStatement(t, backtrace(t, job, "--no-lines", "--listing", listingPath("payroll.lst")), 0, "")
}

func TestAListingAsItIsSaved(t *testing.T) {
	clean := listingText(t, "payroll.lst")
	eachLine := func(change func(line string) string) (text string) {
		for line := range strings.SplitSeq(clean, "\n") {
			text += change(fmt.Sprintf("%-133s", line))
		}
		return text
	}
	inEBCDIC := func(text string) string { return must(charmap.CodePage1047.NewEncoder().String(text)) }
	for name, text := range map[string]string{
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"form feeds":          eachLine(func(line string) string { return map[bool]string{true: "\f", false: "\n"}[line[0] == '1'] + line[1:] }),
		"UTF-16":              must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"EBCDIC":              inEBCDIC(strings.ReplaceAll(clean, "\n", "\u0085")),
		"fixed records":       eachLine(inEBCDIC),
		"records with an RDW": eachLine(func(line string) string { return string(binary.BigEndian.AppendUint32(nil, 137<<16)) + inEBCDIC(line) }),
	} {
		t.Run(name, func(t *testing.T) {
			r := backtrace(t, listingPath("payroll-job.txt"), "--listing", saved(t, text))
			expectStatement(t, r, 26, badAddition)
			expect(t, "the warnings", len(r.Warnings), 0)
		})
	}
}

func TestAListingOfAnotherBuildIsNotUsed(t *testing.T) {
	for _, test := range []struct{ old, now, why string }{
		{old: "PAYROLL", now: "BILLING", why: "it is of BILLING"},
		{old: "03/02/2026", now: "03/01/2026", why: "compiled on 2026-03-01, and the code that ran on 2026-03-02"},
		{old: "000062  FA43", now: "000060  FA43", why: "not used"},
		{old: "000062  FA43 9000 8016", now: "000062  FA43 9000 8020", why: "its code at offset 0x62 is not that in the dump"},
	} {
		other := saved(t, strings.ReplaceAll(listingText(t, "payroll.lst"), test.old, test.now))
		r := backtrace(t, listingPath("payroll-job.txt"), "--listing", other)
		expectStatement(t, r, 0, "")
		expectText(t, warning(r, report.UnusedListing), test.why)
	}
}

// conditionAt is a message that dates nothing. details come before its offsets.
func conditionAt(t *testing.T, details string, offset int) string {
	return saved(t, fmt.Sprintf("CEE3207S The system detected a data exception (System Completion Code=0C7).\n"+
		"         From compile unit PAYROLL at entry point PAYROLL %s at compile unit offset +%08X at entry offset +%08[2]X at address 21F00062.\n", details, offset))
}

func TestAListingThatOnlyHasTheName(t *testing.T) {
	r := backtrace(t, conditionAt(t, "", 0x62), "--listing", listingPath("payroll.lst"))
	expectStatement(t, r, 26, badAddition)
	expect(t, "whether it is unproved", blamedIn(r).Unproved, true)
	expect(t, "the quality", r.Signature.Quality, backtrace(t, conditionAt(t, "", 0x62)).Signature.Quality)
	expectText(t, warning(r, report.UnverifiedListing), "by name alone")

	dir := t.TempDir()
	fixture.Write(t, []byte(listingText(t, "payroll.lst")), dir, "old.lst")
	fixture.Write(t, []byte(strings.ReplaceAll(listingText(t, "payroll.lst"), "CARD-BONUS TO", "CARD-EXTRA TO")), dir, "new.lst")
	r = backtrace(t, conditionAt(t, "", 0x62), "--search", dir)
	expectStatement(t, r, 0, "")
	expectText(t, warning(r, report.UnusedListing), "disagree")
}

func TestAListingWithNoOffsets(t *testing.T) {
	source, _, _ := strings.Cut(listingText(t, "payroll.lst"), "  000002:")
	path := saved(t, source)
	expectStatement(t, backtrace(t, conditionAt(t, "at statement 27", 0x68), "--listing", path), 27, "ADD PAY TO TOTAL-PAY")
	expectText(t, warning(backtrace(t, conditionAt(t, "at statement 3", 0x68), "--listing", path), report.UnusedListing), "line 3 is no statement")
	expectText(t, warning(backtrace(t, conditionAt(t, "", 0x68), "--listing", path), report.UnusedListing), "compile with LIST or OFFSET")
}

// symptomAt is a symptom dump whose PSW follows an instruction of six bytes. data are the twelve bytes from that on, if any.
func symptomAt(t testing.TB, module string, offset int, data string) string {
	const loadedAt = 0x7000
	text := fmt.Sprintf("IEA995I SYMPTOM DUMP OUTPUT\nSYSTEM COMPLETION CODE=0CB  REASON CODE=0000000B\n"+
		" PSW AT TIME OF ERROR  078D0000   %08X  ILC 6  INTC 0B\n   ACTIVE LOAD MODULE  ADDRESS=%08X  OFFSET=%08X\n   NAME=%s\n", loadedAt+offset+6, loadedAt, offset+6, module)
	if data != "" {
		text += fmt.Sprintf("   DATA AT PSW  %08X - %s\n", loadedAt+offset, data)
	}
	return saved(t, text+" END OF SYMPTOM DUMP\n")
}

// divisionCode is the code from the division in taxrate.lst on.
const divisionCode = "FD732000  F0400A23  41100064"

func TestFromALoadModuleToAnAssemblerStatement(t *testing.T) {
	const division = "DP 0(8,2),DIVISOR Divide by the number of pay periods"
	// The map puts TAXRATE at 2B0, and the division is 8 bytes into that.
	r := backtrace(t, symptomAt(t, "PAYROLL", 0x2b8, divisionCode), "--search", listingPath(""))
	expectStatement(t, r, 10, division)
	expect(t, "the section", blamedIn(r).CSECT, "TAXRATE")
	expect(t, "the offset in it", *blamedIn(r).CompileUnitOffset, 8)
	expect(t, "whether it is unproved", blamedIn(r).Unproved, false)
	expect(t, "the warnings", len(r.Warnings), 0)

	// With no map, only the code shows that the section starts the module.
	for data, isUnproved := range map[string]bool{divisionCode: false, "": true} {
		r = backtrace(t, symptomAt(t, "TAXRATE", 8, data), "--listing", listingPath("taxrate.lst"))
		expectStatement(t, r, 10, division)
		expect(t, "whether it is unproved", blamedIn(r).Unproved, isUnproved)
	}
	expectStatement(t, backtrace(t, symptomAt(t, "TAXRATE", 8, "FD732000  F0440A23  41100064"), "--listing", listingPath("taxrate.lst")), 0, "")

	r = backtrace(t, symptomAt(t, "PAYROLL", 0x400, ""), "--listing", listingPath("payroll.lst"))
	expect(t, "a section past the module's end", blamedIn(r).CSECT, "")
	expectText(t, warning(r, report.UnusedListing), "ends before")
}

func TestAnAssemblyWithNoName(t *testing.T) {
	nameless := strings.NewReplacer("TAXRATE   SD", "          PC", "TAXRATE  CSECT", "         CSECT").Replace(listingText(t, "taxrate.lst"))
	path := saved(t, nameless)
	expect(t, "the line", blamedIn(backtrace(t, symptomAt(t, "GO", 8, divisionCode), "--listing", path)).Line, 10)
	expectStatement(t, backtrace(t, symptomAt(t, "GO", 8, ""), "--listing", path), 0, "")
}

func TestAListingsSecretsAreBlanked(t *testing.T) {
	args := []string{"bt", symptomAt(t, "TAXRATE", 0x26, ""), "--listing", listingPath("taxrate.lst")}
	expectText(t, corestack(args...).stdout, "PASSWORD DC    CL24'***'")
	expectText(t, corestack(append(args, "--keep-secrets")...).stdout, "PEACHES")
}

// listingOfDump lists CLOSE-LEDGER and its caller, from the offsets that were noted while they ran. Each has a statement of its own.
func listingOfDump(t testing.TB, compiled string) string {
	dump := fixture.ZOS(t, "le31-u4039")
	text := "1PP 5655-EC6 IBM Enterprise COBOL for z/OS  6.3.0 P230410       PAYIO335  Date " + compiled + "   Page     1\n" +
		"   LineID  PL SL  ----+-*A-1-B--+----2\n   000001                PROGRAM-ID. PAYIO335.\n" +
		"   000002                    ADD FEE TO BALANCE\n   000003                    CALL 'CLOSE-LEDGER'\n"
	var first report.Address
	for _, frame := range whatRan(t, "le31-u4039").crashedFrames() {
		line := map[string]int{"CLOSE-LEDGER": 2, "PAYIO335": 3}[frame.name()]
		if line == 0 {
			continue
		}
		if first == 0 {
			first = *frame.Entry
		}
		at := *frame.Entry + report.Address(*frame.Offset)
		code := fmt.Sprintf("% X", dump.At(uint64(at))[:*frame.PC-at])
		groups := strings.NewReplacer(" ", "").Replace(code)
		for i := len(groups) - 4; i > 0; i -= 4 {
			groups = groups[:i] + " " + groups[i:]
		}
		text += fmt.Sprintf("     %06X   000001   PROC   %s\n     %06X  %s   %06d   OP   0\n", uint64(*frame.Entry-first), frame.name(), uint64(at-first), groups, line)
	}
	return text
}

// timeOfCompiling returns the time in that unit's PPA2, as a listing has it.
func timeOfCompiling(t testing.TB) string {
	stamp := timestampNear(t, fixture.ZOS(t, "le31-u4039"), 0x21357000)
	return fmt.Sprintf("%s/%s/%s  Time %s:%s:%s", stamp[4:6], stamp[6:8], stamp[:4], stamp[8:10], stamp[10:12], stamp[12:])
}

func TestAListingServesEveryFrameOfADump(t *testing.T) {
	const dumpName = "le31-u4039"
	compiled := timeOfCompiling(t)
	path := saved(t, listingOfDump(t, compiled))

	r := backtrace(t, zosPath(dumpName), "--listing", path)
	expectStatement(t, r, 2, "ADD FEE TO BALANCE")
	expect(t, "the caller's statement", r.Threads[0].Frames[*r.Crash.Frame+1].Statement, "3")
	expect(t, "the warnings", len(r.Warnings), 0)
	expectText(t, corestack("symbolize", zosPath(dumpName), "2135716e", "--listing", path).stdout, "CLOSE-LEDGER+0x56 at PAYIO335 statement 2")

	sameDay := saved(t, listingOfDump(t, compiled[:len(compiled)-len("00:00:00")]+"00:00:01"))
	r = backtrace(t, zosPath(dumpName), "--listing", sameDay)
	expectStatement(t, r, 0, "")
	expectText(t, warning(r, report.UnusedListing), "00:00:01")
}

// timestampNear returns the first in a page, which is told by its century.
func timestampNear(t testing.TB, dump *fixture.ZOSDump, page uint64) string {
	data := dump.At(page)
	at := bytes.Index(data, []byte("\xf2\xf0\xf2"))
	if at < 0 {
		t.Fatalf("%#x has no timestamp", page)
	}
	return must(charmap.CodePage1047.NewDecoder().String(string(data[at:][:len("yyyymmddhhmmss")])))
}

func TestAFileThatIsNoListing(t *testing.T) {
	huge := filepath.Join(t.TempDir(), "huge")
	fixture.Write(t, []byte(listingText(t, "payroll.lst")), huge)
	if err := os.Truncate(huge, 257<<20); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"missing": "does not exist", listingPath("payroll-job.txt"): "holds no listing", zosPath("o2"): "holds no listing", huge: "256 MiB",
	} {
		got := corestack("bt", listingPath("payroll-job.txt"), "--listing", path)
		expect(t, "the exit status", got.status, exitNoReport)
		expectText(t, got.stderr, want)
	}
	expectText(t, corestack("bt", listingPath("payroll-job.txt"), "--listing", t.TempDir()).stderr, "name it with --search")
}

func TestBadDataIsShown(t *testing.T) {
	// The program adds four blanks to a one.
	expectText(t, corestack("bt", zosPath("le31-u4039")).stdout, "0000001c\n", "40404040, not packed decimal: it is blanks")
}

func TestAddressesOfA31BitProgram(t *testing.T) {
	const modeBit = 1 << 31
	for _, frame := range whatRan(t, "cobol").crashedFrames() {
		call := *frame.Entry + report.Address(*frame.Offset)
		for _, addr := range []report.Address{call, call | modeBit} {
			want := fmt.Sprintf("%s+%v", frame.name(), frame.Offset)
			expectText(t, corestack("symbolize", zosPath("cobol"), addr.String()).stdout, want)
			expectText(t, corestack("read", zosPath("cobol"), addr.String(), "2").stdout, want)
		}
	}
	stack := whatRan(t, "cobol").crashedFrames()[0].DSA
	expectText(t, corestack("symbolize", zosPath("cobol"), stack.String()).stdout, "??")
}
