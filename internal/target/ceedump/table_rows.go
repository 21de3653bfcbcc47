package ceedump

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// word is a run of characters between blanks, with its place in a section.
type word struct {
	text         string
	line, column int
	startsLine   bool
	endsLine     bool
}

// endColumn returns the column just after the word.
func (w word) endColumn() int { return w.column + utf8.RuneCountInString(w.text) }

// frameNumber returns zero if the word cannot be the number of a frame.
func (w word) frameNumber() int { return parseFrameNumber(w.text) }

func (w word) isOffset() bool { return parseOffset(w.text) != nil }

func (w word) isStatus() bool {
	return w.text == "Call" || w.text == "CALL" || w.isException()
}

// isException takes a status that the end of a line has cut short too.
func (w word) isException() bool {
	const status, shortest = "Exception", len("Exc")
	isWhole := w.text == status || w.text == "EXCEPTION"
	isCut := w.endsLine && len(w.text) >= shortest && w.text == firstBytes(status, len(w.text))
	return isWhole || isCut
}

// directlyFollows reports whether just one blank separates the word from an earlier one.
func (w word) directlyFollows(earlier word) bool {
	return w.line == earlier.line && w.column == earlier.endColumn()+1
}

func splitWords(text string) []word {
	const bytesPerWord = 14
	words := make([]word, 0, min(len(text)/bytesPerWord, maxWords))
	lineNumber := 0
	for line := range strings.SplitSeq(text, "\n") {
		words = appendWords(words, line, lineNumber)
		lineNumber++
	}
	return words
}

func appendWords(words []word, line string, lineNumber int) []word {
	first := len(words)
	column := 0
	for line != "" {
		if line[0] == ' ' {
			line = line[1:]
			column++
			continue
		}
		text, _, _ := strings.Cut(line, " ")
		text = withoutTouchingOffset(text)
		words = append(words, word{text: text, line: lineNumber, column: column})
		line = line[len(text):]
		column += utf8.RuneCountInString(text)
	}
	if len(words) > first {
		words[first].startsLine = true
		words[len(words)-1].endsLine = true
	}
	return words
}

// withoutTouchingOffset returns the name at the start of a word, if it fills its column and so touches its offset.
func withoutTouchingOffset(text string) string {
	const entryWidth, offsetWidth = 12, 1 + digits31Bit
	if len(text) == entryWidth+offsetWidth && parseOffset(text[entryWidth:]) != nil {
		return text[:entryWidth]
	}
	return text
}

func joinWords(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// row is one frame in the table of entries, as words. It may take several lines.
type row struct {
	number int
	name   string
	offset word
	// middle has the words between the offset and the status.
	middle []word
	// status is the zero word if it was cut off.
	status word
	// endsText says that no word follows the row.
	endsText bool
}

func (r row) hasStatus() bool { return r.status.text != "" }

// findRows finds rows by their offsets, since that is the one field which no row lacks.
// expected is the number that the first row should have.
func findRows(words []word, expected int) []row {
	var rows []row
	width := firstLineWidth(words)
	for {
		offsetAt := slices.IndexFunc(words, word.isOffset)
		if offsetAt < 0 {
			return withoutCutWords(rows, width)
		}
		head := words[:offsetAt]
		offset := words[offsetAt]
		words = words[offsetAt+1:]

		numberAt := findRowNumber(head, expected)
		if numberAt < 0 {
			continue
		}
		r := row{number: head[numberAt].frameNumber(), name: joinWords(head[numberAt+1:]), offset: offset}
		r.middle, r.status, words = splitRowEnd(words, offset.line)
		r.endsText = len(words) == 0
		rows = append(rows, r)
		expected = r.number + 1
	}
}

// firstLineWidth returns that of a table's heading.
func firstLineWidth(words []word) int {
	if last := slices.IndexFunc(words, func(w word) bool { return w.endsLine }); last >= 0 {
		return words[last].endColumn()
	}
	return 0
}

// withoutCutWords drops the last word of each row that lacks its status, unless a longer line shows that the cut came after it.
func withoutCutWords(rows []row, headingWidth int) []row {
	width := headingWidth
	for _, r := range rows {
		if len(r.middle) > 0 {
			width = max(width, r.middle[len(r.middle)-1].endColumn())
		}
	}
	for i, r := range rows {
		last := len(r.middle) - 1
		if last >= 0 && !r.hasStatus() && (r.endsText || r.middle[last].endColumn() == width) {
			rows[i].middle = r.middle[:last]
		}
	}
	return rows
}

// findRowNumber returns the index of a row's number among the words before its offset, or -1.
// A name can hold numbers too, so the expected number is preferred, and after it the last that could be one.
func findRowNumber(words []word, expected int) int {
	// A long name pushes the offset to the next line, and mail can wrap the name itself.
	const maxNameLines = 8
	numberAt := -1
	for i, w := range words {
		// A status ends an earlier row whose offset is lost, unless it stands where a routine's name does.
		couldBeName := i == numberAt+1
		if w.isStatus() && !couldBeName {
			numberAt = -1
			continue
		}
		// A row starts a line. Where the lines were joined, it follows the last row or the heading's last title.
		followsRow := i == 0 || strings.EqualFold(words[i-1].text, "Status")
		couldStartRow := w.startsLine || followsRow
		if !couldStartRow || w.frameNumber() == 0 {
			continue
		}
		if numberAt >= 0 && words[numberAt].frameNumber() == expected {
			continue
		}
		isNearOffset := words[len(words)-1].line-w.line < maxNameLines
		continuesTable := followsRow && w.frameNumber() == expected
		if isNearOffset || continuesTable {
			numberAt = i
		}
	}
	return numberAt
}

// splitRowEnd divides the words after a row's offset into the row's middle, its status, and what follows the row.
func splitRowEnd(words []word, offsetLine int) (middle []word, status word, rest []word) {
	next := slices.IndexFunc(words, func(w word) bool { return w.isStatus() || w.isOffset() })
	if next >= 0 && words[next].isStatus() {
		return words[:next], words[next], words[next+1:]
	}
	// A row whose status was cut off ends with its line.
	end := 0
	for end < len(words) && words[end].line == offsetLine {
		end++
	}
	return words[:end], word{}, words[end:]
}
