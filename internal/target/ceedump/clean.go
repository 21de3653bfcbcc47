package ceedump

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// cleanLines undoes what printing, logging and quoting do to lines. Distances within a line are kept.
func (p *parser) cleanLines(text string) string {
	text = p.colour.ReplaceAllLiteralString(text, "")
	var lines []string
	for line := range nonEmptyLines(text) {
		if line = unquoted(withPlainBlanks(line)); line != "" && !isStorageRow(line) {
			lines = append(lines, line)
		}
		if p.budget.isExceeded = len(lines) == maxLines; p.budget.isExceeded {
			break
		}
	}
	var clean strings.Builder
	var prefix *regexp.Regexp
	shapes := map[string]*regexp.Regexp{}
	for i, line := range lines {
		if found := p.lineStart.find(line, 1); found != nil {
			prefix = prefixOf(lines, i, found[0].start, prefix, shapes)
		}
		if prefix != nil {
			end := len(prefix.FindString(line))
			if end > 0 && end+8 <= len(line) && parseOffset(line[end-1:end+8]) != nil {
				end-- // that was an offset's sign
			}
			line = line[end:]
		}
		// ASA carriage control, in the first column.
		if line != "" && strings.ContainsRune("0+-", rune(line[0])) && (len(line) == 1 || strings.HasPrefix(line[1:], "  ")) {
			line = " " + line[1:]
		}
		clean.WriteString(line)
		clean.WriteByte('\n')
	}
	return clean.String()
}

// nonEmptyLines yields those that are not empty.
func nonEmptyLines(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n\r\f\u0085\u2028", r) })
}

// isStorageRow tells the lines that are most of a dump, and whose text could pass for anything.
func isStorageRow(line string) bool {
	return strings.HasSuffix(line, "|") && strings.Count(line, "|") >= 2
}

// withPlainBlanks expands tabs, and turns the blanks of web pages into ordinary ones.
func withPlainBlanks(line string) string {
	const tabStop = 8
	var plain strings.Builder
	column := 0
	for _, r := range line {
		switch {
		case r == '\t':
			width := tabStop - column%tabStop
			plain.WriteString(strings.Repeat(" ", width))
			column += width
		case unicode.Is(unicode.Cf, r):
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

// unquoted drops the marks that mail puts before a line.
func unquoted(line string) string {
	marks := line[:len(line)-len(strings.TrimLeft(line, "> "))]
	return line[strings.LastIndex(marks, ">")+1:]
}

// prefixOf returns the pattern of what a log puts before the lines
// from the i'th on, whose own text is known to begin at start; nil if nothing.
func prefixOf(lines []string, i, start int, previous *regexp.Regexp, shapes map[string]*regexp.Regexp) *regexp.Regexp {
	const maxPrefix, maxShapes = 300, 1000
	prefix := strings.TrimSpace(lines[i][:start])
	// A last lone character may be carriage control, or the mark of a program's message in a job log. Other lines may lack it.
	var control string
	if last := len(prefix) - 1; last >= 0 && strings.ContainsRune("01+-", rune(prefix[last])) && (last == 0 || prefix[last-1] == ' ' || lines[i][start-1] != ' ') {
		prefix, control = strings.TrimSpace(prefix[:last]), prefix[last:]
	}
	if prefix == "" && control != "+" || len(prefix) > maxPrefix {
		return nil
	}
	source := "^ *" + shapeOf(prefix)
	if control == "-" || control == "+" {
		source += `(?: *\` + control + `)?`
	}
	if shapes[source] == nil && len(shapes) < maxShapes {
		shapes[source] = regexp.MustCompile(source)
	}
	// What no other line nearby starts with is prose, or the end of a sentence that was wrapped.
	neighbours := slices.Concat(lines[max(0, i-2):i], lines[i+1:min(len(lines), i+3)])
	if shape := shapes[source]; shape != nil && slices.ContainsFunc(neighbours, shape.MatchString) {
		return shape
	}
	if previous != nil && previous.MatchString(lines[i]) {
		return previous
	}
	return nil
}

// shapeOf generalises a prefix to those with other times, ids and log levels.
func shapeOf(prefix string) string {
	isWord := func(r rune) bool { return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	var shape strings.Builder
	for prefix != "" {
		rest := strings.TrimLeftFunc(prefix, isWord)
		switch word := prefix[:len(prefix)-len(rest)]; {
		case word == "" && prefix[0] == ' ':
			rest = strings.TrimLeft(prefix, " ")
			shape.WriteString(" +")
		case word == "":
			rest = strings.TrimLeftFunc(prefix, func(r rune) bool { return r != ' ' && !isWord(r) })
			shape.WriteString(" *" + regexp.QuoteMeta(prefix[:len(prefix)-len(rest)]))
		case strings.Trim(word, "0123456789") == "":
			shape.WriteString(` *\d+`)
		case strings.ContainsAny(word, "0123456789"):
			shape.WriteString(`[[:alnum:]]*\d[[:alnum:]]*`)
		case slices.Contains([]string{"TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "SEVERE", "FATAL", "STDOUT", "STDERR"}, strings.ToUpper(word)):
			shape.WriteString(` *(?i:trace|debug|info|warning|warn|error|severe|fatal|stdout|stderr)`)
		default:
			shape.WriteString(word)
		}
		prefix = rest
	}
	return shape.String()
}
