package ceedump

import (
	"strconv"
	"strings"

	"corestack/internal/report"
)

// maxListed bounds the items that one warning names.
const maxListed = 20

// warnings takes the threads in the order of the result, and a description of each failure that was not read.
func (p *parser) warnings(threads []*thread, incidentCount int, unread []string) []report.Warning {
	var warnings []report.Warning
	warn := func(w report.Warning) { warnings = append(warnings, w) }

	if p.budget.isExceeded {
		warn(report.LimitReached.Warn("the text is past the limit on lines, sections or traceback rows, so its end is not read; " +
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
	if p.hasCutLocation {
		warn(report.AmbiguousText.Warn("a \"From entry point\" message is cut short or broken inside a word; save the whole of it"))
	}
	if len(unread) > 0 {
		warn(report.UnreadFailure.Warn("the text shows a failure that could not be read (%s); "+
			"save the whole of the job's output, with no line cut short", shortList(unread)))
	}
	if p.dump.Truncated {
		warn(report.TruncatedDump.Warn("a CEEDUMP in the text is cut short; save all of it, up to the message CEE3846I"))
	}
	if incidentCount > 1 {
		warn(report.SeveralReports.Warn("the text holds %d reports; the threads of all are shown, and the cause is that of number %d",
			incidentCount, threads[0].incident.number))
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
