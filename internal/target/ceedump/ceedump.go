// Package ceedump reads what z/OS prints about a failure: a CEEDUMP, the message and
// location that Language Environment (LE) writes, and the system's symptom dump. A text
// has names but no memory, so it goes straight to a report.
//
// One failure is often told several times in a job's output. Each telling is an account:
// a condition block in a CEEDUMP, a run-time message, or a symptom dump. Read works in stages:
//
//  1. It decodes the bytes (decode.go) and cleans the lines (clean*.go).
//  2. It takes out the page headings (pages.go) and splits the rest into sections (sections.go).
//  3. It hands each section to a reader (parser.go) of a table (table_*.go) or of an account (read_*.go).
//  4. It joins the accounts that are of one failure (join*.go).
//  5. It builds the result (result.go), and warns of any failure that no reader took (unread.go)
//     and that no account explains (explain.go).
package ceedump

import (
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

// MaxSize bounds a text, which is read whole.
const MaxSize = 256 << 20

// Text is what a file says.
type Text struct {
	Dump report.Dump
	// Tracebacks are in the text's order, but the first that failed leads.
	Tracebacks []Traceback
	Modules    []report.Module
	Warnings   []report.Warning
}

// Traceback is one thread, without its frames' roles.
type Traceback struct {
	Thread report.Thread
	// Crash is nil if the thread did not fail. It has only what the text states.
	Crash *report.Crash
	Job   string
	// Doubt says why the text does not show enough to tell this failure from another. It is empty if it does.
	Doubt string
}

// ErrNoFailure is for a file that is none of the texts that are read.
var ErrNoFailure = report.NotADump.Fail("is not a core, a z/OS dump, or a CEEDUMP in UTF-8, EBCDIC or UTF-16 with a byte order mark; name the dump that the crash left")

// Read returns what a text says. recordLength is that of the file's fixed records, if
// known. An error continues a sentence that starts with the file's name.
func Read(data []byte, recordLength int, page *ebcdic.Table) (*Text, error) {
	decoded, err := decode(data, recordLength, page)
	if err != nil {
		return nil, err
	}
	cleaned, reachedLineLimit := cleanLines(decoded)

	p := newParser()
	p.budget.isExceeded = reachedLineLimit
	body := p.removePageHeadings(cleaned)
	p.readSections(body)

	joined := joinAccounts(p.incidents, p.messages, p.symptomDumps)
	if len(joined.incidents) == 0 {
		return nil, nothingReadError(decoded, p.budget.isExceeded)
	}
	return p.result(joined, body), nil
}

// nothingReadError says why a text gave no traceback.
func nothingReadError(text string, isPastLimit bool) error {
	if !certainSigns.occursIn(text) {
		return ErrNoFailure
	}
	if isPastLimit {
		return report.OverLimit.Fail("shows a failure on z/OS only past the limit of %d lines and %d sections; cut it down to the report that matters", maxLines, maxMatches)
	}
	return report.Damaged.Fail("has z/OS messages, but no whole traceback row, condition block, \"From entry point\" line or symptom dump; " +
		"save the text with those in it, and with no line cut short or broken inside a word")
}
