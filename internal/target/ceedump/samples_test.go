package ceedump

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"corestack/internal/core/zostext"
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

// This file has the pieces that the tests build their texts from, and the checks that they share.

const (
	protectionText = "The system detected a protection exception (System Completion Code=0C4)."
	protection     = "CEE3204S " + protectionText
	dataException  = "CEE3207S The system detected a data exception (System Completion Code=0C7)."
	unhandled      = "CEE0198S The termination of a thread was signaled due to an unhandled condition."

	failureTitle = "Condition processing resulted in the unhandled condition."
	startMessage = " CEE3845I CEEDUMP Processing started.\n"
	endMessage   = " CEE3846I CEEDUMP Processing completed.\n"

	entryHeading   = "    DSA   Entry       E  Offset  Statement   Load Mod             Program Unit                   Service  Status\n"
	addressHeading = "    DSA   DSA Addr   E  Addr    PU Addr    PU Offset  Comp Date  Compile Attributes\n"
	pathHeading    = "    Fully Qualified Names\n    DSA   Entry       Program Unit                                        Load Module\n"
)

// sampleRow is a row of the table of entries.
type sampleRow struct {
	number                                                  int
	entry, offset, statement, module, unit, service, status string
}

// String lays the row out under entryHeading. The status is Call unless the row gives one.
func (r sampleRow) String() string {
	return fmt.Sprintf("    %-6d%-12s%-11s%-12s%-21s%-31s%-9s%s\n",
		r.number, r.entry, r.offset, r.statement, r.module, r.unit, r.service, cmp.Or(r.status, "Call"))
}

// callRow is a row for the tests in which only the frame's number and name matter.
func callRow(number int, entry string) string {
	return sampleRow{number: number, entry: entry, offset: "+00000010", module: "SHOP", unit: "shop.c"}.String()
}

// sampleTraceback shows LE's handler above a fault in "price", which "main" called.
var sampleTraceback = "  Traceback:\n" + entryHeading +
	sampleRow{number: 1, entry: "CEEHDSP", offset: "+00004000", module: "CEEPLPKA", unit: "CEEHDSP", service: "UI12345"}.String() +
	sampleRow{number: 2, entry: "price", offset: "+00000040", statement: "17", module: "SHOP", unit: "price.c", status: "Exception"}.String() +
	sampleRow{number: 3, entry: "main", offset: "+00000080", statement: "5", module: "SHOP", unit: "shop.c"}.String() +
	addressHeading +
	"    1     30000300   0A000000   0A000000   +00004000  20200102   CEL\n" +
	"    2     30000200   20001100   20001000   +00000140  20250304   C/C++\n" +
	"    3     30000100   20000000   20000000   +00000080  20250304   C/C++\n"

func samplePageHeading(title, job string, page int) string {
	return fmt.Sprintf("1CEE3DMP V3 R1.0: %-70s 05/06/25 7:08:09 AM      Page: %4d\n", title, page) +
		" ASID: 002A   Job ID: JOB00001   Job name: " + job + "   Step name: RUN   UserID: OPER\n"
}

// sampleBlock is a condition block for the fault in sampleTraceback.
func sampleBlock(message string) string {
	return "  Condition Information for Active Routines\n" +
		"    Condition Information for price.c (DSA address 30000200)\n" +
		"      CIB Address: 30000400\n" +
		"      Current Condition:\n" +
		"        " + message + "\n" +
		"      Location:\n" +
		"        Program Unit: price.c Entry: price Statement: 17 Offset: +00000040\n"
}

// sampleCEEDUMP is a whole report with sampleTraceback in it.
func sampleCEEDUMP(job, message string) string {
	return samplePageHeading(failureTitle, job, 1) + startMessage +
		" Information for enclave main\n" +
		"  Information for thread 1111000000000000\n" +
		sampleTraceback + sampleBlock(message) + endMessage
}

// sampleMessage is a run-time message. With the entry "price" it is for the fault in sampleTraceback.
func sampleMessage(message, entry string) string {
	return " " + message + "\n" +
		"          From compile unit price.c at entry point " + entry + " at statement 17 at compile unit offset +00000140 at entry offset\n" +
		"          +00000040 at address 20001140.\n"
}

// sampleSymptomDump takes a completion code such as "SYSTEM COMPLETION CODE=0C4", and the PSW's line from the PSW on.
func sampleSymptomDump(completion, psw string) string {
	return "IEA995I SYMPTOM DUMP OUTPUT\n" +
		completion + "\n" +
		" TIME=07.08.09  SEQ=00001  CPU=0000  ASID=002A\n" +
		" PSW AT TIME OF ERROR  " + psw + "\n" +
		"   ACTIVE LOAD MODULE           ADDRESS=20000000  OFFSET=00001144\n" +
		"   NAME=SHOP\n" +
		" END OF SYMPTOM DUMP\n"
}

