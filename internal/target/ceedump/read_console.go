package ceedump

import (
	"corestack/internal/arch"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// LE writes these messages to the console when it cannot write a CEEDUMP, as after a fault in its own handler.

const consoleID = "CEE0374C"

var (
	// consoleHeading takes in the id of the condition, so that this does not start a message of its own.
	consoleHeading = newKeywordPattern(`(?-i:CEE0374C CONDITION\s*=)\s*(?P<id>`+messageID+`)?`, consoleID)
	consoleProgram = newPattern(`RUNNING PROGRAM (?P<name>\S+)(?: WHICH STARTS AT (?P<entry>` + hexAddress + `))?`)
	consolePSW     = newPattern(`PSW (` + wholePSW + `)`)

	dumpAttempt = newKeywordPattern(`CEE3798I ATTEMPTING TO TAKE A DUMP FOR ABEND (?P<code>U\d{4})\b`, "CEE3798I")
)

// readConsoleCondition reads message CEE0374C.
func (p *parser) readConsoleCondition(m message) {
	const maxLength = 2000
	text := firstBytes(m.body, maxLength)
	n := &notice{kind: consoleCondition, condition: newCondition(statedMessage{id: m.heading.group("id")})}
	program := consoleProgram.find(text)
	if name := program.group("name"); name != "UNKNOWN" {
		n.program = name
	}
	state := &machineState{}
	if psw := consolePSW.find(text); psw.found() {
		state.readPSW(psw.groupAt(1))
		state.readRegisters(psw.rest())
	}

	n.frame = newFrame(n.program)
	if entry := parseAddress(program.group("entry")); entry != nil {
		n.frame.Entry = new(withoutModeBit(*entry))
	}
	if state.hasPSW {
		p.noteAddressingMode(state.Mode)
		n.state = state
		n.frame.PC = state.pc()
	}
	p.addNotice(n)
}

// returnAddressIn returns the value of a linkage's return register if that lies in the routine at entry, or nil.
func (s *machineState) returnAddressIn(entry report.Address) *report.Address {
	const standardReturn, xplinkReturn arch.Reg = 14, 7
	register := standardReturn
	if s.Mode == mvs.Mode64 {
		register = xplinkReturn
	}
	value, isKnown := s.Regs.Get(register)
	address := report.Address(s.Mode.Address(value))
	if !isKnown || address <= entry || address-entry > largeRoutine {
		return nil
	}
	return &address
}

// readDumpAttempt reads message CEE3798I, which names the abend that LE is about to issue.
func (p *parser) readDumpAttempt(m message) {
	abend := mvs.ParseAbend(m.heading.group("code"), "")
	p.addNotice(&notice{kind: dumpAttemptMessage, condition: &condition{abend: abend}})
}
