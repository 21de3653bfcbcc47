package listing

import (
	"iter"
	"regexp"
	"slices"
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
	// dropsBlanks says that they were broken between words, and that the blanks there are gone.
	dropsBlanks bool
}

// measureWrapping goes by the lengths of the lines, since a break leaves no other trace.
func measureWrapping(lines iter.Seq[string]) wrapping {
	var counts [widestWrap + 1]int
	var endsInBlank [widestWrap + 1]bool
	widest := 0
	for line := range lines {
		if !strings.Contains(line, " ") {
			continue // a word that is too long is often left whole
		}
		width := utf8.RuneCountInString(line)
		if width > widestWrap {
			return wrapping{}
		}
		counts[width]++
		endsInBlank[width] = endsInBlank[width] || strings.HasSuffix(line, " ")
		widest = max(widest, width)
	}
	if widest < narrowestWrap {
		return wrapping{}
	}
	// A control character can make a line or two seem a little wider than the rest.
	const nearby, fewLines, manyLines, farMore = 4, 2, 20, 4
	width := widest
	for width > widest-nearby && counts[width] <= fewLines {
		width--
	}
	// Where nothing is dropped, a full line may end in a blank, and far more lines are full than are just short of it.
	isMostlyFull := counts[width] > max(manyLines, farMore*slices.Max(counts[width-nearby:width]))
	if endsInBlank[width] || isMostlyFull {
		return wrapping{width: width}
	}
	return wrapping{width: widest, dropsBlanks: true}
}

// rowStart matches the lines that a reader needs at the start of a line, so that none is taken for the rest of another.
var rowStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[01+-]? {0,5}[0-9A-F]{6}(?:[0-9A-F]{2})?[C*:]*(?: +\S| *$)` + // a row with a line number or an offset
		`|^[01+-]?(?: {33,48}| +(?:R:\w+ +)?(?:[0-9A-F]{5,8} +)+)\d+(?:[ +=]|$)` + // an assembler's statement with no location
		`|^[01+-]? *(?:PP \d{4}-|LineID|LINEID +PL|\S*Loc  |LOC  |Symbol  |Active Usings|CLASS |OFFSET =|End of comp|z/OS V|/\* |\*/ |-{15})` +
		`|^1[A-Z][A-Za-z]|M O D U L E|^Page +\d` + // a new page
		`|^[01+-]? +[0-9A-F]+ .* (?:CSECT|LABEL) |^.?\S* +(?:SD|ED|LD) `)
})

// references matches sequence numbers, and the cross references that COBOL prints after them.
var references = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:(?:\d+|IMP|EXT|IFN|UND) *)+$|^BL[A-Z]=`) })

// continues reports whether next is what did not fit on the line before it.
func (w wrapping) continues(before, next string) bool {
	used := utf8.RuneCountInString(before)
	word, _, _ := strings.Cut(next, " ")
	fitsNoMore := used+len(word) >= w.width
	var isBroken bool
	switch {
	case !w.dropsBlanks:
		isFull := used >= w.width || len(before) == w.width // some programs count bytes
		isBroken = isFull || strings.HasSuffix(before, " ") && fitsNoMore
	case references().MatchString(next):
		// These are from the columns beside the source, unless one is the last word of a source that reached the edge.
		isBroken = word == next && fitsNoMore
	default:
		// Any number of blanks may have gone, so the length says nothing. Most lines of a listing are indented, though.
		isBroken = word != ""
	}
	return isBroken && !rowStart().MatchString(next)
}

// gap returns the fewest blanks that can have been dropped between two lines.
func (w wrapping) gap(before, next string) string {
	if !w.dropsBlanks {
		return ""
	}
	word, _, _ := strings.Cut(next, " ")
	return strings.Repeat(" ", max(1, w.width+1-len(before)-len(word)))
}

// unwrapped yields the lines as they were printed, less their trailing blanks.
func unwrapped(lines iter.Seq[string]) iter.Seq[string] {
	const maxPieces = 3
	w := measureWrapping(lines)
	return func(yield func(string) bool) {
		var whole, last string
		pieces := maxPieces
		for line := range lines {
			if w.width != 0 && pieces < maxPieces && w.continues(last, line) {
				whole += w.gap(last, line) + line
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
