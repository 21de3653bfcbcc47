package ceedump

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// colourCode matches the escape sequences with which a terminal's log colours or erases a line.
var colourCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)
})

// cleanLines undoes what printing, logging and quoting do to lines. It keeps the distances
// within a line, since they give a table's columns. It stops at maxLines, and says whether it did.
func cleanLines(text string) (cleaned string, reachedLimit bool) {
	lines := plainLines(text)
	prefixes := newPrefixRemover(lines)
	var result strings.Builder
	for i := range lines {
		line := prefixes.lineWithoutPrefix(i)
		result.WriteString(withoutCarriageControl(line))
		result.WriteByte('\n')
	}
	return result.String(), len(lines) == maxLines
}

// plainLines does the cleaning that needs no other line. It leaves out blank lines and rows of storage.
func plainLines(text string) []string {
	text = colourCode().ReplaceAllLiteralString(text, "")
	var lines []string
	for line := range nonEmptyLines(text) {
		line = withoutMailQuotes(withPlainBlanks(line))
		if line == "" || isStorageRow(line) {
			continue
		}
		lines = append(lines, line)
		if len(lines) == maxLines {
			break
		}
	}
	return lines
}

// nonEmptyLines splits a text at every kind of line end. U+0085 is what EBCDIC's newline decodes to.
func nonEmptyLines(text string) iter.Seq[string] {
	isLineEnd := func(r rune) bool { return strings.ContainsRune("\n\r\f\u0085\u2028", r) }
	return strings.FieldsFuncSeq(text, isLineEnd)
}

// isStorageRow reports whether a line ends with storage shown as characters between bars.
// Such rows are most of a dump, and their characters could be mistaken for a heading or a message.
func isStorageRow(line string) bool {
	return strings.HasSuffix(line, "|") && strings.Count(line, "|") >= 2
}

// withPlainBlanks expands tabs, turns the blanks of web pages into ordinary ones, and drops those at the end.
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
	return strings.TrimRight(plain.String(), " ")
}

// withoutMailQuotes drops the ">" marks that mail puts before a line. The blanks after the last one stay.
func withoutMailQuotes(line string) string {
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
