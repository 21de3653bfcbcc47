package ceedump

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"corestack/internal/memory"
	"corestack/internal/secret"
)

// assignment matches NAME=value, where the value may be in quotes.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b[A-Z_][A-Z0-9_]*=(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)`)
})

// messageFields are the words that z/OS itself puts before an equals sign. The readers need their values.
var messageFields = []string{
	"ABEND", "ADDRESS", "ASID", "CODE", "CONDITION", "CPU", "NAME", "OFFSET", "ONCODE", "OPERATOR", "R", "REASON",
	"SEQ", "SYSTEM", "TIME", "USER",
}

// maskedText is a copy of a text, in UTF-8, that gives the same report. The values of what may be environment variables
// are blanked, as are the options that are plainly secret. Of the storage it has only the bytes that the report shows.
// A nil one takes no lines.
type maskedText struct {
	text strings.Builder
	// batchStarts has the place in text of each batch of rows of storage.
	batchStarts []int
}

func (m *maskedText) addLine(line string) {
	if m != nil {
		m.text.WriteString(maskLine(line))
		m.text.WriteByte('\n')
	}
}

// markStorage notes that a batch of rows was left out here.
func (m *maskedText) markStorage() {
	if m != nil {
		m.batchStarts = append(m.batchStarts, m.text.Len())
	}
}

// withUsedStorage returns the text, once the tracebacks have been diagnosed.
func (m *maskedText) withUsedStorage(tracebacks []Traceback) string {
	usedInBatch := map[int][]memory.Block{}
	for _, t := range tracebacks {
		usedInBatch[t.storage.batch] = t.storage.used
	}
	text := m.text.String()
	var result strings.Builder
	copied := 0
	for i, start := range m.batchStarts {
		result.WriteString(text[copied:start])
		copied = start
		for _, block := range usedInBatch[i+1] {
			writeRows(&result, block)
		}
	}
	result.WriteString(text[copied:])
	return result.String()
}

// writeRows prints storage as LE does, but without its characters.
func writeRows(text *strings.Builder, block memory.Block) {
	const wordSize = 4
	address := block.Start
	for row := range slices.Chunk(block.Data, maxRowBytes) {
		fmt.Fprintf(text, "  +0000 %016X ", address)
		for word := range slices.Chunk(row, wordSize) {
			fmt.Fprintf(text, " %X", word)
		}
		text.WriteString("  ||\n")
		address += uint64(len(row))
	}
}

// maskLine puts asterisks in place of a line's secrets. The line keeps its length, so that columns stay where they are.
func maskLine(line string) string {
	if strings.Contains(line, "=") {
		line = assignment().ReplaceAllStringFunc(line, maskAssignment)
	}
	masked := secret.Mask([]string{line})
	return masked[0]
}

func maskAssignment(text string) string {
	name, value, _ := strings.Cut(text, "=")
	if slices.Contains(messageFields, name) {
		return text
	}
	return name + "=" + secret.Stars(value)
}
