package ceedump

import (
	"strconv"

	"corestack/internal/report"
)

// A CEEDUMP's outline is the lines that start and end the report, and those that start each enclave and thread.

const reportEndID = "CEE3846I"

var (
	enclaveName = newPattern(`^\s*(\S+)`)
	threadID    = newPattern(`^\s*([0-9A-F]{16})\b`)
	tcbAddress  = newPattern(`TCB Address:\s*(` + hexAddress + `)`)
	// errnoLine stands near the end of a report, once for each thread.
	errnoLine = newKeywordPattern(`Thread Id \.+ (?P<thread>[0-9A-F]{16}) Errno \.+ (?P<errno>\d{1,9}) Errnojr(?: \.+ (?P<reason>`+hexWord+`))?`, "THREAD")
)

// readReportStart takes message CEE3845I. That follows the first page's heading, which may have started the incident already.
func (p *parser) readReportStart(message) {
	if current := p.currentIncident(); current.hasStartMessage || !current.isEmpty() {
		p.startIncident()
	}
	p.beginReport().hasStartMessage = true
}

// beginReport returns the current incident, without any storage that was printed before its start.
func (p *parser) beginReport() *incident {
	p.listing = nil
	in := p.currentIncident()
	*in.storage = storage{}
	return in
}

// readReportEnd takes message CEE3846I.
func (p *parser) readReportEnd(message) {
	p.currentIncident().hasEndMessage = true
	p.startIncident()
}

func (p *parser) readEnclaveStart(m message) {
	p.listing = nil
	p.enclave = enclaveName.capture(m.body)
}

// readThreadStart names a thread by its TCB where the text gives one, since a binary dump names it so.
func (p *parser) readThreadStart(m message) {
	p.listing = nil
	printedID := report.ThreadID(threadID.capture(m.body))
	t := p.startThread(printedID)
	t.printedID = printedID
	if tcb := parseAddress(tcbAddress.capture(m.body)); tcb != nil {
		t.id = report.ThreadID(tcb.String())
	}
}

func (p *parser) readErrno(m message) {
	number, _ := strconv.Atoi(m.heading.group("errno")) // The pattern allows only a few digits.
	in := p.currentIncident()
	if in.errnos == nil {
		in.errnos = map[report.ThreadID]errno{}
	}
	in.errnos[report.ThreadID(m.heading.group("thread"))] = errno{number: &number, reason: parseAddress(m.heading.group("reason"))}
}
