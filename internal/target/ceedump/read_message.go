package ceedump

import "corestack/internal/report"

var (
	// lastMessage matches the last message in a text, and all that follows it.
	lastMessage = newPattern(`^.*(?P<id>` + messageID + `)(?P<text>.*)$`)

	messageLocation = newPattern(`^From (?:compile unit (?P<unit>.*?) at )?entry point (?P<entry>.*?)` +
		`(?: at statement (?P<statement>\S+))?` +
		` at compile unit offset (?P<unitOffset>` + signedOffset + `)` +
		`(?: at entry offset (?P<entryOffset>` + signedOffset + `))?` +
		`(?: at address (?P<address>` + hexAddress + `))?`)
)

// readMessage reads a run-time message. Its "From entry point" sentence starts text, and the message itself is at the end of previous.
// start is the position of text in the whole text.
func (p *parser) readMessage(previous, text string, start int) {
	const maxDistanceToID = 1000
	location := messageLocation.find(text)
	if !location.found() {
		p.hasCutLocation = true
		p.unread = append(p.unread, "a message whose location is cut short")
		return
	}
	if address := location.group("address"); address != "" {
		p.noteAddressWidth(address)
	} else {
		p.hasCutLocation = true
	}
	before := lastBytes(previous, maxDistanceToID)
	message := lastMessage.find(before)
	p.noteReadID(message, start-len(before))
	c := newCondition(message.group("id"), message.group("text"))
	c.frame = frameOfMessageLocation(location)
	p.messages = append(p.messages, c)
}

func frameOfMessageLocation(location match) *frame {
	f := newFrame(location.phrase("entry"))
	f.CompileUnit = knownOrEmpty(location.phrase("unit"))
	f.Statement = location.group("statement")
	f.Offset = parseOffset(location.group("entryOffset"))
	f.unitOffset = parseOffset(location.group("unitOffset"))

	address := parseAddress(location.group("address"))
	if address == nil {
		return f
	}
	f.CallInstruction = address
	f.CompileUnitAddress = *address - report.Address(*f.unitOffset)
	if f.Offset != nil {
		f.Entry = new(*address - report.Address(*f.Offset))
	}
	return f
}
