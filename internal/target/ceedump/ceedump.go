// Package ceedump reads what z/OS prints about a failure, from a whole CEEDUMP down to one line of a job's log.
// A text has names, so it needs no walk and goes straight to a report.
//
// A text is a sequence of messages, in a wide sense: a traceback's table is one too. One failure is often
// told several times, and each telling is an account of it. The parser works in stages:
//
//  1. It decodes the bytes into lines (decode.go), takes out the rows of storage (storage_rows.go),
//     and cleans the other lines (clean*.go). It then takes out the page headings (pages.go).
//  2. It splits the rest into messages, and hands each to the reader of its kind (kinds.go, parser.go).
//     The readers are in read_*.go, and those of a traceback in table_*.go.
//  3. It joins the accounts that are of one failure (join*.go). An account that fits no failure is another failure.
//  4. It builds the result (result.go).
//
// To read another kind of message, add a row to the table in kinds.go. Most readers need only fill in a notice.
package ceedump

import (
	"corestack/internal/core/zostext"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// MaxSize bounds a text.
const MaxSize = 256 << 20

// Text is what a file says.
type Text struct {
	// Dump describes the report that the first traceback is from.
	Dump report.Dump
	// Tracebacks are in the text's order, but the first that failed leads.
	Tracebacks []Traceback
	Modules    []report.Module
	Warnings   []report.Warning
}

// Traceback is one thread, without its frames' roles. It may have no frame.
type Traceback struct {
	Thread report.Thread
	// Crash is nil if the thread did not fail. It has only what the text states.
	Crash *report.Crash
	// Fault is the index of the frame in which the failure began. It is past the last if the text ends before that frame.
	Fault    int
	Job      string
	Occasion report.Occasion
	// Doubt says why the text does not show enough to tell this failure from another. It is empty if it does.
	Doubt string

	// hasTable says that the frames are rows of LE's traceback.
	hasTable bool
	// newestRegisters are those that LE saved for the first frame, and faultRegisters those of the fault. Either may be nil.
	newestRegisters *machineState
	faultRegisters  *machineState
	// programCheck is the state in which an instruction failed, or nil.
	programCheck *mvs.State
	// storage is what the thread's report prints.
	storage *storage
}

// ErrNoFailure is for a file that is none of the texts that are read.
var ErrNoFailure = report.NotADump.Fail("is not a core or a z/OS dump, and as a text it shows no failure: it has no CEEDUMP, severe message or abend " +
	"in UTF-8, EBCDIC or UTF-16 with a byte order mark; name the dump that the crash left, or the whole output of the job that failed")

// read returns what a text says. An error continues a sentence that starts with the file's name.
func (p *parser) read(source zostext.Source) (*Text, error) {
	err := decodeLines(source, p.addLine)
	if err != nil {
		return nil, err
	}
	p.finish()

	joined := joinAccounts(p.accounts)
	if len(joined.incidents) == 0 {
		return nil, p.nothingReadError(source)
	}
	return p.result(joined), nil
}

// nothingReadError says why a text gave no traceback and no failure.
func (p *parser) nothingReadError(source zostext.Source) error {
	showsFailure, err := ShowsFailure(source)
	switch {
	case err != nil:
		return report.CannotRead(err)
	case p.budget.isExceeded: // a text is read only if some part of it yields something
		return report.OverLimit.Fail("may show a failure on z/OS only past the limit of %d lines and %d messages; cut it down to the report that matters", maxLines, maxMessages)
	case p.otherReport != "":
		return report.Unsupported.Fail("is %s, which corestack does not read; send the dump itself, transferred in binary mode, or the job's log with its CEEDUMP", p.otherReport)
	case showsFailure:
		return report.Damaged.Fail("has z/OS messages, but no whole traceback row, condition or abend code; " +
			"save the text with those in it, and with no line cut short or broken inside a word")
	}
	return ErrNoFailure
}
