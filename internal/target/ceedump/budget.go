package ceedump

import "strings"

// These limits bound the work on a text whose every line has to be parsed. Most of a real one is storage, which costs little.
const (
	maxLines = 4_000_000
	// maxMessages counts page headings too.
	maxMessages = 1_000_000
	maxRows     = 250_000
	// maxWords is for all tables together.
	maxWords    = 24 * maxRows
	maxAccounts = 100_000
	// maxStorageRuns bounds the separate stretches of storage.
	maxStorageRuns = 1_000_000
)

// budget counts what has been parsed.
type budget struct {
	lines    int
	messages int
	rows     int
	words    int
	accounts int
	// isExceeded says that a part of the text was not read. The limit on accounts has a warning of its own.
	isExceeded bool
}

// allow counts one more of something, and reports whether it is within its limit.
func (b *budget) allow(count *int, limit int) bool {
	*count++
	if *count > limit {
		b.isExceeded = true
		return false
	}
	return true
}

func (b *budget) allowLine() bool    { return b.allow(&b.lines, maxLines) }
func (b *budget) allowMessage() bool { return b.allow(&b.messages, maxMessages) }
func (b *budget) allowRow() bool     { return b.allow(&b.rows, maxRows) }

// allowTable returns as many whole lines of a table as the limit on words allows.
func (b *budget) allowTable(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		for range strings.FieldsSeq(line) {
			b.words++
		}
		if b.words > maxWords {
			b.isExceeded = true
			break
		}
		end += len(line)
	}
	return text[:end]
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
