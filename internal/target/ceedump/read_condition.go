package ceedump

import (
	"cmp"
	"strings"

	"corestack/internal/format/le"
	"corestack/internal/report"
)

// A CEEDUMP's condition block has several parts. Each is read by itself, since a paste may have any few of them.

var (
	blockDSA          = newPattern(`\(DSA address (` + hexAddress + `)\)`)
	blockCIB          = newPattern(`CIB Address:\s*(` + hexAddress + `)`)
	labelledCondition = newKeywordPattern(`(?:Current|(?P<original>Original)) Condition:\s*(?P<id>`+messageID+`)`, "CURRENT ORIGINAL")
	blockLocation     = newKeywordPattern(`Program Unit:`, "PROGRAM")
	entryLabel        = newPattern(`Entry:`)
	statementLabel    = newPattern(`Statement:`)
	// statementAndOffset follows the last of those labels.
	statementAndOffset = newPattern(`^\s*(?P<statement>\S*?)\s*Offset:\s*(?P<offset>` + signedOffset + `)?`)

	blockInterruption = newPattern(`ILC\.+ (?P<length>\d{4}) Interruption Code\.+ (?P<code>[0-9A-F]{4})\b`)
	blockPSW          = newPattern(`PSW\.+ (` + wholePSW + `)`)
)

// blockPart is one of the parts, in the order in which they are printed.
type blockPart int

const (
	headingPart blockPart = iota
	currentPart
	originalPart
	locationPart
	machineStatePart
)

// block is a condition block, as far as it has been read.
type block struct {
	lastPart          blockPart
	current, original statedMessage
	frame             *frame
	hasLocation       bool
	state             *machineState
	warnings          []report.Message
}

// blockFor returns the block that a part belongs to. A part that is out of order is of another block, which has lost its heading.
func (p *parser) blockFor(part blockPart) *block {
	if p.block != nil && p.block.lastPart >= part {
		p.endBlock()
	}
	if p.block == nil {
		p.block = &block{frame: newFrame("")}
	}
	p.block.lastPart = part
	return p.block
}

func (p *parser) readBlockHeading(m message) {
	f := p.blockFor(headingPart).frame
	dsa := blockDSA.capture(m.body)
	p.noteAddressWidth(dsa)
	f.DSA = parseAddress(dsa)
	f.CIB = addressOrZero(blockCIB.capture(m.body))
}

func (p *parser) readLabelledCondition(m message) {
	const nextLabel = "LOCATION:"
	stated := statedMessage{id: m.heading.group("id")}
	text := strings.TrimRight(m.body, " \n")
	if end := len(text) - len(nextLabel); end >= 0 && startsWithKeyword(text[end:], nextLabel) {
		stated.text = text[:end]
	} else {
		stated.text = ownLines(m.body)
	}
	if m.heading.group("original") != "" {
		p.blockFor(originalPart).original = stated
	} else {
		p.blockFor(currentPart).current = stated
	}
}

func (p *parser) readBlockLocation(m message) {
	f := frameOfBlockLocation(m.body)
	if f == nil {
		p.endMessage()
		return
	}
	b := p.blockFor(locationPart)
	// A paste may have the block's message without its label.
	if b.cause().id == "" && p.waiting != nil {
		b.current = p.takeMessage()
		b.current.text = ownLines(b.current.text)
		b.warnings = p.takeWarnings()
	}
	p.endMessage()
	f.merge(b.frame)
	b.frame = f
	b.hasLocation = true
}

// frameOfBlockLocation takes what follows "Program Unit:". It returns nil if that is cut before the end of the entry's name.
func frameOfBlockLocation(text string) *frame {
	const maxNumbersLength = 300
	entry := entryLabel.find(text)
	if !entry.found() {
		return nil
	}
	statement := statementLabel.findFrom(text, entry.end())
	if !statement.found() {
		return nil
	}
	numbers := statementAndOffset.find(firstBytes(statement.rest(), maxNumbersLength))
	f := newFrame(collapseBlanks(text[entry.end():statement.start()]))
	f.CompileUnit = knownOrEmpty(collapseBlanks(text[:entry.start()]))
	f.Statement = knownOrEmpty(numbers.group("statement"))
	f.Offset = parseOffset(numbers.group("offset"))
	return f
}

// readMachineState reads the part that a block has for a program check or an abend.
func (p *parser) readMachineState(m message) {
	state := &machineState{}
	interruption := blockInterruption.find(m.body)
	state.readInterruption(interruption.group("length"), interruption.group("code"))
	if psw := blockPSW.find(m.body); psw.found() {
		state.readPSW(psw.groupAt(1))
		state.readRegisters(psw.rest())
	}
	p.blockFor(machineStatePart).state = state
}

// endBlock adds the condition of the block that was being read, if any, to the current thread.
func (p *parser) endBlock() {
	b := p.block
	p.block = nil
	if b == nil || b.cause().id == "" && !b.hasLocation || !p.budget.allowAccount() {
		return
	}
	c := newCondition(b.cause())
	c.position = p.position
	c.originalID = strings.Clone(b.original.id)
	c.frame = b.frame
	c.related = b.warnings
	if b.state != nil {
		c.state = b.state
		c.frame.PC = b.state.pc()
		// The interruption code is the abend's reason, but only if it is that of the program check which the message names.
		if abend := b.state.Abend(); abend.Occurred() && abend.System == c.abend.System {
			c.abend = abend
		}
	}
	t := p.currentThread()
	t.conditions = append(t.conditions, c)
}

// cause picks the message that names the cause. The current one often says only that the original was not handled.
func (b *block) cause() statedMessage {
	if b.current.id == le.Unhandled {
		return cmp.Or(b.original, b.current)
	}
	return cmp.Or(b.current, b.original)
}
