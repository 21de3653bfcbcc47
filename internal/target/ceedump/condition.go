package ceedump

import (
	"strings"
	"unicode"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
)

// condition is a fault as one account tells of it.
type condition struct {
	// id and message are those of LE's message. A symptom dump has neither.
	id      string
	message string
	// originalID is that of the condition which this one replaced, if a condition block shows both.
	originalID string
	abend      mvs.Abend
	// impliedChecks has the program checks that the message can stand for, even if it gives no abend.
	impliedChecks []mvs.Abend
	// gist is the part of the message that is compared with other accounts.
	gist string
	// frame is where the fault happened, or nil if the account does not say.
	frame *frame
	// symptoms is the symptom dump that was joined to the condition, or nil.
	symptoms *symptomAccount
}

// showsPlace reports whether an account of any kind has enough to make a frame of.
func (c *condition) showsPlace() bool {
	f := c.frame
	return f != nil && (f.Offset != nil || f.unitOffset != nil || f.PC != nil)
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

// newCondition takes one of LE's messages, as its id and the text after that, with its line ends.
func newCondition(id, text string) *condition {
	message := truncateMessage(collapseBlanks(text))
	return &condition{
		id:            id,
		message:       message,
		abend:         abendInMessage(message),
		impliedChecks: programChecksOf(id, message),
		gist:          gistOf(text),
	}
}

// gistOf returns the letters and digits of a message's first line, up to the end of its first sentence.
// The rest may be cut, or be mixed with other lines of a log.
func gistOf(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	sentence, _, _ := strings.Cut(line, ". ")
	return strings.Map(func(r rune) rune {
		if !isAlphanumeric(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, sentence)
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
