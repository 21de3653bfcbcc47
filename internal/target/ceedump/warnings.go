package ceedump

import (
	"strconv"
	"strings"

	"corestack/internal/report"
)

// maxListed bounds the items that one warning names.
const maxListed = 20

// warnings takes the threads in the order of the result, and a description of each failure that was not read.
func (p *parser) warnings(threads []*thread, joined *joinedAccounts, unread []string, isTruncated bool) []report.Warning {
	var warnings []report.Warning
	warn := func(w report.Warning) { warnings = append(warnings, w) }

	if p.budget.isExceeded {
		warn(report.LimitReached.Warn("the text is past the limit on lines, messages or traceback rows, so its end is not read; " +
			"cut it down to the report that matters"))
	}
	if numbers := ambiguousFrameNumbers(threads); len(numbers) > 0 {
		warn(report.AmbiguousText.Warn("the traceback's columns were lost, so the load module and program unit of DSA %s are left out; "+
			"save the text with its blanks, and with lines of 133 characters", shortList(numbers)))
	}
	if p.hasCutRows {
		warn(report.AmbiguousText.Warn("rows of the traceback are cut short or broken inside a word, so their last fields are missing or incomplete; " +
			"save the text with lines of 133 characters"))
	}
	if p.budget.hasTooManyAccounts() {
		warn(report.SeveralReports.Warn("only the first %d of %d conditions and messages were read; split the text", maxAccounts, p.budget.accounts))
	}
	if joined.hasTooManyComparisons() {
		warn(report.LimitReached.Warn("the text has too many messages and frames to compare, so one failure may be shown as several; split the text"))
	}
	if p.hasCutLocation {
		warn(report.AmbiguousText.Warn("a \"From entry point\" message is cut short or broken inside a word; save the whole of it"))
	}
	if len(unread) > 0 {
		warn(report.UnreadFailure.Warn("the text shows a failure that could not be read (%s); "+
			"save the whole of the job's output, with no line cut short", shortList(unread)))
	}
	if isTruncated {
		warn(report.TruncatedDump.Warn("a CEEDUMP in the text is cut short; save all of it, up to the message CEE3846I"))
	}
	if len(joined.incidents) > 1 {
		warn(report.SeveralReports.Warn("the text holds %d reports; the threads of all are shown, and the cause is that of number %d",
			len(joined.incidents), threads[0].incident.number))
	}
	return warnings
}

func ambiguousFrameNumbers(threads []*thread) []string {
	var numbers []string
	for _, t := range threads {
		for _, f := range t.frames {
			if len(f.ambiguous) > 0 {
				numbers = append(numbers, strconv.Itoa(f.number))
			}
		}
	}
	return numbers
}

func shortList(items []string) string {
	return strings.Join(items[:min(len(items), maxListed)], ", ")
}

// unreadFailures describes each failure that the text shows and the report does not. A gate must not pass such a text.
// leading is the incident of the first traceback. If that is cut, the doubt on its traceback says as much.
func (p *parser) unreadFailures(leading *incident) []string {
	var unread []string
	for _, in := range p.ceedumps {
		switch {
		case in.endsBeforeTraceback():
			unread = append(unread, "a CEEDUMP that ends before its traceback")
		case in != leading && in.isCut() && !in.hasFailedThread():
			unread = append(unread, "a CEEDUMP that ends before the thread that failed")
		}
	}
	if p.budget.hasTooManyAccounts() {
		unread = append(unread, "one past that limit") // It continues the warning about the limit.
	}
	return unread
}
