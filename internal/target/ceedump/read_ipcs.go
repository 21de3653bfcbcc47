package ceedump

import (
	"strings"

	"corestack/internal/format/mvs"
)

// IPCS formats a binary dump. Of its reports, only the symptom string is read, and any traceback of LE's:
//
//	PIDS/5752SC1CJ RIDS/MODULE#L RIDS/CSECT AB/S00C4 PRCS/00000011 REGS/0C560 RIDS/RECOVERY#R

var (
	symptomString = newKeywordPattern(`(?-i:AB/(?P<code>S0[0-9A-F]{3}|U\d{4})\b)`, "AB/")
	// symptomsBefore name the module and the control section.
	symptomsBefore = newPattern(`(?-i:(?:[PR]IDS/\S+ )*)$`)
	symptomsAfter  = newPattern(`^(?: (?-i:(?:PRCS|RIDS|PIDS|REGS|VALU|FLDS|ADRS))/\s?\S+)*`)
	symptomReason  = newPattern(`PRCS/(` + hexWord + `)`)

	// ipcsReport matches the titles of the other reports.
	ipcsReport = newKeywordPattern(
		`(?-i:(?P<title>IPCS PRINT LOG|IPCS OUTPUT STREAM|LANGUAGE ENVIRONMENT DATA|SYSTEM TRACE TABLE|DIAGNOSTIC DATA REPORT|`+
			`SEARCH ARGUMENT ABSTRACT|MVS Diagnostic Worksheet|SYSTEM STATUS:|CPU STATUS:)|BLS\d{5}I\s)`,
		"IPCS LANGUAGE SYSTEM DIAGNOSTIC SEARCH MVS CPU BLS",
	)
)

func (p *parser) readSymptomString(m message) {
	const reach = 200
	preceding := m.heading.text[:m.heading.start()]
	before := symptomsBefore.findFrom(preceding, max(0, len(preceding)-reach))
	after := symptomsAfter.find(firstBytes(m.body, reach))
	symptoms := collapseBlanks(m.heading.text[before.start() : m.heading.end()+after.end()])
	abend := mvs.ParseAbend(m.heading.group("code"), symptomReason.capture(symptoms))
	p.addNotice(&notice{kind: symptomList, condition: &condition{abend: abend, message: truncateMessage(symptoms)}})
}

// readIPCSReport notes what the text is, for the error in case it shows nothing that is read.
func (p *parser) readIPCSReport(m message) {
	const anyReport = "output of IPCS"
	title := strings.TrimSuffix(m.heading.phrase("title"), ":")
	isGeneral := title == "" || strings.HasPrefix(title, "IPCS")
	switch {
	case !isGeneral && (p.otherReport == "" || p.otherReport == anyReport):
		p.otherReport = anyReport + " (" + title + ")"
	case p.otherReport == "":
		p.otherReport = anyReport
	}
}
