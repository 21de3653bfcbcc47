package ceedump

import (
	"strings"

	"corestack/internal/format/mvs"
)

// CICS reports the abend of a transaction, and before that any program check that caused it:
//
//	DFHAC2236 date time region Transaction ACCT abend ASRA in program ACCT01 term T001. Updates ...
//	DFHAC2206 time region Transaction ACCT failed with abend ASRA. Updates ...
//	DFHSR0001 region An abend (code 0C7/AKEA) has occurred at offset X'00001234' in program ACCT01.

var (
	transactionAbend = newKeywordPattern(`(?P<id>DFHAC22[03]6)\s`, "DFHAC22")
	regionAbend      = newKeywordPattern(`(?P<id>DFHSR0001|DFHAP0001)\s`, "DFHSR0001 DFHAP0001")

	cicsTime        = newPattern(`^(?:\S+ )?(\d\d:\d\d:\d\d)\s`)
	cicsTransaction = newPattern(`Transaction (\S+) \S`)
	cicsAbendCode   = newPattern(`abend ((?-i:[A-Z0-9@#$?]{4}))[\s.]`)
	cicsCodes       = newPattern(`\(code (?P<system>[0-9A-F]{3}|---)/(?P<own>\w{4})\)`)
	cicsOffset      = newPattern(`offset X'([0-9A-F]+)'`)
	cicsProgram     = newPattern(`in (?:program|module) (` + systemName + `)`)
)

func (p *parser) readTransactionAbend(m message) {
	if m.goesOnAsProse() {
		return
	}
	n := newCICSNotice(transactionAbendMessage, m)
	n.origin.Transaction = cicsTransaction.capture(n.message)
	n.setCICSCode(cicsAbendCode.capture(n.message + " "))
	p.addNotice(n)
}

func (p *parser) readRegionAbend(m message) {
	const unknownOffset = "FFFFFFFF"
	if m.goesOnAsProse() {
		return
	}
	n := newCICSNotice(regionAbendMessage, m)
	codes := cicsCodes.find(n.message)
	n.abend = mvs.ParseAbend("S"+codes.group("system"), "")
	if !n.abend.Occurred() {
		n.setCICSCode(codes.group("own"))
	}
	if offset := cicsOffset.capture(n.message); n.program != "" && offset != "" && !strings.HasPrefix(unknownOffset, offset) {
		n.frame = newFrame("")
		n.frame.Module = n.program
		n.frame.ModuleAddress = parseAddress(offset)
	}
	p.addNotice(n)
}

// newCICSNotice reads what all of CICS's messages have.
func newCICSNotice(kind noticeKind, m message) *notice {
	n := &notice{kind: kind, id: strings.ToUpper(m.heading.group("id")), condition: &condition{message: sentenceOf(m.text)}}
	n.origin.TimeOfDay = timeOfDay(cicsTime.capture(strings.TrimSpace(m.body)))
	if program := cicsProgram.capture(n.message); !strings.EqualFold(program, "unknown") {
		n.program = program
	}
	return n
}

// setCICSCode takes a transaction's abend code, or an empty text. CICS shows a user abend as its four digits.
func (c *condition) setCICSCode(code string) {
	c.abend = mvs.ParseAbend("U"+code, "")
	if !c.abend.Occurred() {
		c.cicsCode = code
	}
}

// These abends of CICS stand for one of the system's.
const (
	cicsProgramCheck = "ASRA"
	cicsSystemAbend  = "ASRB"
)

func cicsMeaning(code string) string {
	switch code {
	case cicsProgramCheck:
		return "program check under CICS"
	case cicsSystemAbend:
		return "system abend under CICS"
	case "AICA":
		return "runaway task: CICS took it for a loop"
	}
	return "abend of a CICS transaction"
}

// hasCICSCode reports whether CICS would end a transaction with a code because of a condition.
func (c *condition) hasCICSCode(code string) bool {
	switch {
	case c.cicsCode != "":
		return c.cicsCode == code
	case code == cicsProgramCheck && len(c.programChecks()) > 0:
		return true
	case code == cicsSystemAbend && c.abend.Occurred():
		return !c.abend.IsProgramCheck()
	}
	return strings.Contains(c.message, code)
}
