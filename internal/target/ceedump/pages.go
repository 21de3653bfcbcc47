package ceedump

import (
	"strconv"
	"strings"
	"time"
)

// pageHeading matches the start of the heading of a CEEDUMP's page. A leading 1 is the carriage control for a new page,
// and CEE5DMP is the name under VSE.
var pageHeading = newKeywordPattern(`1?CEE[35]DMP V(?P<version>\d+)\s*R(?P<release>\d+)\.\d+:`, "1CEE#DMP CEE3DMP CEE5DMP")

var (
	pageNumber = newPattern(`Page:\s*(\d+)`)
	// headingDate matches "Thu Dec 15 13:41:49 2022" or "04/13/10 8:41:40 AM" at the end of a text whose blanks are collapsed.
	headingDate = newPattern(`(?P<long>\w{3} \w{3} \d+ \d+:\d\d:\d\d \d{4})$|(?P<short>\d[\d/.-]{5,9} (?P<time>\d+[:.]\d\d[:.]\d\d)(?: [AP]M)?)$`)
)

// page is a heading, split into its parts.
type page struct {
	// number is empty if the heading is cut before it.
	number       string
	titleAndDate string
	ids          []labelledID
	// rest is the text after the heading.
	rest string
}

type labelledID struct{ label, value string }

// splitPage takes the text after the start of a heading.
func splitPage(text string) page {
	const maxTitleLength = 220
	pg := page{ids: make([]labelledID, 0, len(idLabels))}
	if number := pageNumber.find(firstBytes(text, maxTitleLength)); number.found() {
		pg.number = number.groupAt(1)
		pg.titleAndDate = text[:number.start()]
		pg.rest = text[number.end():]
	} else if lineEnd := strings.IndexByte(firstBytes(text, maxTitleLength), '\n'); lineEnd >= 0 {
		pg.rest = text[lineEnd:]
	} else {
		pg.rest = text
	}
	for pg.takeID() {
	}
	return pg
}

// idLabels are those on a heading's second line.
var idLabels = [...]string{"ASID:", "JOB ID:", "JOB NAME:", "STEP NAME:", "USERID:", "PARENT PID:", "PID:", "USER NAME:", "TASK NUMBER:", "TRANSACTION ID:"}

// takeID moves past the next id of a heading, and reports whether there is one.
func (pg *page) takeID() bool {
	label, rest := cutIDLabel(pg.rest)
	if label == "" || len(pg.ids) == len(idLabels) {
		return false
	}
	pg.rest = rest
	id := labelledID{label: label}
	if value := strings.TrimLeft(rest, " \n"); startsWithID(value) {
		id.value = leadingRun(value, func(r rune) bool { return r != ' ' && r != '\n' })
		pg.rest = value[len(id.value):]
	}
	pg.ids = append(pg.ids, id)
	return true
}

// startsWithID reports whether the text after a label starts with its value. A step may have no name, and a line may be cut before one.
func startsWithID(text string) bool {
	const longestOpening = len("Information for")
	if label, _ := cutIDLabel(text); label != "" {
		return false
	}
	_, opening := lineOpenings().next(firstBytes(text, longestOpening), 0)
	return !opening.found() || opening.start() > 0
}

// cutIDLabel returns the label that a text starts with, after any blanks and carriage control. It is empty if there is none.
func cutIDLabel(text string) (label, rest string) {
	text = strings.TrimLeft(text, " \n")
	if text != "" && (text[0] == '0' || text[0] == '-') {
		text = text[1:]
	}
	for _, label := range idLabels {
		if length := phraseLength(text, label); length > 0 {
			return label, text[length:]
		}
	}
	return "", text
}

// removePageHeadings takes the headings out, since one can fall inside any block.
// That of page 1 stays, since older releases show the start of a report in no other way.
func (p *parser) removePageHeadings(text string) string {
	var body strings.Builder
	kept := 0
	for _, heading := range pageHeading.alone().all(text) {
		if heading.start() < kept || !p.budget.allowMessage() {
			continue
		}
		pg := splitPage(heading.rest())
		if p.firstHeading == nil {
			p.firstHeading = new(pg.origin(heading))
		}
		if pg.number == "1" {
			continue
		}
		body.Grow(len(text) - kept)
		body.WriteString(text[kept:heading.start()])
		kept = len(text) - len(pg.rest)
	}
	if kept == 0 {
		return text
	}
	body.WriteString(text[kept:])
	return body.String()
}

// readFirstPage notes the first page of a report.
func (p *parser) readFirstPage(m message) {
	if current := p.currentIncident(); current.hasFirstPage || !current.isEmpty() {
		p.startIncident()
	}
	in := p.beginReport()
	in.hasFirstPage = true
	in.origin = splitPage(m.body).origin(m.heading)
	in.announcesFailure = strings.Contains(strings.ToLower(in.title), "unhandled condition")
}

// origin returns what a heading says.
func (pg page) origin(heading match) origin {
	o := origin{release: heading.group("version") + "." + heading.group("release")}
	o.readTitleAndDate(collapseBlanks(pg.titleAndDate))
	for _, id := range pg.ids {
		id.value = strings.Clone(id.value)
		switch id.label {
		case "ASID:":
			o.asid = parseASID(id.value)
		case "JOB ID:":
			o.JobID = id.value
		case "JOB NAME:":
			o.job = id.value
		case "STEP NAME:":
			o.Step = id.value
		case "PID:":
			o.pid, _ = strconv.ParseUint(id.value, 10, 64)
		case "TASK NUMBER:":
			o.Task = id.value
		case "TRANSACTION ID:":
			o.Transaction = id.value
		}
	}
	return o
}

// readTitleAndDate takes a short date only in the form of the United States, which has AM or PM.
// The option COUNTRY chooses among others, in which the day cannot be told from the month.
func (o *origin) readTitleAndDate(text string) {
	const longestDate = len("Thu Dec 15 13:41:49 2022")
	o.title = text
	date := headingDate.findFrom(text, max(0, len(text)-longestDate))
	if !date.found() {
		return
	}
	o.title = strings.TrimSpace(text[:date.start()])
	for _, layout := range [...]string{"Mon Jan 2 15:04:05 2006", "01/02/06 3:04:05 PM"} {
		if when, err := time.Parse(layout, text[date.start():]); err == nil {
			o.setTime(when)
			return
		}
	}
	if !strings.HasSuffix(text, "M") {
		o.TimeOfDay = timeOfDay(date.group("time"))
	}
}
