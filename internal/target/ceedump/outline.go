package ceedump

import "corestack/internal/report"

// A CEEDUMP's outline is the lines that start and end the report, and those that start each enclave and thread.

var (
	enclaveName = newPattern(`enclave (\S+)`)
	threadID    = newPattern(`thread ([0-9A-F]{16})\b`)
	tcbAddress  = newPattern(`TCB Address:\s*(` + hexAddress + `)`)
)

// readReportStart takes message CEE3845I. That follows the first page's heading, which may have started the incident already.
func (p *parser) readReportStart() {
	if current := p.currentIncident(); current.hasStartMessage || !current.isEmpty() {
		p.startIncident()
	}
	p.currentIncident().hasStartMessage = true
}

// readReportEnd takes message CEE3846I.
func (p *parser) readReportEnd() {
	p.currentIncident().hasEndMessage = true
	p.startIncident()
}

func (p *parser) readEnclaveStart(text string) {
	p.enclave = enclaveName.capture(text)
}

// readThreadStart names a thread by its TCB where the text gives one, since a binary dump names it so.
func (p *parser) readThreadStart(text string) {
	id := threadID.capture(text)
	if tcb := parseAddress(tcbAddress.capture(text)); tcb != nil {
		id = tcb.String()
	}
	p.startThread(report.ThreadID(id))
}

// noteCutReports looks for CEEDUMPs that lack their end, once all sections are read.
func (p *parser) noteCutReports() {
	for _, in := range p.incidents {
		if in.isCut() {
			p.dump.Truncated = true
		}
		if in.endsBeforeTraceback() {
			p.unread = append(p.unread, "a CEEDUMP that ends before its traceback")
		}
	}
}
