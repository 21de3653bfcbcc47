package ceedump

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"corestack/internal/core/zostext"
)

// colourCode matches the escape sequences with which a terminal's log colours or erases a line.
var colourCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)
})

// Cleaning undoes what printing, logging and quoting do to lines. It keeps the distances within a line, since they give a table's columns.

// plainLine does the cleaning that needs no other line.
func plainLine(line string) string {
	if !zostext.IsPlain(line) {
		line = colourCode().ReplaceAllLiteralString(line, "")
		line = withPlainBlanks(line)
	}
	return withoutMailQuotes(strings.TrimRight(line, " "))
}

// cleanLines finishes the cleaning of plain lines, and makes one text of them.
func (r *prefixRemover) cleanLines(lines []string) string {
	size := 0
	for _, line := range lines {
		size += len(line) + len("\n")
	}
	var text strings.Builder
	text.Grow(size)
	for i := range lines {
		line := r.lineWithoutPrefix(lines, i)
		text.WriteString(withoutCarriageControl(line))
		text.WriteByte('\n')
	}
	return text.String()
}

// withPlainBlanks expands tabs, and turns the blanks of web pages into ordinary ones.
func withPlainBlanks(line string) string {
	const tabStop = 8
	var plain strings.Builder
	column := 0
	for _, r := range line {
		if unicode.Is(unicode.Cf, r) {
			continue // A format character, such as a zero-width space, takes no column.
		}
		switch {
		case r == '\t':
			width := tabStop - column%tabStop
			plain.WriteString(strings.Repeat(" ", width))
			column += width
		case unicode.IsSpace(r) || r == 0:
			plain.WriteByte(' ')
			column++
		default:
			plain.WriteRune(r)
			column++
		}
	}
	return plain.String()
}

// withoutMailQuotes drops the ">" marks that mail puts before a line. The blanks after the last one stay.
func withoutMailQuotes(line string) string {
	if !strings.Contains(line, ">") {
		return line
	}
	body := strings.TrimLeft(line, "> ")
	margin := line[:len(line)-len(body)]
	return line[strings.LastIndex(margin, ">")+1:]
}

// withoutCarriageControl blanks the ASA control character that a listing has in its first column.
func withoutCarriageControl(line string) string {
	if line == "" || !strings.ContainsRune("0+-", rune(line[0])) {
		return line
	}
	rest := line[1:]
	standsAlone := rest == "" || strings.HasPrefix(rest, "  ")
	if !standsAlone {
		return line
	}
	return " " + rest
}
