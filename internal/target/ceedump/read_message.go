package ceedump

import (
	"slices"
	"strings"

	"corestack/internal/report"
)

// A run-time message comes from LE or one of its languages. A location may follow it, so it waits for the next message.

var (
	// runtimeMessage needs a blank after the id, which a mere mention of it often lacks.
	runtimeMessage = newKeywordPattern(`(?P<id>`+messageID+`)\s`, messageKeywords)
	// relativeLocation is how COBOL's messages about a file name the compile unit, and the offset in it.
	relativeLocation = newPattern(`program (?P<program>\S+) at relative location X'(?P<offset>[0-9A-F]+)'`)
)

// maxMessageSpan is how far a message may stand from its location, or a warning from the failure that it explains.
const maxMessageSpan = 1000

// statedMessage is a run-time message as it is printed.
type statedMessage struct {
	id string
	// text follows the id, and has its line ends.
	text string
	// isMention says that the id seems to be a word in somebody's sentence.
	isMention bool
}

// isWarning reports whether the program goes on after a message, as it does at the severities I and W.
func (s statedMessage) isWarning() bool {
	return strings.HasSuffix(s.id, "I") || strings.HasSuffix(s.id, "W")
}

// isSevere reports whether a message is a failure even if it has no location.
func (s statedMessage) isSevere() bool {
	const abortRaised = "CEE5207E"
	return strings.HasSuffix(s.id, "S") || strings.HasSuffix(s.id, "C") || s.id == abortRaised
}

func (p *parser) readRuntimeMessage(m message) {
	lineStart := m.heading.text[max(0, m.heading.start()-len("a ")):m.heading.start()]
	followsWord := len(lineStart) == len("a ") && isSmallLetter(lineStart[0])
	p.waiting = &statedMessage{id: m.heading.group("id"), text: m.body, isMention: followsWord && m.goesOnAsProse()}
}

// goesOnAsProse reports whether the word after a message's id starts with a small letter, as no message's text does.
func (m message) goesOnAsProse() bool {
	text := strings.TrimSpace(m.body)
	return text != "" && isSmallLetter(text[0])
}

func isSmallLetter(b byte) bool { return b >= 'a' && b <= 'z' }

// takeMessage returns the message that waits for its location. It is empty if there is none.
func (p *parser) takeMessage() statedMessage {
	if p.waiting == nil {
		return statedMessage{}
	}
	stated := *p.waiting
	p.waiting = nil
	return stated
}

// endMessage deals with the message that waits, if any, once it is known to have no location.
func (p *parser) endMessage() {
	stated := p.takeMessage()
	if stated.id == "" || stated.isMention {
		return
	}
	stated.text = ownLines(stated.text)
	if !stated.isSevere() {
		p.addWarning(stated)
		return
	}
	n := &notice{kind: bareMessage, condition: newCondition(stated)}
	n.related = p.takeWarnings()
	if location := relativeLocation.find(n.message); location.found() {
		n.frame = newFrame(location.group("program"))
		n.frame.CompileUnit = n.frame.Symbol
		n.frame.unitOffset = parseHexOffset(location.group("offset"))
	}
	p.addNotice(n)
}

// addWarning keeps the last few.
func (p *parser) addWarning(stated statedMessage) {
	warning := report.Message{ID: stated.id, Text: truncateMessage(collapseBlanks(stated.text))}
	p.recentWarnings = append(p.recentWarnings, warning)
	if len(p.recentWarnings) > maxRelated {
		p.recentWarnings = slices.Delete(p.recentWarnings, 0, 1)
	}
}

func (p *parser) takeWarnings() []report.Message {
	warnings := p.recentWarnings
	p.recentWarnings = nil
	return warnings
}

var (
	// anyMessageID starts a line of another product's message.
	anyMessageID = newPattern(`^\s*\+?(?-i:[A-Z$]{3,5}\d{3,5}[A-Z]?)\s`)
	// furtherSentence starts a line that goes on with a message: LE indents it, and a mail program may not.
	furtherSentence = newPattern(`^(?:\s{8}|\s*(?:The|Neither|No)\s)`)
)

// ownLines cuts the text after a message's id where the message ends, since nothing marks that.
// The message ends with a full stop at the end of a line. If no line nearby does, it is only its first line.
func ownLines(text string) string {
	const maxWords = 80
	text = strings.TrimLeft(firstBytes(text, maxMessageSpan), " \n")
	end, length, words := 0, 0, 0
	for line := range strings.Lines(text) {
		followsFullStop := length == end && strings.HasSuffix(text[:end], ".\n")
		isOtherText := anyMessageID.find(line).found() || followsFullStop && !furtherSentence.find(line).found()
		words += len(strings.Fields(line))
		if length > 0 && (isOtherText || words > maxWords) {
			break
		}
		length += len(line)
		if end == 0 || strings.HasSuffix(line, ".\n") {
			end = length
		}
	}
	return text[:end]
}
