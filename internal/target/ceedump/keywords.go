package ceedump

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// keywordPattern is a pattern that is looked for throughout a text. Package regexp
// searches at 1 MB a second, so the pattern is tried only where one of its keywords stands.
type keywordPattern struct {
	anchored *pattern
	keywords []string
	// phrase is the source in capitals, if that is only plain words. Those are compared without the pattern, which is faster.
	phrase string
	// alone searches for this pattern only.
	alone func() *searcher
}

// newKeywordPattern takes the words that a match can start with, in capitals and with blanks between them.
// Each has at least three characters, and a # in one stands for a digit after the first three.
func newKeywordPattern(source, keywords string) *keywordPattern {
	k := &keywordPattern{anchored: newPattern(`^(?:` + source + `)`), keywords: strings.Fields(keywords)}
	if regexp.QuoteMeta(source) == source {
		k.phrase = strings.ToUpper(source)
	}
	k.alone = sync.OnceValue(func() *searcher { return newSearcher([]*keywordPattern{k}) })
	return k
}

// matchAt tries the pattern at one position.
func (k *keywordPattern) matchAt(text string, at int) match {
	const longestMatch = 600
	switch {
	case !k.mayStart(text[at:]):
		return match{}
	case k.phrase == "":
		return k.anchored.matchIn(text, at, min(len(text), at+longestMatch))
	}
	length := phraseLength(text[at:], k.phrase)
	if length == 0 {
		return match{}
	}
	return match{text: text, bounds: []int{at, at + length}}
}

// searcher looks for several patterns in one pass.
type searcher struct {
	patterns []*keywordPattern
	// mayStart is indexed by the hash of a text's first three characters, and candidates has the patterns to try for such a hash.
	mayStart   [1 << (3 * hashBits)]bool
	candidates map[int][]int
}

// hashBits is how many bits of a character the hash keeps. They are the same for a small letter and its capital.
const hashBits = 5

// nextHash adds a character to the hash of the two before it.
func nextHash(hash int, character byte) int {
	const characterMask, hashMask = 1<<hashBits - 1, 1<<(3*hashBits) - 1
	return (hash<<hashBits | int(character&characterMask)) & hashMask
}

func newSearcher(patterns []*keywordPattern) *searcher {
	s := &searcher{patterns: patterns, candidates: map[int][]int{}}
	for index, k := range patterns {
		for _, keyword := range k.keywords {
			hash := nextHash(nextHash(nextHash(0, keyword[0]), keyword[1]), keyword[2])
			s.mayStart[hash] = true
			if !slices.Contains(s.candidates[hash], index) {
				s.candidates[hash] = append(s.candidates[hash], index)
			}
		}
	}
	return s
}

// all yields the matches that do not overlap, in order, each with the index of its pattern.
func (s *searcher) all(text string) iter.Seq2[int, match] {
	return func(yield func(int, match) bool) {
		index, m := s.next(text, 0)
		for m.found() && yield(index, m) {
			index, m = s.next(text, m.end())
		}
	}
}

// next returns the first match at or after a position. Where several patterns match at one place, it takes the first.
func (s *searcher) next(text string, from int) (int, match) {
	const hashedBefore = 2
	hash := 0
	for last := from; last < len(text); last++ {
		hash = nextHash(hash, text[last])
		if !s.mayStart[hash] || last-hashedBefore < from {
			continue
		}
		for _, index := range s.candidates[hash] {
			if m := s.patterns[index].matchAt(text, last-hashedBefore); m.found() {
				return index, m
			}
		}
	}
	return 0, match{}
}

func (k *keywordPattern) mayStart(text string) bool {
	for _, keyword := range k.keywords {
		if startsWithKeyword(text, keyword) {
			return true
		}
	}
	return false
}

// startsWithKeyword takes a keyword in capitals, and ignores the case of the text.
func startsWithKeyword(text, keyword string) bool {
	if len(text) < len(keyword) {
		return false
	}
	for i := range len(keyword) {
		letter := text[i]
		if letter >= 'a' && letter <= 'z' {
			letter -= 'a' - 'A'
		}
		isWantedDigit := keyword[i] == '#' && letter >= '0' && letter <= '9'
		if letter != keyword[i] && !isWantedDigit {
			return false
		}
	}
	return true
}

// phraseLength returns how much of the start of a text is a phrase, or zero. The phrase is in capitals, and a blank in it stands for any white space.
func phraseLength(text, phrase string) int {
	rest := text
	for {
		word, others, hasMore := strings.Cut(phrase, " ")
		if !startsWithKeyword(rest, word) {
			return 0
		}
		rest = rest[len(word):]
		if !hasMore {
			return len(text) - len(rest)
		}
		next := strings.TrimLeft(rest, " \n")
		if len(next) == len(rest) {
			return 0
		}
		rest = next
		phrase = others
	}
}
