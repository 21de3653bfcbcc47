package ceedump

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// sectionKind says which reader a section goes to. Its value names a group in the pattern of all headings.
type sectionKind string

// These are the kinds of section.
const (
	// preamble is the text before the first heading.
	preamble       sectionKind = ""
	firstPage      sectionKind = "firstPage"
	reportStart    sectionKind = "reportStart"
	reportEnd      sectionKind = "reportEnd"
	enclaveStart   sectionKind = "enclaveStart"
	threadStart    sectionKind = "threadStart"
	entryTable     sectionKind = "entryTable"
	addressTable   sectionKind = "addressTable"
	pathTable      sectionKind = "pathTable"
	singleTable    sectionKind = "singleTable"
	conditionBlock sectionKind = "conditionBlock"
	locationLine   sectionKind = "locationLine"
	symptomDump    sectionKind = "symptomDump"
	// symptomHeading is the first line of a symptom dump, which a paste may lack.
	symptomHeading sectionKind = "symptomHeading"
	// skippedSection has no reader. Its heading serves only to end the section before it.
	skippedSection sectionKind = "skippedSection"
)

// sectionHeadings lists the words that start each kind of section, as for newKeywordPattern.
// Where two headings match at one place, the earlier in this list is taken.
var sectionHeadings = [...]struct {
	kind     sectionKind
	source   string
	keywords string
}{
	{kind: firstPage, source: firstPageTag, keywords: firstPageTag},
	{kind: reportStart, source: `CEE3845I`, keywords: "CEE384"},
	{kind: reportEnd, source: `CEE3846I`, keywords: "CEE384"},
	{kind: enclaveStart, source: `Information for enclave`, keywords: "INFORMATION"},
	{kind: threadStart, source: `Information for thread`, keywords: "INFORMATION"},
	{kind: singleTable, source: `DSA Addr Program Unit`, keywords: "DSA"},
	{kind: addressTable, source: `DSA DSA Addr`, keywords: "DSA"},
	{kind: pathTable, source: `DSA Entry Program Unit`, keywords: "DSA"},
	{kind: entryTable, source: `DSA Entry E Offset|Traceback:`, keywords: "DSA TRACEBACK:"},
	{
		kind: skippedSection,
		source: `PL/I Task Traceback:|Condition Information for Active Routines|Fully Qualified Names` +
			`|Parameters, Registers|Control Blocks|Run-Time Options`,
		keywords: "PL/I CONDITION FULLY PARAMETERS CONTROL RUN-TIME",
	},
	{kind: conditionBlock, source: `Condition Information for`, keywords: "CONDITION"},
	{kind: locationLine, source: `From (?:compile unit|entry point)`, keywords: "FROM"},
	{kind: symptomHeading, source: `IEA995I\s`, keywords: "IEA995I"},
	{kind: symptomDump, source: `(?-i:(?:SYSTEM|USER) COMPLETION CODE=\w+\s)`, keywords: "SYSTEM USER"},
}

// anySectionHeading matches every heading, each in a group that is named after its kind.
var anySectionHeading = sync.OnceValue(func() keywordPattern {
	var sources, keywords []string
	for _, heading := range sectionHeadings {
		sources = append(sources, fmt.Sprintf(`(?P<%s>%s)`, heading.kind, heading.source))
		keywords = append(keywords, strings.Fields(heading.keywords)...)
	}
	// Each keyword costs a pass over the text, so none is kept twice.
	slices.Sort(keywords)
	keywords = slices.Compact(keywords)
	return newKeywordPattern(strings.Join(sources, "|"), strings.Join(keywords, " "))
})

// section is the text from the start of one heading to the start of the next.
type section struct {
	kind sectionKind
	text string
	// start is the section's position in the whole text.
	start int
	// previous is the text of the section before this one.
	previous string
}

// splitSections stops at maxMatches headings, and says whether it did.
func splitSections(text string) (sections []section, reachedLimit bool) {
	headings := anySectionHeading().findAll(text, maxMatches)
	current := section{kind: preamble}
	for _, heading := range headings {
		current.text = text[current.start:heading.start()]
		sections = append(sections, current)
		current = section{kind: sectionKind(heading.firstGroupName()), start: heading.start(), previous: current.text}
	}
	current.text = text[current.start:]
	return append(sections, current), len(headings) == maxMatches
}
