package ceedump

import (
	"cmp"
	"strconv"
	"strings"

	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// pswWord is four bytes of a PSW, and what separates them from the next four.
const pswWord = `(?:[0-9A-F]{8}[\s_]*)`

var (
	// The first letter of SYSTEM or USER is also the first letter of the abend, as in S0C4 and U4039.
	symptomAbend = newPattern(`^(?P<letter>[SU])\w+ COMPLETION CODE=(?P<code>\w+)(?: REASON CODE=(?P<reason>\w+))?`)
	symptomASID  = newPattern(`ASID=([0-9A-F]{4})\b`)
	symptomStamp = newPattern(`(TIME=\S+ SEQ=\d+)`)
	symptomPSW   = newPattern(`PSW AT TIME OF ERROR (?P<psw>` + pswWord + `{4}|` + pswWord + `{2})` +
		`(?:ILC (?P<length>\d) INTC (?P<code>[0-9A-F]+))?`)
	symptomModule = newPattern(`ACTIVE (?:LOAD )?MODULE ADDRESS=\w+ OFFSET=(?P<offset>\w+) NAME=(?P<name>\S+)`)
)

// symptomAccount is a symptom dump. Its condition has no frame if the dump is cut before the PSW.
type symptomAccount struct {
	*condition
	asid report.Address
	// stamp is the dump's time and sequence number.
	stamp string
	// isAbendCall says that the PSW follows the ABEND macro's SVC.
	isAbendCall bool
}

// module is empty if the dump does not name one.
func (s *symptomAccount) module() string {
	if s.frame == nil {
		return ""
	}
	return s.frame.Module
}

// readSymptomDump reads message IEA995I, which the system writes to the job log, from its completion code on.
func (p *parser) readSymptomDump(text string) {
	const maxDumpLength = 4000
	text, _, _ = strings.Cut(firstBytes(text, maxDumpLength), "END OF SYMPTOM")
	abend := completionCodeOf(text)
	if !abend.Occurred() {
		return
	}
	dump := &symptomAccount{
		condition: &condition{abend: abend},
		asid:      addressOrZero(symptomASID.capture(text)),
		stamp:     symptomStamp.capture(text),
	}
	p.dump.ASID = cmp.Or(p.dump.ASID, dump.asid)

	if pswLine := symptomPSW.find(text); pswLine.found() {
		psw := parsePSW(pswLine.phrase("psw"))
		p.noteAddressingMode(psw.Mode)
		dump.frame = newFrame("")
		dump.frame.PC = new(report.Address(psw.Address))
		dump.frame.Module, dump.frame.ModuleAddress = activeModule(text)
		dump.readInterruption(psw, pswLine)
	}
	p.symptomDumps = append(p.symptomDumps, dump)
}

// completionCodeOf returns the zero abend unless a text starts with a symptom dump's completion code.
func completionCodeOf(text string) mvs.Abend {
	completion := symptomAbend.find(text)
	return mvs.ParseAbend(completion.group("letter")+completion.group("code"), completion.group("reason"))
}

// readInterruption finds the instruction that caused the abend.
// The PSW's line shows it only for a program check and for the ABEND macro's SVC.
func (s *symptomAccount) readInterruption(psw mvs.PSW, pswLine match) {
	length, err := strconv.ParseUint(pswLine.group("length"), 10, 8)
	if err != nil {
		return // The line ends after the PSW.
	}
	state := mvs.State{PSW: psw}
	state.Length = length
	state.Code = uint64(addressOrZero(pswLine.group("code")))
	s.isAbendCall = state.IsAbendCall()
	if s.abend.IsProgramCheck() || s.isAbendCall {
		s.frame.CallInstruction = new(report.Address(state.FailingInstruction()))
	}
}

// activeModule returns the load module that the PSW points into and the offset in it, if the system knew them.
func activeModule(text string) (name string, offset *report.Address) {
	module := symptomModule.find(text)
	name = module.group("name")
	if name == "UNKNOWN" {
		return "", nil
	}
	return name, parseAddress(module.group("offset"))
}
