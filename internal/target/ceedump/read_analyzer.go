package ceedump

import (
	"strings"

	"corestack/internal/format/mvs"
)

// Fault Analyzer sums up a failure in one line. Its offset is in the program, which is a compile unit:
//
//	IDI0002I Module PAYROLL, program PAYCALC, offset X'3D4': Abend S0C7 (Data Exception)
//	IDI0002I Module PAYROLL, program PAYCALC, source line # 31: CICS abend ASRA

var (
	analyzerSummary = newKeywordPattern(`IDI0002I\s`, "IDI0002I")
	analyzerPlace   = newPattern(`^\s*Module (?P<module>[^\s,]+)(?:, (?:program|CSECT) (?P<program>[^\s,:]+))?` +
		`(?:, source line #\s*(?P<line>\d+)\s*[,:])?(?:,? offset X'(?P<offset>[0-9A-F]+)')?\s*[,:]?`)
	analyzerAbend = newPattern(`(?:CICS abend (?P<cics>\w{4})|Abend (?P<code>S[0-9A-F]{3}|U-?\d{4}))\b(?:-\s*X'(?P<reason>[0-9A-F]+)')?`)
)

func (p *parser) readAnalyzerSummary(m message) {
	const maxLength = 300
	if m.goesOnAsProse() {
		return
	}
	text := firstBytes(m.body, maxLength)
	abend := analyzerAbend.find(text)
	n := &notice{kind: analyzerLine, condition: &condition{}}
	n.setCICSCode(abend.group("cics"))
	if code := abend.group("code"); code != "" {
		n.abend = mvs.ParseAbend(strings.ToUpper(strings.Replace(code, "-", "", 1)), abend.group("reason"))
	}

	place := analyzerPlace.find(text)
	isWhole := place.found() && strings.ContainsAny(text[:place.end()], ",:")
	if isWhole {
		n.program = place.group("module")
		n.frame = newFrame("")
		n.frame.Module = place.group("module")
		n.frame.Statement = place.group("line")
		offset := parseHexOffset(place.group("offset"))
		if offset != nil || n.frame.Statement != "" {
			n.frame.CompileUnit = place.group("program")
		}
		if n.frame.CompileUnit != "" {
			n.frame.unitOffset = offset
		} else {
			n.frame.ModuleAddress = parseAddress(place.group("offset"))
		}
	}
	p.addNotice(n)
}
