package ceedump

import (
	"errors"
	"io"
	"strings"
	"testing"

	"corestack/internal/core/zostext"
)

// These fail, but have no certain sign of it.
var (
	colouredMessage = "\x1b[31mCEE3204S\x1b[0m " + protectionText + "\n"
	locatedError    = sampleMessage("EDC6006E The raise() function was issued for the signal SIGTERM.", "price")
)

func TestSearchForSigns(t *testing.T) {
	tests := []struct {
		name                      string
		data                      string
		wantPossible, wantCertain bool
	}{
		{name: "empty"},
		{name: "prose", data: "The completion code = 0, for IBM and the DSA.\n"},

		{name: "an informational message", data: "EDC5129I No such file."},
		{name: "an id that is only mentioned", data: "See CEE3204S."},
		{name: "an offset", data: "at -00000040"},

		{name: "a message in colour", data: colouredMessage, wantPossible: true},
		{name: "an error with its location", data: locatedError, wantPossible: true},
		{name: "that across the end of a chunk", data: strings.Repeat("\n", chunkSize-len(locatedError)/2) + locatedError, wantPossible: true},
		{name: "that among bytes that are no text", data: "\xff\x80 " + locatedError + "\xff\x80 ", wantPossible: true},
		{name: "a report of IPCS", data: "IPCS PRINT LOG", wantPossible: true},
		{name: "one row", data: callRow(1, "a"), wantPossible: true},

		{name: "two rows", data: callRow(1, "a") + callRow(2, "b"), wantPossible: true, wantCertain: true},
		{name: "a severe message", data: protection, wantPossible: true, wantCertain: true},
		{name: "with no-break spaces", data: "IGZ0006S\u00a0The reference", wantPossible: true, wantCertain: true},
		{name: "a page heading", data: "1CEE3DMP V3 R1.0:", wantPossible: true, wantCertain: true},
		{name: "a table's heading", data: entryHeading, wantPossible: true, wantCertain: true},
		{name: "a completion code", data: "USER COMPLETION CODE=0042", wantPossible: true, wantCertain: true},
		{name: "a step's abend", data: "IEF450I A B - ABEND=S0C4 U0000", wantPossible: true, wantCertain: true},
		{name: "CICS", data: "DFHSR0001 An abend", wantPossible: true, wantCertain: true},
		{name: "a symptom string", data: "AB/S00C4 PIDS/X", wantPossible: true, wantCertain: true},
		{name: "in EBCDIC", data: string(inEBCDIC(protection)), wantPossible: true, wantCertain: true},
		{name: "in UTF-16", data: string(inUTF16(protection)), wantPossible: true, wantCertain: true},
		{name: "across the end of a chunk", data: strings.Repeat(" ", chunkSize-4) + protection, wantPossible: true, wantCertain: true},
		{name: "in a later chunk", data: strings.Repeat(" ", 3*chunkSize) + protection, wantPossible: true, wantCertain: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			possible, possibleErr := MayShowFailure(sourceOf(test.data))
			certain, certainErr := ShowsFailure(sourceOf(test.data))
			if err := errors.Join(possibleErr, certainErr); err != nil {
				t.Fatal(err)
			}
			expectEqual(t, "MayShowFailure", possible, test.wantPossible)
			expectEqual(t, "ShowsFailure", certain, test.wantCertain)
		})
	}
}

// unreadableFile fails every read.
type unreadableFile struct{ err error }

func (f unreadableFile) ReadAt([]byte, int64) (int, error) { return 0, f.err }

func TestSearchForSignsReturnsAReadError(t *testing.T) {
	want := errors.New("bad sector")
	found, err := ShowsFailure(zostext.Source{File: io.NewSectionReader(unreadableFile{err: want}, 0, 100)})
	if found || !errors.Is(err, want) {
		t.Errorf("got %v, %v; want the read error", found, err)
	}
}
