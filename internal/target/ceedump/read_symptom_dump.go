package ceedump

import (
	"encoding/hex"
	"strings"

	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// pswAndInterruption matches the end of the line that shows the PSW, in a symptom dump or a listing.
const pswAndInterruption = `(?P<psw>` + wholePSW + `)(?: ILC (?P<length>\d\d?) INTC (?P<code>[0-9A-F]{4}|[0-9A-F]{2})\b)?`

var (
	// symptomDumpHeading matches the id with the completion code after it, or either alone.
	symptomDumpHeading = newKeywordPattern(
		`(?:IEA995I SYMPTOM DUMP OUTPUT[\s\d]*)?(?-i:(?P<type>SYSTEM|USER) COMPLETION CODE\s*=\s*(?P<code>\w+))|(?-i:IEA995I SYMPTOM)`,
		"IEA995I SYSTEM USER",
	)
	symptomReasonCode = newPattern(`^ REASON CODE\s*=\s*(` + hexWord + `)`)
	symptomASID       = newPattern(`ASID=([0-9A-F]{4})\b`)
	symptomStamp      = newPattern(`TIME=(?P<time>\S+)(?: SEQ=(?P<sequence>\d+))?`)
	symptomPSW        = newPattern(`PSW AT TIME OF ERROR ` + pswAndInterruption)
	// moduleAtPSW follows the word ACTIVE in a symptom dump, and PSW in a listing.
	moduleAtPSW      = newPattern(`MODULE ADDRESS\s*=\s*\w+(?: OFFSET\s*=\s*(?:(?P<offset>` + hexAddress + `)|\w*))? 0?NAME\s*=\s*(?P<name>\S+)`)
	symptomData      = newPattern(`DATA AT PSW (?P<address>` + hexAddress + `) -(?P<words>(?: ` + hexWord + `){1,3})`)
	symptomRegisters = newPattern(`(?:\bAR/GR|\bGPR|\bGR) 0[:-]`)
)

// symptomAccount is a symptom dump, or the head of a listing, which says the same. Its condition has no frame if it is cut before the PSW.
type symptomAccount struct {
	*condition
	origin origin
	// stamp is the dump's time and sequence number.
	stamp string
	// isAbendCall says that the PSW follows the ABEND macro's SVC.
	isAbendCall bool
	storage     *storage
}

// module is empty if the dump does not name one.
func (s *symptomAccount) module() string {
	if s.frame == nil {
		return ""
	}
	return s.frame.Module
}

// addSymptomDump returns a new account, which has only its abend.
func (p *parser) addSymptomDump(abend mvs.Abend) *symptomAccount {
	dump := &symptomAccount{condition: &condition{abend: abend, position: p.position}, storage: &storage{}}
	if p.budget.allowAccount() {
		p.symptomDumps = append(p.symptomDumps, dump)
	}
	return dump
}

// readSymptomDump reads message IEA995I, which the system writes to the job log.
func (p *parser) readSymptomDump(m message) {
	const maxDumpLength = 4000
	text, _, _ := strings.Cut(firstBytes(m.body, maxDumpLength), "END OF SYMPTOM")
	code := m.heading.group("code")
	abend := completionCode(m.heading.group("type"), code, symptomReasonCode.capture(text))
	isNormalEnd := code != "" && strings.Trim(code, "0") == "" && !startsWithKeyword(m.text, "IEA995I")
	if isNormalEnd {
		return
	}
	p.dropBareHeading()
	dump := p.addSymptomDump(abend)
	dump.origin.asid = parseASID(symptomASID.capture(text))
	stamp := symptomStamp.find(text)
	dump.origin.TimeOfDay = timeOfDay(stamp.group("time"))
	if sequence := stamp.group("sequence"); sequence != "" {
		dump.stamp = stamp.group("time") + " " + sequence
	}

	psw := symptomPSW.find(text)
	if !p.readPSWLine(dump, psw) {
		return
	}
	details := psw.rest()
	dump.readModule(details)
	if data := symptomData.find(details); data.found() {
		code, _ := hex.DecodeString(strings.Join(strings.Fields(data.group("words")), "")) // The pattern allows only whole words.
		start := withoutModeBit(addressOrZero(data.group("address")))
		dump.storage.add(run{start: uint64(start), length: uint64(len(code)), data: code})
	}
	if registers := symptomRegisters.find(details); registers.found() {
		dump.state.readRegisters(details[registers.start():])
	}
}

// dropBareHeading forgets the last dump if that is only the first line of this one, as when another line has come between them.
func (p *parser) dropBareHeading() {
	if len(p.symptomDumps) == 0 {
		return
	}
	last := p.symptomDumps[len(p.symptomDumps)-1]
	if last.position == p.position-1 && !last.abend.Occurred() && last.stamp == "" {
		p.symptomDumps = p.symptomDumps[:len(p.symptomDumps)-1]
	}
}

// completionCode takes SYSTEM or USER, and the code's digits. It returns the zero abend if some of those are missing.
func completionCode(issuer, digits, reason string) mvs.Abend {
	switch {
	case issuer == "SYSTEM" && len(digits) == len("0C4"):
		return mvs.ParseAbend("S"+digits, reason)
	case issuer == "USER" && len(digits) == len("4039"):
		return mvs.ParseAbend("U"+digits, reason)
	}
	return mvs.Abend{}
}

// readPSWLine takes a match of pswAndInterruption, and gives the dump its frame. It reports whether there is a PSW.
func (p *parser) readPSWLine(dump *symptomAccount, line match) bool {
	state := &machineState{}
	state.readPSW(line.group("psw"))
	if !state.hasPSW {
		return false
	}
	state.readInterruption(line.group("length"), line.group("code"))
	p.noteAddressingMode(state.Mode)
	dump.state = state
	dump.frame = newFrame("")
	dump.frame.PC = state.pc()

	// The line shows the instruction that caused the abend only for a program check and for the ABEND macro's SVC.
	dump.isAbendCall = state.IsAbendCall()
	if state.hasInterruption && (dump.abend.IsProgramCheck() || dump.isAbendCall) {
		dump.frame.CallInstruction = new(report.Address(state.FailingInstruction()))
	}
	return true
}

// readModule takes the load module that the PSW points into and the offset in it, if the system knew them.
func (s *symptomAccount) readModule(text string) {
	module := moduleAtPSW.find(text)
	if name := module.group("name"); name != "" && name != "UNKNOWN" {
		s.frame.Module = name
		s.frame.ModuleAddress = parseAddress(module.group("offset"))
	}
}
