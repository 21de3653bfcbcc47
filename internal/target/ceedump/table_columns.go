package ceedump

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// field is one of the columns after the offset in the table of entries.
type field int

// These are the fields, from left to right.
const (
	noField field = iota - 1
	statementField
	moduleField
	unitField
	serviceField
	statusField
)

// fieldValues has the text of each field between a row's offset and its status. Any of them can be blank.
type fieldValues [statusField]string

// columns gives each field's distance from the start of the offset. It is zero for a field that the table lacks.
type columns [statusField + 1]int

// usualColumns are those of every release since z/OS 1.8.
var usualColumns = columns{statementField: 11, moduleField: 23, unitField: 44, serviceField: 75, statusField: 84}

var columnTitles = [...]string{
	statementField: "STATEMENT",
	moduleField:    "LOAD MOD",
	unitField:      "PROGRAM UNIT",
	serviceField:   "SERVICE",
	statusField:    "STATUS",
}

// measureColumns reads the heading on a table's first line. If that is cut or has lost its blanks, it returns
// the usual columns, or none if it shows that the table has others.
func measureColumns(table string) columns {
	firstLine, _, _ := strings.Cut(table, "\n")
	heading := strings.ToUpper(firstLine)
	origin := strings.LastIndex(heading, "E  OFFSET")
	if origin < 0 {
		return usualColumns
	}
	if !strings.Contains(heading, columnTitles[statusField]) {
		lacksStatements := strings.HasPrefix(strings.TrimSpace(heading[origin+len("E  OFFSET"):]), "L")
		if lacksStatements {
			return columns{}
		}
		return usualColumns
	}
	var measured columns
	for f, title := range columnTitles {
		measured[f] = max(0, strings.Index(heading[origin:], title))
	}
	return measured
}

// fieldAt returns the field before the status that starts at a distance from the offset, or noField.
func (c columns) fieldAt(distance int) field {
	return field(slices.Index(c[:statusField], distance))
}

// isInsideStatement reports whether a distance from the offset lies anywhere in the statement's column.
func (c columns) isInsideStatement(distance int) bool {
	hasStatements := c[statementField] > 0
	return hasStatements && distance >= c[statementField] && distance < c[moduleField]
}

// valuesByColumn assigns the middle words to fields. It returns false unless each word lies where a column says.
func (r row) valuesByColumn(c columns) (values fieldValues, ok bool) {
	isOnOneLine := r.hasStatus() && r.status.line == r.offset.line
	if isOnOneLine && r.status.column-r.offset.column != c[statusField] {
		return fieldValues{}, false
	}
	current := noField
	for i, w := range r.middle {
		distance, isKnown := r.distanceFromOffset(w, c)
		if !isKnown {
			return fieldValues{}, false
		}
		startedField := c.fieldAt(distance)
		switch {
		case startedField == statementField && !strings.ContainsAny(w.text[:1], "0123456789*"):
			return fieldValues{}, false // The table has other columns than its cut heading was taken to have.
		case startedField > current:
			current = startedField
			values[current] = w.text
		case current == noField && w.frameNumber() > 0 && c.isInsideStatement(distance):
			// A statement's number need not start at the left of its column.
			current = statementField
			values[current] = w.text
		case current == unitField && w.directlyFollows(r.middle[i-1]):
			// A unit's name can hold blanks.
			values[current] += " " + w.text
		default:
			return fieldValues{}, false
		}
	}
	return values, true
}

// distanceFromOffset says how far a middle word would be from the offset if its row were on one line.
// In a row that was wrapped, the words on the status's line are measured back from the status.
func (r row) distanceFromOffset(w word, c columns) (distance int, isKnown bool) {
	if w.line == r.offset.line {
		return w.column - r.offset.column, true
	}
	if w.line != r.status.line {
		return 0, false
	}
	// Only a service level that fills its column is one blank from the status. Any other word there shows that blanks were lost.
	const serviceWidth = 8
	if r.status.directlyFollows(w) && len(w.text) != serviceWidth {
		return 0, false
	}
	return c[statusField] - (r.status.column - w.column), true
}

// serviceLevel matches what the Service column usually holds, such as UI81234, HLE77D0 or D1908.
var serviceLevel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[A-Z]{2}\d{5}|[HJ][A-Z]{2}\d\w{3}|D\d{4})$`)
})

// noNameWord stands in for noName, so that it counts as one word. A cleaned text has no NUL of its own.
const noNameWord = "\x00"

// valuesByShape assigns the middle words of a row that has lost its columns, by how they look.
// It also returns the words that could be either the load module or the program unit.
func (r row) valuesByShape() (values fieldValues, ambiguous []string) {
	words := strings.Fields(strings.Replace(joinWords(r.middle), noName, noNameWord, 1))
	if len(words) > 0 && isDecimal(words[0]) {
		values[statementField] = words[0]
		words = words[1:]
	}
	if endsWithService(words) {
		last := len(words) - 1
		values[serviceField] = words[last]
		words = words[:last]
	}
	if len(words) == 2 {
		values[moduleField] = words[0]
		values[unitField] = strings.Replace(words[1], noNameWord, noName, 1)
		return values, nil
	}
	if len(words) == 0 || words[0] == noNameWord {
		return values, nil
	}
	return values, words
}

func endsWithService(words []string) bool {
	if len(words) == 0 {
		return false
	}
	last := len(words) - 1
	// Among these fields only the unit is printed as noName, and only the service comes after the unit.
	followsUnit := last > 0 && words[last-1] == noNameWord
	return followsUnit || serviceLevel().MatchString(words[last])
}
