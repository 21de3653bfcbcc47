package ceedump

import (
	"strings"

	"corestack/internal/report"
)

// These bound the work on a text whose every line is one to be parsed. Most of a real one is storage, which costs little.
const (
	maxLines   = 4_000_000
	maxMatches = 400_000
	maxRows    = 250_000
	// maxWords is for all tables together, and maxSingleTables for the bytes of those that one slow pattern reads.
	maxWords        = 12 * maxRows
	maxSingleTables = 2 << 20
)

// budget counts what has been parsed.
type budget struct {
	rows, words, singleTables int
	isExceeded                bool
}

// allow returns the whole lines of a table that can still be afforded.
func (b *budget) allow(table section) string {
	end := 0
	for line := range strings.Lines(table.text) {
		for range strings.FieldsSeq(line) {
			b.words++
		}
		if table.kind == singleTable {
			b.singleTables += len(line)
		}
		if b.words > maxWords || table.kind == singleTable && b.singleTables > maxSingleTables {
			b.isExceeded = true
			break
		}
		end += len(line)
	}
	return table.text[:end]
}

func (b *budget) allowRow() bool {
	b.rows++
	b.isExceeded = b.isExceeded || b.rows > maxRows
	return b.rows <= maxRows
}

func (b *budget) warnings() []report.Warning {
	if !b.isExceeded {
		return nil
	}
	return []report.Warning{report.LimitReached.Warn("the text is past the limit on lines, sections or traceback rows, so its end is not read; cut it down to the report that matters")}
}

// firstBytes returns at most the first n bytes of text.
func firstBytes(text string, n int) string {
	return text[:min(len(text), n)]
}
