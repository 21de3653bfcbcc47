package ceedump

import (
	"cmp"

	"corestack/internal/format/mvs"
)

// The system reports a step's abend in the job's log, and again among the job's messages:
//
//	IEF450I job [step [jobstep]] - ABEND=S0C7 U0000 REASON=00000007
//	IEF472I job [step [jobstep]] - COMPLETION CODE - SYSTEM=0C7 USER=0000 REASON=00000007

var (
	// stepEndHeading takes in the word COMPLETION, which could start a listing. It matches the id alone if no names follow.
	stepEndHeading = newKeywordPattern(
		`IEF4(?:50|72)I(?: (?P<job>\S+)(?: (?P<step>[^\s-]\S*))??(?: (?P<jobStep>[^\s-]\S*))?? (?:-\s*)?(?:ABEND|COMPLETION)|\s)`,
		"IEF450I IEF472I",
	)
	stepEndCodes = newPattern(`^(?:\s*=\s*S|\s+S| CODE (?:- )?SYSTEM=)(?P<system>[0-9A-F]{3})\b` +
		`(?: U(?:SER=)?(?P<user>\d{4})\b)?(?: REASON=(?P<reason>` + hexWord + `))?(?:[\s\d-]*TIME=(?P<time>[\d.]{8}))?`)
)

func (p *parser) readStepEnd(m message) {
	if m.heading.group("job") == "" && m.goesOnAsProse() {
		return
	}
	codes := stepEndCodes.find(m.body)
	code := "S" + codes.group("system")
	if code == "S000" {
		code = "U" + codes.group("user")
	}
	n := &notice{kind: stepEnd, condition: &condition{abend: mvs.ParseAbend(code, codes.group("reason"))}}
	n.origin.job = m.heading.group("job")
	n.origin.Step = cmp.Or(m.heading.group("step"), m.heading.group("jobStep"))
	if m.heading.group("step") != "" {
		n.origin.jobStep = m.heading.group("jobStep")
	}
	n.origin.TimeOfDay = timeOfDay(codes.group("time"))
	p.addNotice(n)
}
