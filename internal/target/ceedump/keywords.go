package ceedump

import (
	"bytes"
	"slices"
	"strings"
)

// keywordPattern is a pattern that is looked for throughout a text. Package regexp
// searches at 1 MB a second, so the pattern is tried only where one of its keywords stands.
type keywordPattern struct {
	anchored *pattern
	keywords []string
}

// newKeywordPattern takes the words that a match can start with, in capitals and with blanks between them.
// Each # at the end of a keyword stands for a hex digit.
func newKeywordPattern(source, keywords string) keywordPattern {
	return keywordPattern{anchored: newPattern(`^(?:` + source + `)`), keywords: strings.Fields(keywords)}
}

func (k keywordPattern) occursIn(text string) bool {
	return len(k.findAll(text, 1)) > 0
}

// findAll returns up to limit matches that do not overlap, in order.
func (k keywordPattern) findAll(text string, limit int) []match {
	var matches []match
	lastEnd := 0
	for _, start := range k.candidates(text) {
		if start < lastEnd {
			continue
		}
		m := k.matchAt(text, start)
		if !m.found() {
			continue
		}
		matches = append(matches, m)
		if len(matches) == limit {
			break
		}
		lastEnd = m.end()
	}
	return matches
}

// matchAt tries the pattern at one position. The bounds of the result count from the start of the whole text.
func (k keywordPattern) matchAt(text string, start int) match {
	const maxMatchLength = 600
	m := k.anchored.find(firstBytes(text[start:], maxMatchLength))
	m.text = text
	for i, bound := range m.bounds {
		if bound >= 0 {
			m.bounds[i] = start + bound
		}
	}
	return m
}

// candidates returns the positions at which a keyword stands, in order.
func (k keywordPattern) candidates(text string) []int {
	// Only ASCII is changed, since strings.ToUpper can change a text's length.
	upper := []byte(text)
	for i, b := range upper {
		if b >= 'a' && b <= 'z' {
			upper[i] -= 'a' - 'A'
		}
	}
	var positions []int
	for _, keyword := range k.keywords {
		positions = append(positions, keywordPositions(keyword, upper)...)
	}
	slices.Sort(positions)
	return positions
}

func keywordPositions(keyword string, text []byte) []int {
	letters := []byte(strings.TrimRight(keyword, "#"))
	var positions []int
	for at := 0; ; at++ {
		distance := bytes.Index(text[at:], letters)
		if distance < 0 {
			return positions
		}
		at += distance
		digits := text[at+len(letters) : min(len(text), at+len(keyword))]
		isHex := len(bytes.Trim(digits, "0123456789ABCDEF")) == 0
		if isHex {
			positions = append(positions, at)
		}
	}
}
