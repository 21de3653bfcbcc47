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
}

func newPattern(source string) *pattern {
	return &pattern{source: source}
}

func (p *pattern) regexp() *regexp.Regexp {
	p.once.Do(func() {
		p.compiled = regexp.MustCompile("(?is)" + strings.ReplaceAll(p.source, " ", `\s+`))
	})
	return p.compiled
}

// find returns the first match in text. If there is none, every group of the result is empty.
func (p *pattern) find(text string) match {
	return match{regexp: p.regexp(), text: text, bounds: p.regexp().FindStringSubmatchIndex(text)}
}

// findAll returns the matches that do not overlap, in order.
func (p *pattern) findAll(text string) []match {
	all := p.regexp().FindAllStringSubmatchIndex(text, -1)
	matches := make([]match, len(all))
	for i, bounds := range all {
		matches[i] = match{regexp: p.regexp(), text: text, bounds: bounds}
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

// whole returns all that the pattern matched.
func (m match) whole() string { return m.text[m.start():m.end()] }

// group returns a named group as it stands in the text. It is empty if the group took no part in the match.
func (m match) group(name string) string {
	return m.groupAt(m.regexp.SubexpIndex(name))
}

// groupStart returns where a named group starts in the text. The group must have taken part in the match.
func (m match) groupStart(name string) int {
	return m.bounds[2*m.regexp.SubexpIndex(name)]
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

// firstGroupName returns the name of the first group that is not empty.
func (m match) firstGroupName() string {
	for index, name := range m.regexp.SubexpNames() {
		if name != "" && m.groupAt(index) != "" {
			return name
		}
	}
	return ""
}

// collapseBlanks puts one blank between words, and none around them.
func collapseBlanks(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
