package ceedump

import (
	"regexp"
	"slices"
	"strings"
)

// firstPage is left in the text where the heading of a report's first page was.
const firstPage = "CEE3DMP-FIRST-PAGE"

// compile compiles a pattern in which a blank stands for any white space, since
// a line can be wrapped at any blank. NATLANG(UEN) prints all in capitals.
func compile(source string) *regexp.Regexp {
	return regexp.MustCompile("(?is)" + strings.ReplaceAll(source, " ", `\s+`))
}

// part is a kind of section of the text.
type part string

// The kinds of part. They name the groups of grammar.section.
const (
	preamble      part = ""
	pageOne       part = "page"
	reportStart   part = "start"
	reportEnd     part = "end"
	enclave       part = "enclave"
	threadStart   part = "thread"
	entryTable    part = "entries"
	addressTable  part = "addresses"
	pathTable     part = "paths"
	singleTable   part = "single"
	conditionInfo part = "condition"
	location      part = "location"
	symptoms      part = "symptoms"
)

// grammar is compiled when a text is read, so that other inputs do not pay for it.
type grammar struct {
	pageHeading, section marks
	cached               map[string]*regexp.Regexp
}

func newGrammar() *grammar {
	return &grammar{
		pageHeading: newMarks(`1?CEE3DMP V(\d+)\s*R(\d+)\.\d+:(?:(.{0,200}?)Page:\s*(\d+)|[^\n]*)`+
			`((?:\s+[0-]?(?:ASID|Job ID|Job name|Step name|UserID|Parent PID|PID|User name|Task Number|Transaction ID):\s*\S+)*)`, "1CEE3DMP CEE3DMP"),
		section: newMarks(`(?P<page>`+firstPage+`)|(?P<start>CEE3845I)|(?P<end>CEE3846I)|(?P<enclave>Information for enclave)|(?P<thread>Information for thread)|`+
			`(?P<single>DSA Addr Program Unit)|(?P<addresses>DSA DSA Addr)|(?P<paths>DSA Entry Program Unit)|(?P<entries>DSA Entry E Offset|Traceback:)|`+
			`(?P<other>PL/I Task Traceback:|Condition Information for Active Routines|Fully Qualified Names|Parameters, Registers|Control Blocks|Run-Time Options)|`+
			`(?P<condition>Condition Information for)|(?P<location>From (?:compile unit|entry point))|(?P<symptoms>(?-i:(?:SYSTEM|USER) COMPLETION CODE=\w+\s))`,
			firstPage+" CEE384 INFORMATION DSA TRACEBACK: PL/I CONDITION FULLY PARAMETERS CONTROL RUN-TIME FROM SYSTEM USER"),
		cached: map[string]*regexp.Regexp{},
	}
}

// find returns the groups of a pattern's first match in text, with their white space
// evened out. They are all empty if there is no match.
func (g *grammar) find(source, text string) []string {
	if g.cached[source] == nil {
		g.cached[source] = compile(source)
	}
	groups := make([]string, g.cached[source].NumSubexp()+1)
	for i, group := range g.cached[source].FindStringSubmatch(text) {
		groups[i] = collapseBlanks(group)
	}
	return groups[1:]
}

// section is the text from one mark to the next.
type section struct {
	kind part
	// before is the section that precedes it.
	text, before string
}

func (g *grammar) sections(text string) []section {
	found := []section{{kind: preamble}}
	start := 0
	for _, m := range g.section.find(text, maxMatches) {
		before := text[start:m.start]
		found[len(found)-1].text = before
		kind := g.section.SubexpNames()[1+slices.IndexFunc(m.groups[1:], func(group string) bool { return group != "" })]
		found, start = append(found, section{kind: part(kind), before: before}), m.start
	}
	found[len(found)-1].text = text[start:]
	return found
}
