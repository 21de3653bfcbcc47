package ceedump

import (
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// labelledMessage matches a message in a condition block, up to the next label.
const labelledMessage = `\s*(?P<id>` + messageID + `)(?P<text>.*?)(?:Original Condition:|Location:|Machine State:|$)`

var (
	blockCurrentMessage  = newPattern(`Current Condition:` + labelledMessage)
	blockOriginalMessage = newPattern(`Original Condition:` + labelledMessage)
	blockLocation        = newPattern(`Program Unit:(?P<unit>.*?)Entry:(?P<entry>.*?)Statement:(?P<statement>.*?)Offset:\s*(?P<offset>` + signedOffset + `)`)
	blockDSA             = newPattern(`\(DSA address (` + hexAddress + `)\)`)
	blockCIB             = newPattern(`CIB Address:\s*(` + hexAddress + `)`)
	blockPSW             = newPattern(`PSW\.+ (` + hexAddress + ` ` + hexAddress + `)`)
	blockInterruption    = newPattern(`Interruption Code\.+ ([0-9A-F]{4})\b`)
)

// readConditionBlock reads a CEEDUMP's "Condition Information for" block, and adds the condition to the current thread.
// start is the block's position in the whole text.
func (p *parser) readConditionBlock(text string, start int) {
	// A block's messages precede its location, so any after that are of another block that lost its heading.
	location := blockLocation.find(text)
	messages := text
	if location.found() {
		messages = text[:location.start()]
	}
	current := blockCurrentMessage.find(messages)
	original := blockOriginalMessage.find(messages)
	p.noteReadID(current, start)
	p.noteReadID(original, start)

	message := causeMessage(current, original)
	c := newCondition(message.group("id"), message.group("text"))
	c.originalID = original.group("id")
	if !message.found() && !location.found() {
		return
	}

	c.frame = frameOfBlockLocation(location)
	dsa := blockDSA.capture(text)
	p.noteAddressWidth(dsa)
	c.frame.DSA = parseAddress(dsa)
	c.frame.CIB = addressOrZero(blockCIB.capture(text))
	c.readMachineState(text)

	t := p.currentThread()
	t.conditions = append(t.conditions, c)
}

// causeMessage picks the message that names the cause. The current one often says only that the original was not handled.
func causeMessage(current, original match) match {
	currentNamesCause := current.found() && current.group("id") != le.Unhandled
	if currentNamesCause || !original.found() {
		return current
	}
	return original
}

// frameOfBlockLocation returns a frame with nothing in it if the block has no location.
func frameOfBlockLocation(location match) *frame {
	f := newFrame(location.phrase("entry"))
	f.CompileUnit = knownOrEmpty(location.phrase("unit"))
	f.Statement = knownOrEmpty(location.phrase("statement"))
	f.Offset = parseOffset(location.group("offset"))
	return f
}

// readMachineState reads the PSW and the interruption code, which a block has for a program check or an abend.
func (c *condition) readMachineState(text string) {
	if psw := blockPSW.capture(text); psw != "" {
		c.frame.PC = new(report.Address(parsePSW(psw).Address))
	}
	code := parseAddress(blockInterruption.capture(text))
	if code == nil {
		return
	}
	// The interruption code is the abend's reason, but only if it is that of the program check which the message names.
	abend := mvs.Interruption{Code: uint64(*code)}.Abend()
	if abend.Occurred() && abend.System == c.abend.System {
		c.abend = abend
	}
}
