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
	symptomPSW   = newPattern(`PSW AT TIME OF ERROR (?P<psw>` + pswWord + `{4}|` + pswWord + `{2})` +
		`(?:ILC (?P<length>\d) INTC (?P<code>[0-9A-F]+))?`)
	symptomModule = newPattern(`ACTIVE (?:LOAD )?MODULE ADDRESS=\w+ OFFSET=(?P<offset>\w+) NAME=(?P<name>\S+)`)
)

// readSymptomDump reads message IEA995I, which the system writes to the job log, from its completion code on.
func (p *parser) readSymptomDump(text string) {
	const maxDumpLength = 4000
	text, _, _ = strings.Cut(firstBytes(text, maxDumpLength), "END OF SYMPTOM")
	completion := symptomAbend.find(text)
	abend := mvs.ParseAbend(completion.group("letter")+completion.group("code"), completion.group("reason"))
	if !abend.Occurred() {
		return
	}
	p.codes.addAbend(abend)
	p.dump.ASID = cmp.Or(p.dump.ASID, addressOrZero(symptomASID.capture(text)))

	c := &condition{abend: abend}
	if pswLine := symptomPSW.find(text); pswLine.found() {
		psw := parsePSW(pswLine.phrase("psw"))
		p.noteAddressingMode(psw.Mode)
		c.frame = newFrame("")
		c.frame.PC = new(report.Address(psw.Address))
		c.frame.CallInstruction = failingInstruction(psw, pswLine, abend)
		c.frame.Module, c.frame.ModuleAddress = activeModule(text)
	}
	p.symptomDumps = append(p.symptomDumps, c)
}

// failingInstruction returns the address of the instruction that caused an abend, or nil.
// The PSW's line shows it only for a program check and for the ABEND macro's SVC.
func failingInstruction(psw mvs.PSW, pswLine match, abend mvs.Abend) *report.Address {
	length, err := strconv.ParseUint(pswLine.group("length"), 10, 8)
	if err != nil {
		return nil // The line ends after the PSW.
	}
	state := mvs.State{PSW: psw}
	state.Length = length
	state.Code = uint64(addressOrZero(pswLine.group("code")))
	if !abend.IsProgramCheck() && !state.IsAbendCall() {
		return nil
	}
	return new(report.Address(state.FailingInstruction()))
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
