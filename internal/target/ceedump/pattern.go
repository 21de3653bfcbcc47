package ceedump

import (
	"regexp"
	"strings"
	"sync"
)

// pattern is a regular expression for what z/OS prints. A blank in its source stands for any white space,
// since a line can be wrapped at any blank. It ignores case, since NATLANG(UEN) prints everything in capitals,
// and its dot matches a line's end. It is compiled when first used, so that other inputs do not pay for it.
type pattern struct {
	source   string
	once     sync.Once
	compiled *regexp.Regexp
	// lead is what every match starts with, in capitals. If there is one, compiled matches only at the start of a text.
	lead string
}

func newPattern(source string) *pattern {
	return &pattern{source: source}
}

func (p *pattern) regexp() *regexp.Regexp {
	p.once.Do(func() {
		source := strings.ReplaceAll(p.source, " ", `\s+`)
		if !strings.HasPrefix(source, "^") {
			lead, _ := regexp.MustCompile(source).LiteralPrefix()
			p.lead = strings.ToUpper(lead)
		}
		if p.lead != "" {
			source = "^(?:" + source + ")"
		}
		p.compiled = regexp.MustCompile("(?is)" + source)
	})
	return p.compiled
}

// find returns the first match in text. If there is none, every group of the result is empty.
func (p *pattern) find(text string) match {
	return p.findFrom(text, 0)
}

// findFrom tries the pattern only where its lead stands, since package regexp is slow to search for a text in any case.
func (p *pattern) findFrom(text string, from int) match {
	compiled := p.regexp()
	if p.lead == "" {
		return p.matchIn(text, from, len(text))
	}
	for at := from; at < len(text); at++ {
		const caseBit = 'a' - 'A'
		if text[at]|caseBit != p.lead[0]|caseBit || !startsWithKeyword(text[at:], p.lead) {
			continue
		}
		if m := p.matchIn(text, at, len(text)); m.found() {
			return m
		}
	}
	return match{regexp: compiled, text: text}
}

// matchIn runs the expression on a part of a text. The bounds of the result count from the start of the whole text.
func (p *pattern) matchIn(text string, start, end int) match {
	bounds := p.regexp().FindStringSubmatchIndex(text[start:end])
	for i, bound := range bounds {
		if bound >= 0 {
			bounds[i] = start + bound
		}
	}
	return match{regexp: p.regexp(), text: text, bounds: bounds}
}

// findAll returns the matches that do not overlap, in order. The pattern must not match an empty text.
func (p *pattern) findAll(text string) []match {
	var matches []match
	for m := p.find(text); m.found(); m = p.findFrom(text, m.end()) {
		matches = append(matches, m)
	}
	return matches
}

// capture is for a pattern with one group. It returns that group of the first match, with its blanks collapsed.
func (p *pattern) capture(text string) string {
	const onlyGroup = 1
	return collapseBlanks(p.find(text).groupAt(onlyGroup))
}

// match is the result of looking for a pattern in a text.
type match struct {
	regexp *regexp.Regexp
	text   string
	// bounds has a start and an end in text for the whole match, and then for each group. It is nil if nothing matched.
	bounds []int
}

func (m match) found() bool { return m.bounds != nil }
func (m match) start() int  { return m.bounds[0] }
func (m match) end() int    { return m.bounds[1] }

// rest returns the text after the match.
func (m match) rest() string { return m.text[m.end():] }

// group returns a named group as it stands in the text. It is empty if the group took no part in the match.
func (m match) group(name string) string {
	return m.groupAt(m.regexp.SubexpIndex(name))
}

// phrase returns a named group that may be padded or wrapped, with its blanks collapsed.
func (m match) phrase(name string) string {
	return collapseBlanks(m.group(name))
}

func (m match) groupAt(index int) string {
	if !m.found() {
		return ""
	}
	start := m.bounds[2*index]
	end := m.bounds[2*index+1]
	if start < 0 {
		return ""
	}
	return m.text[start:end]
}

// collapseBlanks puts one blank between words, and none around them. The result is a copy, so that it does not keep a long text in memory.
func collapseBlanks(text string) string {
	return strings.Clone(strings.Join(strings.Fields(text), " "))
}
