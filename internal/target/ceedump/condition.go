package ceedump

import (
	"strings"
	"unicode"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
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
	// cicsCode is a transaction's abend code, such as ASRA, from an account that gives no other.
	cicsCode string
	// state is the processor's at the fault, or nil.
	state *machineState
	// branch is where LE thinks that the program left its routine, or nil.
	branch *branchPlace
	// related has the warnings that stand just before the account.
	related []report.Message
	// position is the account's number among the text's messages.
	position int
}

// maxRelated bounds the related messages of one failure.
const maxRelated = 5

// showsPlace reports whether an account of any kind has enough to make a frame of.
func (c *condition) showsPlace() bool {
	f := c.frame
	if f == nil {
		return false
	}
	hasName := f.Symbol != "" || f.Module != "" || f.CompileUnit != ""
	hasAddress := f.PC != nil || f.CallInstruction != nil
	return hasName || hasAddress || f.Offset != nil || f.unitOffset != nil
}

// isVague reports whether an account says no more than that something failed.
func (c *condition) isVague() bool {
	namesCause := c.id != "" && c.id != le.Unhandled
	return !namesCause && !c.abend.Occurred() && c.cicsCode == ""
}

// LE's messages name an abend in one of these ways.
var (
	issuedAbend       = newPattern(`abend (?P<code>[SU][0-9A-F]{3,4}) R=(?:(?P<reason>\w+) )?`)
	programCheckAbend = newPattern(`Completion Code=\s*([0-9A-F]{3})\b`)
)

func newCondition(stated statedMessage) *condition {
	message := truncateMessage(collapseBlanks(stated.text))
	return &condition{
		id:            strings.Clone(stated.id),
		message:       message,
		abend:         abendInMessage(message),
		impliedChecks: programChecksOf(stated.id, message),
		gist:          gistOf(stated.text),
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
