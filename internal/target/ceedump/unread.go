package ceedump

import (
	"slices"
	"strings"
)

// A failure that is not read must not pass unnoticed, or a gate would let a new crash through behind a known one.

var statedFailures = newKeywordPattern(statedFailure, statedFailureKeywords)

// noteUnreadSections looks for the parts of a dump that show a failure and that no reader takes.
func (p *parser) noteUnreadSections(sections []section) {
	hasUnreadDump := false
	hasUnreadRow := false
	for i, s := range sections {
		if s.kind == symptomHeading && !startsWithSymptomDump(sections[i+1:]) {
			hasUnreadDump = true
		}
		hasUnreadRow = hasUnreadRow || hasExceptionRow(s.unreadForRows())
	}
	if hasUnreadDump {
		p.unread = append(p.unread, "a symptom dump with no completion code")
	}
	if hasUnreadRow {
		p.unread = append(p.unread, "a row with the status Exception outside any traceback")
	}
}

func startsWithSymptomDump(sections []section) bool {
	const maxLineLength = 100
	if len(sections) == 0 || sections[0].kind != symptomDump {
		return false
	}
	return completionCodeOf(firstBytes(sections[0].text, maxLineLength)).Occurred()
}

// unreadForRows returns the part of a section in which readSection looks for no rows of a traceback.
func (s section) unreadForRows() string {
	switch s.kind {
	case entryTable, singleTable:
		return ""
	case preamble:
		return strings.TrimSuffix(s.text, lastBytes(s.text, shortSectionSize))
	case locationLine:
		return strings.TrimPrefix(s.text, firstBytes(s.text, shortSectionSize))
	}
	return s.text
}

// hasExceptionRow splits into words only the few lines before each status, since most of a text is no table.
func hasExceptionRow(text string) bool {
	const maxRowLength = 400
	isException := func(r row) bool { return strings.EqualFold(r.status.text, "Exception") }
	for _, status := range []string{"Exception\n", "EXCEPTION\n"} {
		for piece := range strings.SplitAfterSeq(text, status) {
			if !strings.HasSuffix(piece, status) {
				break
			}
			words := splitWords(lastBytes(piece, maxRowLength))
			if slices.ContainsFunc(findRows(words, 1), isException) {
				return true
			}
		}
	}
	return false
}

// unreadInCutReports describes each CEEDUMP that is cut before it shows a failure.
// The leading one is left out, since the doubt on the first traceback says as much.
func unreadInCutReports(incidents []*incident, leading *incident) []string {
	var unread []string
	for _, in := range incidents {
		if in != leading && in.isCut() && !in.hasFailedThread() {
			unread = append(unread, "a CEEDUMP that ends before the thread that failed")
		}
	}
	return unread
}

// unreadPastLimit describes the accounts that were too many to read. It continues the warning about that limit.
func unreadPastLimit(b budget) []string {
	if !b.hasTooManyAccounts() {
		return nil
	}
	return []string{"one past that limit"}
}

// unreadSigns names the signs in a text that no account took and that none of the failures explains.
func unreadSigns(text string, readIDs map[int]bool, failures []*thread) []string {
	const maxDetailLength = 250
	explainer := newExplainer(failures)
	matches := statedFailures.findAll(text, maxMatches)
	var unread []string
	count := 0
	for i, m := range matches {
		if readIDs[m.start()] {
			continue
		}
		count++
		if count > maxSigns {
			return append(unread, "more messages than can be compared")
		}
		end := len(text)
		if i+1 < len(matches) {
			end = matches[i+1].start()
		}
		s := readSign(m, firstBytes(text[m.end():end], maxDetailLength))
		if !explainer.explain(s) && !slices.Contains(unread, s.name) {
			unread = append(unread, s.name)
		}
		if len(unread) == maxListed {
			break
		}
	}
	return unread
}
