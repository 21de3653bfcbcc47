package ceedump

import (
	"strings"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
)

// condition is a fault as one account tells of it.
type condition struct {
	// id and message are those of LE's message. A symptom dump has neither.
	id      string
	message string
	abend   mvs.Abend
	// frame is where the fault happened, or nil if the account does not say.
	frame *frame
}

// isVague reports whether an account says no more than that something failed.
func (c *condition) isVague() bool {
	namesCause := c.id != "" && c.id != le.Unhandled
	return !namesCause && !c.abend.Occurred()
}

// LE's messages name an abend in one of these ways.
var (
	issuedAbend       = newPattern(`abend (?P<code>[SU][0-9A-F]{3,4}) R=(?P<reason>\w+)`)
	programCheckAbend = newPattern(`Completion Code=\s*([0-9A-F]{3})\b`)
)

// newCondition takes one of LE's messages, as its id and the text after that, and notes that it was read.
func (p *parser) newCondition(id, text string) *condition {
	message := truncateMessage(text)
	c := &condition{id: id, message: message, abend: abendInMessage(message)}
	p.codes.addID(c.id)
	p.codes.addAbend(c.abend)
	return c
}

// abendInMessage returns the zero abend if the message names none.
func abendInMessage(message string) mvs.Abend {
	if issued := issuedAbend.find(message); issued.found() {
		return mvs.ParseAbend(issued.group("code"), issued.group("reason"))
	}
	if code := programCheckAbend.capture(message); code != "" {
		return mvs.ParseAbend("S"+code, "")
	}
	return mvs.Abend{}
}

// truncateMessage shortens a long text, at a full stop if it can. A message that
// no heading follows runs on into the rest of the file.
func truncateMessage(text string) string {
	const maxMessageLength = 500
	kept := firstBytes(text, maxMessageLength)
	if len(text) > maxMessageLength {
		if fullStop := strings.LastIndex(kept, "."); fullStop > 0 {
			return kept[:fullStop+1]
		}
	}
	return strings.ToValidUTF8(kept, "")
}