// eachLine changes every line of a text.
func eachLine(text string, change func(line string) string) string {
	var changed strings.Builder
	for line := range strings.Lines(text) {
		changed.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return changed.String()
}

// withoutColumns leaves one blank between words, as a web page does.
func withoutColumns(text string) string {
	return eachLine(text, func(line string) string { return strings.Join(strings.Fields(line), " ") })
}

// cutBefore returns the part of a text that precedes a mark.
func cutBefore(t *testing.T, text, mark string) string {
	t.Helper()
	before, _, found := strings.Cut(text, mark)
	if !found {
		t.Fatalf("the text lacks %q", mark)
	}
	return before
}

// inEBCDIC encodes a text in the default code page. A line ends with EBCDIC's newline.
func inEBCDIC(text string) []byte {
	codes := map[rune]byte{}
	for code, r := range ebcdic.Default.Table() {
		codes[r] = byte(code)
	}
	codes['\n'] = 0x15
	var data []byte
	for _, r := range text {
		data = append(data, codes[r])
	}
	return data
}

// inUTF16 encodes an ASCII text as little-endian UTF-16, with a byte order mark.
func inUTF16(text string) []byte {
	data := []byte{0xff, 0xfe}
	for _, b := range []byte(text) {
		data = append(data, b, 0)
	}
	return data
}

func sourceOf(data string) zostext.Source {
	return zostext.Source{File: io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))), Page: ebcdic.Default.Table()}
}

func readSample(t *testing.T, text string) *Text {
	t.Helper()
	result, err := newParser().read(sourceOf(text))
	if err != nil {
		t.Fatalf("Read: %v", err)
	}
	return result
}

func soleTraceback(t *testing.T, text *Text) Traceback {
	t.Helper()
	if len(text.Tracebacks) != 1 {
		t.Fatalf("got %d tracebacks, want 1: %q", len(text.Tracebacks), summarize(text))
	}
	return text.Tracebacks[0]
}

func soleFrame(t *testing.T, text *Text) *report.Frame {
	t.Helper()
	frames := soleTraceback(t, text).Thread.Frames
	if len(frames) != 1 {
		t.Fatalf("got %d frames, want 1: %q", len(frames), summarize(text))
	}
	return frames[0]
}

// summarize gives a line such as "price main: CEE3204S S0C4" for each traceback.
// A frame with no name shows as "?". The colon and what follows it appear only if there is a crash.
func summarize(text *Text) []string {
	var lines []string
	for _, traceback := range text.Tracebacks {
		var names []string
		for _, f := range traceback.Thread.Frames {
			names = append(names, cmp.Or(f.Symbol, "?"))
		}
		line := strings.Join(names, " ")
		if crash := traceback.Crash; crash != nil {
			line += ": " + strings.TrimSpace(crash.Condition+" "+crash.Code)
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// expectEqual prints values as JSON, which shows what their pointers point to.
func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if reflect.DeepEqual(got, want) {
		return
	}
	gotJSON, _ := json.Marshal(got)
	wantJSON, _ := json.Marshal(want)
	t.Errorf("%s:\n got %s\nwant %s", what, gotJSON, wantJSON)
}

// expectWarnings checks that there are just these warnings, in order. Each is given as a part of "code: message".
func expectWarnings(t *testing.T, text *Text, want ...string) {
	t.Helper()
	if len(text.Warnings) != len(want) {
		t.Fatalf("got warnings %q, want %q", text.Warnings, want)
	}
	for i, warning := range text.Warnings {
		if got := string(warning.Code) + ": " + warning.Message; !strings.Contains(got, want[i]) {
			t.Errorf("got warning %q, want one with %q", got, want[i])
		}
	}
}

// These are parts of warnings, for expectWarnings.
const (
	lostColumnsWarning = "ambiguous-text: the traceback's columns were lost"
	cutRowsWarning     = "ambiguous-text: rows of the traceback are cut short"
	cutLocationWarning = `ambiguous-text: a "From entry point" message is cut short`
	truncatedWarning   = "truncated-dump: "
	twoReportsWarning  = "several-reports: the text holds 2 reports"
	pastLimitWarning   = "limit: the text is past the limit"
)

func unreadFailureWarning(what string) string {
	return "unread-failure: the text shows a failure that could not be read (" + what + ")"
}
