package listing

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// A mail program or a terminal wraps lines at a width between these. Every page heading is wider.
const (
	narrowestWrap = 64
	widestWrap    = 112
)

// wrapping is how a text's lines were broken. Its zero value says that they were not.
type wrapping struct {
	width int
	// isExact says that they were broken at that column, and not at the last blank before it.
	isExact bool
}

// measureWrapping goes by the lengths of the lines, since a break leaves no other trace.
func measureWrapping(lines iter.Seq[string]) wrapping {
	const longestUsualWord = 8
	var counts [widestWrap + 1]int
	widest := 0
	for line := range lines {
		width := utf8.RuneCountInString(line)
		if width <= widestWrap {
			counts[width]++
			widest = max(widest, width)
		} else if strings.Contains(strings.TrimSpace(line), " ") {
			return wrapping{}
		}
	}
	if widest < narrowestWrap {
		return wrapping{}
	}
	almostFull := 0
	for _, count := range counts[widest-longestUsualWord : widest] {
		almostFull += count
	}
	return wrapping{width: widest, isExact: counts[widest] > almostFull}
}

// rowStart matches the lines that a reader needs at the start of a line, so that none is taken for the rest of another.
var rowStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[01+-]? *[0-9A-F]{6}(?:[0-9A-F]{2})?[C*:]* +\S` + // a row with a line number or an offset
		`|^[01+-]? +(?:R:\w+ +)?(?:[0-9A-F]{5,8} +)*\d+[ +=]+[A-Z*$#@.&]` + // an assembler's statement with no location
		`|^[01+-]? *(?:PP \d{4}-|LineID|LINEID +PL|\S*Loc  |LOC  |Symbol  |CLASS |OFFSET =|End of comp)` +
		`| (?:CSECT|LABEL|SD|ED|LD) `)
})

// continues reports whether next is what did not fit on the line before it.
func (w wrapping) continues(before, next string) bool {
	word, _, _ := strings.Cut(strings.TrimLeft(next, " "), " ")
	used := utf8.RuneCountInString(before)
	isFull := used == w.width
	if !w.isExact {
		isFull = word != "" && used+len(" ")+utf8.RuneCountInString(word) > w.width
	}
	return isFull && !rowStart().MatchString(next)
}

// unwrapped yields the lines as they were printed, less their trailing blanks.
func unwrapped(lines iter.Seq[string]) iter.Seq[string] {
	const maxPieces = 3
	w := measureWrapping(lines)
	return func(yield func(string) bool) {
		var whole, last string
		pieces := 0
		for line := range lines {
			if w.width != 0 && pieces < maxPieces && w.continues(last, line) {
				if !w.isExact && !strings.HasSuffix(whole, " ") {
					whole += " "
				}
				whole += line
				pieces++
			} else {
				if !yield(strings.TrimRight(whole, " ")) {
					return
				}
				whole = line
				pieces = 1
			}
			last = line
		}
		yield(strings.TrimRight(whole, " "))
	}
}
