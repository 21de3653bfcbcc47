package ceedump

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/core/zostext"
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

func TestDecode(t *testing.T) {
	const first, second = "CEE3204S one", "two"
	padded := func(length int) string { return fmt.Sprintf("%-*s\n%-*s\n", length, first, length, second) }
	fixedRecords := func(length int) []byte { return inEBCDIC(strings.ReplaceAll(padded(length), "\n", "")) }
	withRDW := func(line string) []byte { return append([]byte{0, byte(4 + len(line)), 0, 0}, inEBCDIC(line)...) }
	variable := slices.Concat(withRDW(first), withRDW(""), withRDW(second))
	// 160 bytes could be two records of 80, but that would split the word in the middle.
	wide := fmt.Sprintf("%-78sword%78s", first, "")

	tests := []struct {
		name         string
		data         []byte
		recordLength int
		want         string
	}{
		{name: "UTF-8", data: []byte("CEE3204S café\n"), want: "CEE3204S café\n"},
		{name: "UTF-8 with a byte order mark", data: []byte("\ufeffone"), want: "one"},
		{name: "little-endian UTF-16", data: inUTF16("one\n"), want: "one\n"},
		{name: "big-endian UTF-16", data: []byte{0xfe, 0xff, 0, 'o', 0, 'k'}, want: "ok"},
		{name: "a byte that is not UTF-8", data: []byte("a\xe9b"), want: "a\ufffdb"},
		{name: "EBCDIC with newlines", data: inEBCDIC(first + "\n" + second), want: first + "\n" + second},
		{name: "EBCDIC with line feeds", data: slices.Concat(inEBCDIC(first), []byte{0x25}, inEBCDIC(second)), want: first + "\n" + second},
		{name: "fixed records of a known length", data: fixedRecords(20), recordLength: 20, want: padded(20)},
		{name: "fixed records of an unknown length", data: fixedRecords(133), want: padded(133)},
		{name: "a length that would split a word", data: inEBCDIC(wide), want: wide + "\n"},
		{name: "variable records", data: variable, want: first + "\n\n" + second + "\n"},
		{name: "a last variable record that is cut", data: variable[:len(variable)-1], want: first + "\n\ntw\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			source := sourceOf(string(test.data))
			source.RecordLength = test.recordLength
			isLineEnd := func(r rune) bool { return r == '\n' }
			expectEqual(t, "lines", linesOf(t, source), strings.FieldsFunc(test.want, isLineEnd))
		})
	}
}

func linesOf(t *testing.T, source zostext.Source) []string {
	t.Helper()
	var lines []string
	err := decodeLines(source, func(line string) bool {
		lines = append(lines, line)
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestDecodeUsesTheGivenCodePage(t *testing.T) {
	source := sourceOf(string(append(inEBCDIC("CEE3204S\n"), 0x4a)))
	for page, want := range map[ebcdic.CodePage]string{37: "¢", 273: "Ä", 500: "["} {
		source.Page = page.Table()
		expectEqual(t, "page "+page.String(), linesOf(t, source), []string{"CEE3204S", want})
	}
}

func TestHasEBCDICMessage(t *testing.T) {
	tests := []struct {
		text string
		want bool
	}{
		{text: "1CEE3DMP V3", want: true},
		{text: "IEF450I", want: true},
		{text: "IGZ0006S", want: true},
		{text: "IBM CORP IBM0534S", want: true},
		{text: "EDC5129I", want: true},
		{text: "CEE3204X", want: false},
		{text: "CEE32A4S", want: false},
		{text: "CEE3204", want: false},
		{text: "", want: false},
	}
	for _, test := range tests {
		expectEqual(t, test.text+" in EBCDIC", hasEBCDICMessage(inEBCDIC(test.text)), test.want)
		expectEqual(t, test.text+" in ASCII", hasEBCDICMessage([]byte(test.text)), false)
	}
}

func TestReadOfATextWithNoTraceback(t *testing.T) {
	tests := []struct {
		name        string
		data        []byte
		wantFailure report.FailureCode
		wantMessage string
	}{
		{name: "empty", wantFailure: report.NotADump, wantMessage: "is not a core"},
		{name: "prose", data: []byte("Nothing went wrong today.\n"), wantFailure: report.NotADump, wantMessage: "is not a core"},
		{name: "information only", data: []byte("EDC5129I No such file.\n"), wantFailure: report.NotADump, wantMessage: "is not a core"},
		{name: "a job that ended well", data: []byte("IEF142I SHOPJOB RUN - STEP WAS EXECUTED - COND CODE 0000\n"), wantFailure: report.NotADump, wantMessage: "shows no failure"},
		{name: "a warning with a location", data: []byte(sampleMessage("IGZ0201W Odd.", "price")), wantFailure: report.NotADump, wantMessage: "shows no failure"},
		{
			name: "a report of IPCS", data: []byte("IPCS PRINT LOG FOR USER OPER\n SYSTEM TRACE TABLE\n"),
			wantFailure: report.Unsupported, wantMessage: "is output of IPCS (SYSTEM TRACE TABLE), which corestack does not read; send the dump itself",
		},
		{name: "a heading with no rows", data: []byte(entryHeading), wantFailure: report.Damaged, wantMessage: "no whole traceback row"},
		{name: "EBCDIC with no line ends", data: inEBCDIC("CEE3204S one two"), wantFailure: report.Damaged, wantMessage: "lost the ends of its lines"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := newParser().read(sourceOf(string(test.data)))
			expectFailure(t, err, test.wantFailure, test.wantMessage)
		})
	}
}

func expectFailure(t *testing.T, err error, code report.FailureCode, message string) {
	t.Helper()
	failure, ok := errors.AsType[*report.Failure](err)
	if !ok || failure.Code != code || !strings.Contains(failure.Message, message) {
		t.Errorf("got error %#v, want %s with %q", err, code, message)
	}
}
