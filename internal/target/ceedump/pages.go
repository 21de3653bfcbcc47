package ceedump

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// pageHeading matches the heading of a CEEDUMP's page, with its second line of ids. A leading 1 is the carriage control for a new page.
var pageHeading = newKeywordPattern(
	`1?CEE3DMP V(?P<version>\d+)\s*R(?P<release>\d+)\.\d+:`+
		`(?:(?P<titleAndDate>.{0,200}?)Page:\s*(?P<page>\d+)|[^\n]*)`+
		`(?P<ids>(?:\s+[0-]?(?:ASID|Job ID|Job name|Step name|UserID|Parent PID|PID|User name|Task Number|Transaction ID):\s*\S+)*)`,
	"1CEE3DMP CEE3DMP",
)

// A heading's date has one of these forms.
const (
	longDate  = `\w{3} \w{3} \d+ \d+:\d\d:\d\d \d{4}`  // Thu Dec 15 13:41:49 2022
	shortDate = `\d+/\d+/\d+ \d+:\d\d:\d\d(?: [AP]M)?` // 04/13/10 8:41:40 AM
)

var (
	headingTitle       = newPattern(`^(.*?)\s*(?:` + longDate + `|` + shortDate + `)?\s*$`)
	headingFailure     = newPattern(`(unhandled condition)`)
	headingASID        = newPattern(`ASID:\s*(\w+)`)
	headingJob         = newPattern(`Job name:\s*(\S+)`)
	headingStep        = newPattern(`Step name:\s*(\S+)`)
	headingTransaction = newPattern(`Transaction ID:\s*(\S+)`)
	headingPID         = newPattern(`PID:\s*(\d+)`)
)

// firstPageTag starts the marker that replaces the heading of a report's first page.
// Older releases show the start of a report in no other way.
const firstPageTag = "CEE3DMP-FIRST-PAGE"

// firstPageFields reads what firstPageMarker wrote.
var firstPageFields = newPattern(`^\S+ <(?P<asid>\S*)> <(?P<job>\S*)> <(?P<step>\S*)> <(?P<transaction>\S*)> <(?P<failure>[^>]*)>`)

// removePageHeadings takes the headings out, since one can fall inside any block, and notes what they say.
func (p *parser) removePageHeadings(text string) string {
	var body strings.Builder
	lastEnd := 0
	for i, heading := range pageHeading.findAll(text, maxMatches) {
		body.WriteString(text[lastEnd:heading.start()])
		lastEnd = heading.end()

		isFirstPage := heading.group("page") == "1"
		if isFirstPage {
			body.WriteString(firstPageMarker(heading))
		}
		if isFirstPage || i == 0 {
			p.readPageHeading(heading)
		}
	}
	return body.String() + text[lastEnd:]
}

// readPageHeading fills in what is not yet known about the dump.
func (p *parser) readPageHeading(heading match) {
	dump := &p.dump
	ids := heading.group("ids")
	dump.Release = cmp.Or(dump.Release, heading.group("version")+"."+heading.group("release"))
	dump.Title = cmp.Or(dump.Title, headingTitle.capture(heading.group("titleAndDate")))
	dump.ASID = cmp.Or(dump.ASID, addressOrZero(headingASID.capture(ids)))
	dump.Job = cmp.Or(dump.Job, headingJob.capture(ids))
	if dump.PID == 0 {
		dump.PID, _ = strconv.ParseUint(headingPID.capture(ids), 10, 64)
	}
}

// firstPageMarker keeps the things in a heading that differ from one report to the next.
func firstPageMarker(heading match) string {
	ids := heading.group("ids")
	failure := headingFailure.capture(heading.group("titleAndDate"))
	return fmt.Sprintf("%s <%s> <%s> <%s> <%s> <%s>", firstPageTag,
		headingASID.capture(ids), headingJob.capture(ids), stepName(ids), headingTransaction.capture(ids), failure)
}

// stepName is empty for a step that has no name, where the next word is the next field's label.
func stepName(ids string) string {
	name := headingStep.capture(ids)
	if strings.Contains(name, ":") {
		return ""
	}
	return name
}

// readFirstPageMarker notes the first page of a report.
func (p *parser) readFirstPageMarker(text string) {
	if current := p.currentIncident(); current.hasFirstPage || !current.isEmpty() {
		p.startIncident()
	}
	marker := firstPageFields.find(text)
	in := p.currentIncident()
	in.hasFirstPage = true
	in.origin = origin{
		asid:        addressOrZero(marker.group("asid")),
		job:         marker.group("job"),
		step:        marker.group("step"),
		transaction: marker.group("transaction"),
	}
	in.announcesFailure = marker.phrase("failure") != ""
}
