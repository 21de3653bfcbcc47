package ceedump

import (
	"regexp"
	"slices"
	"strings"
)

// marks is a pattern that is looked for throughout a text. It is tried only where
// one of its first words stands, since package regexp searches at 1 MB a second.
type marks struct {
	*regexp.Regexp
	// firstWords are in capitals. A # at the end of one stands for a hex digit.
	firstWords []string
}

func newMarks(source, firstWords string) marks {
	return marks{Regexp: compile(`^(?:` + source + `)`), firstWords: strings.Fields(firstWords)}
}

// mark is a match. Its groups are as FindStringSubmatch gives them.
type mark struct {
	start, end int
	groups     []string
}

// find returns the first matches that do not overlap, in order.
func (m marks) find(text string, most int) []mark {
	const maxLength = 600
	upper := []byte(text)
	for i, b := range upper {
		if b >= 'a' && b <= 'z' {
			upper[i] -= 'a' - 'A'
		}
	}
	var starts []int
	for _, word := range m.firstWords {
		starts = append(starts, keywordPositions(word, upper)...)
	}
	slices.Sort(starts)
	var found []mark
	end := 0
	for _, start := range starts {
		if start < end {
			continue
		}
		if groups := m.FindStringSubmatch(text[start:min(len(text), start+maxLength)]); groups != nil {
			end = start + len(groups[0])
			found = append(found, mark{start: start, end: end, groups: groups})
		}
		if len(found) == most {
			break
		}
	}
	return found
}
