package ceedump

import (
	"cmp"
	"strings"

	"corestack/internal/format/mvs"
)

// signKind tells apart the signs of which one failure can give one each.
// A message's kind is its id, and these are the others.
type signKind string

const (
	// stepEnd is for IEF450I and IEF472I, which tell of the same event.
	stepEnd       signKind = "step"
	symptomString signKind = "symptom string"
	// consoleCondition is the message in which LE names a condition by its id.
	consoleCondition signKind = "CEE0374C"
)

// sign is what one match of statedFailure says of its failure. Each field is empty if the sign does not state it.
type sign struct {
	kind signKind
	// name is what a warning calls the sign.
	name string

	// message is the condition that a sign from LE tells of.
	message *condition
	abend   mvs.Abend
	// cicsCode is a transaction's abend code, such as ASRA.
	cicsCode string

	job string
	// steps has the job's step and the procedure's, with a blank between them.
	steps       string
	transaction string
	program     string
}

var (
	stepNames  = newPattern(`^IEF4\d\dI (?P<job>\S+)(?P<steps>(?: \S+){0,2}?) (?:-|ABEND[= ]|COMPLETION )`)
	stepReason = newPattern(`^\s*REASON=([0-9A-F]+)\b`)

	consoleProgram = newPattern(`RUNNING PROGRAM (\S+)`)

	cicsTransaction = newPattern(`Transaction (\S+)`)
	cicsAbendCode   = newPattern(`abend (\w{4})\b`)
	cicsSystemCode  = newPattern(`\(code ([0-9A-F]{3})/`)
	cicsProgram     = newPattern(`in program ([\w@#$]+)`)
	analyzerAbend   = newPattern(`Abend ([SU][0-9A-F]{3,4})\b`)
)

// readSign takes a match of statedFailure, and the text that follows it.
func readSign(m match, after string) sign {
	whole := strings.ToUpper(strings.TrimSpace(m.whole()))
	id := m.group("id")
	switch {
	case strings.HasPrefix(whole, string(consoleCondition)):
		return readConsoleCondition(m.group("consoleID"), after)
	case id != "":
		return readBareMessage(id, after)
	case strings.HasPrefix(whole, "IEF"):
		return readStepEnd(m, after)
	case strings.HasPrefix(whole, "DFH"):
		return readCICSAbend(whole, after)
	case strings.HasPrefix(whole, "AB/"):
		return sign{kind: symptomString, name: whole, abend: mvs.ParseAbend(strings.TrimPrefix(whole, "AB/"), "")}
	}
	code := strings.ToUpper(analyzerAbend.capture(after))
	return sign{kind: signKind(whole), name: whole, abend: mvs.ParseAbend(code, "")}
}

// readBareMessage reads a message that has no location. Nothing marks its end, so it is read only up to a full stop.
func readBareMessage(id, text string) sign {
	sentence, _, _ := strings.Cut(text, ".")
	return sign{kind: signKind(id), name: id, message: newCondition(id, sentence)}
}

// readConsoleCondition takes an empty id if the message is cut before it.
func readConsoleCondition(id, text string) sign {
	s := sign{kind: consoleCondition, name: string(consoleCondition), program: consoleProgram.capture(text)}
	if id != "" {
		s.name = id
		s.message = newCondition(id, "")
	}
	return s
}

func readStepEnd(m match, after string) sign {
	code := "S" + cmp.Or(m.group("system450"), m.group("system472"))
	if code == "S000" {
		code = "U" + cmp.Or(m.group("user450"), m.group("user472"))
	}
	names := stepNames.find(m.whole())
	return sign{
		kind:  stepEnd,
		name:  "abend " + code,
		abend: mvs.ParseAbend(code, stepReason.capture(after)),
		job:   names.group("job"),
		steps: names.phrase("steps"),
	}
}

func readCICSAbend(id, text string) sign {
	return sign{
		kind:        signKind(id),
		name:        id,
		abend:       mvs.ParseAbend("S"+cicsSystemCode.capture(text), ""),
		cicsCode:    cicsAbendCode.capture(text),
		transaction: cicsTransaction.capture(text),
		program:     cicsProgram.capture(text),
	}
}
