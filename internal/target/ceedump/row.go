package ceedump

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// word is a run of characters between blanks, with its place.
type word struct {
	text         string
	line, column int
	startsLine   bool
}

func (w word) end() int { return w.column + utf8.RuneCountInString(w.text) }

// number returns the frame number that a word can be, or zero.
func (w word) number() int {
	number, err := strconv.ParseUint(w.text, 10, 24)
	if err != nil {
		return 0
	}
	return int(number)
}

func (w word) isOffset() bool { return parseOffset(w.text) != nil }

func (w word) isStatus() bool {
	return slices.Contains([]string{"Call", "Exception", "CALL", "EXCEPTION"}, w.text)
}

func wordsOf(text string) []word {
	var words []word
	for number, line := range strings.Split(text, "\n") {
		column, first := 0, true
		for piece := range strings.SplitSeq(line, " ") {
			if piece != "" {
				words, first = append(words, word{text: piece, line: number, column: column, startsLine: first}), false
			}
			column += utf8.RuneCountInString(piece) + 1
		}
	}
	return words
}

func joined(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// row is one frame in the first table, as words.
type row struct {
	number int
	name   string
	offset word
	// middle lies between the offset and the status, which is zero if it was cut off.
	middle []word
	status word
}

// rowsOf finds rows by their offsets, the one field that none lacks.
func rowsOf(words []word, expected int) []row {
	var rows []row
	for {
		at := slices.IndexFunc(words, word.isOffset)
		if at < 0 {
			return rows
		}
		start := rowStart(words[:at], expected)
		if start < 0 {
			words = words[at+1:]
			continue
		}
		r := row{number: words[start].number(), name: joined(words[start+1 : at]), offset: words[at]}
		words, expected = words[at+1:], r.number+1
		end := slices.IndexFunc(words, func(w word) bool { return w.isStatus() || w.isOffset() })
		if end >= 0 && words[end].isStatus() {
			r.middle, r.status, words = words[:end], words[end], words[end+1:]
		} else {
			for end = 0; end < len(words) && words[end].line == r.offset.line; {
				end++
			}
			r.middle, words = words[:end], words[end:]
		}
		rows = append(rows, r)
	}
}

// rowStart finds a row's number among the words before its offset, or returns -1.
func rowStart(words []word, expected int) int {
	// A name pushes the offset to the next line, and mail can wrap the name.
	const maxNameLines = 8
	start := -1
	for i, w := range words {
		follows := i == 0 || strings.EqualFold(words[i-1].text, "Status")
		switch {
		case w.isStatus() && i > start+1:
			start = -1 // the end of a row whose offset is lost
		case w.number() == 0 || !w.startsLine && !follows:
		case start >= 0 && words[start].number() == expected:
		case words[len(words)-1].line-w.line < maxNameLines || follows && w.number() == expected:
			start = i
		}
	}
	return start
}

// field is a column between the offset and the status.
type field int

const (
	statementField field = iota
	moduleField
	unitField
	serviceField
	statusField
)

// columns gives each field's distance from the offset; zero for one that the table lacks.
type columns [statusField + 1]int

// usualColumns are those of every release since z/OS 1.8.
var usualColumns = columns{statementField: 11, moduleField: 23, unitField: 44, serviceField: 75, statusField: 84}

// columnsOf measures a heading, if it is whole and has kept its blanks.
func columnsOf(heading string) columns {
	heading, _, _ = strings.Cut(strings.ToUpper(heading), "\n")
	origin := strings.LastIndex(heading, "E  OFFSET")
	if origin < 0 || !strings.Contains(heading, "STATUS") {
		return usualColumns
	}
	var c columns
	for f, title := range [...]string{"STATEMENT", "LOAD MOD", "PROGRAM UNIT", "SERVICE", "STATUS"} {
		c[f] = max(0, strings.Index(heading[origin:], title))
	}
	return c
}

type fields [statusField]string

// byColumns assigns the middle words, if each lies where its column says. On the
// lines of a row that was wrapped, the offset and the status show where the columns are.
func (r row) byColumns(c columns) (found fields, ok bool) {
	hasStatus := r.status.text != ""
	if hasStatus && r.status.line == r.offset.line && r.status.column-r.offset.column != c[statusField] {
		return found, false
	}
	current := field(-1)
	for i, w := range r.middle {
		distance := w.column - r.offset.column
		if w.line != r.offset.line {
			if distance = w.column - r.status.column + c[statusField]; w.line != r.status.line || r.status.column-w.end() == 1 && len(w.text) != 8 {
				return found, false
			}
		}
		switch f := field(slices.Index(c[:statusField], distance)); {
		case f > current:
			current, found[f] = f, w.text
		case current < 0 && w.number() > 0 && c[statementField] > 0 && distance >= c[statementField] && distance < c[moduleField]:
			current, found[statementField] = statementField, w.text
		case current == unitField && w.line == r.middle[i-1].line && w.column == r.middle[i-1].end()+1:
			found[current] += " " + w.text
		default:
			return found, false
		}
	}
	return found, true
}

// byShape assigns the middle words of a row that has lost its columns. It returns
// those that could be the load module or the program unit.
func (g *grammar) byShape(r row) (found fields, undecided []string) {
	const noName = "** NoName **"
	words := strings.Fields(strings.Replace(joined(r.middle), noName, "\x00", 1))
	if len(words) > 0 && strings.Trim(words[0], "0123456789") == "" {
		found[statementField], words = words[0], words[1:]
	}
	if last := len(words) - 1; last >= 0 && (g.service.MatchString(words[last]) || last > 0 && words[last-1] == "\x00") {
		found[serviceField], words = words[last], words[:last]
	}
	switch {
	case len(words) == 2:
		found[moduleField], found[unitField] = words[0], strings.Replace(words[1], "\x00", noName, 1)
	case len(words) > 0 && words[0] != "\x00":
		return found, words
	}
	return found, nil
}
