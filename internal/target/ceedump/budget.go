package ceedump

import "strings"

// These limits bound the work on a text whose every line has to be parsed. Most of a real one is storage, which costs little.
const (
	maxLines = 4_000_000
	// maxMatches bounds each search of the whole text: for page headings, for sections and for signs.
	maxMatches = 400_000
	maxRows    = 250_000
	// maxWords is for all tables together.
	maxWords = 12 * maxRows
	// maxSingleTableBytes is low because the pattern that reads those tables is slow.
	maxSingleTableBytes = 2 << 20
	// maxAccounts is low because each account is compared with all the others.
	maxAccounts = 1000
	// maxSigns is low because each sign is compared with every failure. It allows a few signs for each account.
	maxSigns = 4 * maxAccounts
)

// budget counts what has been parsed.
type budget struct {
	rows             int
	words            int
	singleTableBytes int
	accounts         int
	// isExceeded says that the end of the text was not read. The limit on accounts has a warning of its own.
	isExceeded bool
}

// allowTable returns as many whole lines of a table as the limits allow.
func (b *budget) allowTable(table section) string {
	end := 0
	for line := range strings.Lines(table.text) {
		for range strings.FieldsSeq(line) {
			b.words++
		}
		isPastLimit := b.words > maxWords
		if table.kind == singleTable {
			b.singleTableBytes += len(line)
			isPastLimit = isPastLimit || b.singleTableBytes > maxSingleTableBytes
		}
		if isPastLimit {
			b.isExceeded = true
			break
		}
		end += len(line)
	}
	return table.text[:end]
}

// allowRow counts a row, and reports whether it is within the limit.
func (b *budget) allowRow() bool {
	b.rows++
	if b.rows > maxRows {
		b.isExceeded = true
		return false
	}
	return true
}

// allowAccount counts an account, and reports whether it is within the limit.
func (b *budget) allowAccount() bool {
	b.accounts++
	return !b.hasTooManyAccounts()
}

func (b *budget) hasTooManyAccounts() bool { return b.accounts > maxAccounts }

// firstBytes returns at most the first n bytes of text.
func firstBytes(text string, n int) string {
	return text[:min(len(text), n)]
}

// lastBytes returns at most the last n bytes of text.
func lastBytes(text string, n int) string {
	return text[max(0, len(text)-n):]
}
