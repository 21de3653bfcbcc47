package ceedump

import (
	"iter"
	"strings"
)

// People paste the rows of a traceback without its heading, after any other message.

// rowStatus matches the last word of a row.
var rowStatus = newKeywordPattern(`(?-i:Call|CALL|EXCEPTION|Exception)(?:\s|$)|(?-i:Exc[a-z]*)\n`, "CALL EXC")

// readLooseRows reads such rows. Other text can look like the start of a row, so each must have its status.
func (p *parser) readLooseRows(text string) {
	for stretch := range stretchesWithRows(text) {
		words := splitWords(p.budget.allowTable(stretch))
		if isSingleTable(words) {
			p.readSingleRows(words, columns{})
			continue
		}
		for _, r := range findRows(words, p.currentThread().nextNumber()) {
			if !r.hasStatus() || !p.budget.allowRow() {
				continue
			}
			if p.currentThread().isPastEntries() {
				p.startThread("")
			}
			p.addRow(r, usualColumns)
		}
	}
}

// stretchesWithRows yields the parts of a text in which a status closely follows an offset, since most of a text is no table.
func stretchesWithRows(text string) iter.Seq[string] {
	// A row can take several lines, if its name is long.
	const maxFieldsLength, maxRowLength = 300, 2000
	return func(yield func(string) bool) {
		start, end := 0, 0
		for _, status := range rowStatus.alone().all(text) {
			if !hasOffset(text[max(end, status.start()-maxFieldsLength):status.start()]) {
				continue
			}
			rowStart := status.start() - maxRowLength
			if rowStart > end {
				if end > 0 && !yield(text[start:end]) {
					return
				}
				// The stretch starts with a line, where there is one.
				start = rowStart + 1 + strings.IndexByte(text[rowStart:status.start()-maxFieldsLength], '\n')
			}
			end = status.end()
		}
		if end > 0 {
			yield(text[start:end])
		}
	}
}

func hasOffset(text string) bool {
	for i := range len(text) {
		if (text[i] == '+' || text[i] == '-') && startsWithOffset(text[i:]) {
			return true
		}
	}
	return false
}
