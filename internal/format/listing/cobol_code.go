package listing

import (
	"encoding/hex"
	"slices"
	"strings"
)

// cobolCode reads the offsets of one compilation. They come in one of three forms:
//
//	000C1C  4F20 D328       001469     CVB   R2,808(,R13)    LIST, from version 5 on
//	001469  MOVE                                             LIST before that, where a verb
//	   000C1C  4F20 D328        CVB   2,808(0,13)              heads its instructions
//	001469  000C0C  MOVE    001471  000C2C  CONTINUE         OFFSET
type cobolCode struct {
	instructions []Span
	entries      []Section
	// verbLine is the line of the last verb, in the older LIST.
	verbLine int

	// inTable says that the heading of the OFFSET table has been seen.
	inTable bool
	// verbs are that table's, with no End yet. One with no Statement stands for an entry that could not be read.
	verbs []Span
	// pending are the words of an entry that a wrapped line has split.
	pending []string
	// isTableOver says that the offsets have started again, for a nested program whose own start is not given.
	isTableOver bool
}

// statementVerbs are the words that can head a group of instructions.
var statementVerbs = strings.Fields(`ACCEPT ADD ALLOCATE ALTER CALL CANCEL CLOSE COMPUTE CONTINUE DELETE DISPLAY DIVIDE ELSE ENTRY EVALUATE EXEC EXIT FREE
	GO GOBACK IF INITIALIZE INSPECT INVOKE JSON MERGE MOVE MULTIPLY NEXT OPEN PERFORM READ RELEASE RETURN REWRITE SEARCH SET SORT START STOP STRING
	SUBTRACT UNSTRING USE WHEN WRITE XML`)

// hasStarted reports whether the source is over.
func (c *cobolCode) hasStarted() bool { return c.inTable || len(c.instructions) > 0 }

// readRow takes a row with no indentation, and returns how many things it has kept.
func (c *cobolCode) readRow(row string) (kept int) {
	before := len(c.instructions) + len(c.entries) + len(c.verbs)
	if c.inTable {
		c.readTableRow(strings.Fields(row))
	} else if _, isNumber := parseHex(columns(row, 0, lineIDWidth)); isNumber {
		c.readListRow(strings.Fields(row))
	}
	return len(c.instructions) + len(c.entries) + len(c.verbs) - before
}

func parseLineID(word string) (int, bool) {
	number, isNumber := parseDecimal(word)
	return number, isNumber && len(word) == lineIDWidth
}

func parseOffset(word string) (uint64, bool) {
	offset, isHex := parseHex(word)
	return offset, isHex && len(word) == lineIDWidth
}

func (c *cobolCode) readListRow(words []string) {
	offset, isOffset := parseOffset(words[0])
	if !isOffset || len(words) < 2 {
		return
	}
	if number, isNumber := parseLineID(words[0]); isNumber && isVerbRow(words[1:]) {
		c.verbLine = number
		return
	}
	code, rest := leadingCode(words[1:])
	if len(rest) == 0 {
		return
	}
	statement, hasOwnLine := parseLineID(rest[0])
	if hasOwnLine {
		rest = rest[1:]
	} else {
		statement = c.verbLine
	}
	switch {
	case len(rest) == 2 && rest[0] == "PROC":
		c.entries = append(c.entries, Section{Name: strings.Clone(rest[1]), Start: offset})
	case isInstruction(code) && len(rest) > 0 && isMnemonic(rest[0]):
		c.instructions = append(c.instructions, Span{Start: offset, End: offset + uint64(len(code)), Statement: statement, Instruction: code})
	}
}

// isVerbRow takes the words after the line number: a verb, or an asterisk and a paragraph's name.
func isVerbRow(words []string) bool {
	return slices.Contains(statementVerbs, words[0]) || len(words) == 1 && words[0][0] == '*'
}

// leadingCode takes the groups of four digits that an instruction is printed in, up to the length that it asks for.
func leadingCode(words []string) (code []byte, rest []string) {
	const groupWidth = 4
	for len(words) > 0 && len(words[0]) == groupWidth && !isInstruction(code) {
		group, err := hex.DecodeString(words[0])
		if err != nil {
			break
		}
		code = append(code, group...)
		words = words[1:]
	}
	return code, words
}

// isMnemonic rules out the rows of constants.
func isMnemonic(word string) bool {
	const longest = 8
	_, isData := parseHex(word)
	isGroup := isData && len(word) == 4
	isName := word[0] >= 'A' && word[0] <= 'Z' && !strings.ContainsAny(word, "(',")
	return isName && len(word) <= longest && word != "DC" && !isGroup
}

func (c *cobolCode) readTableRow(words []string) {
	words = slices.Concat(c.pending, words)
	c.pending = nil
	for len(words) > 0 && !c.isTableOver {
		number, isNumber := parseLineID(words[0])
		if isNumber && len(words) < 3 {
			c.pending = words
			return
		}
		if isNumber && c.addVerb(number, words[1], words[2]) {
			words = words[3:]
			continue
		}
		if _, isNumber := parseHex(words[0]); isNumber {
			c.noteLostVerb()
		}
		words = words[1:]
	}
}

func (c *cobolCode) addVerb(number int, location, verb string) bool {
	offset, isOffset := parseOffset(location)
	_, isNumber := parseOffset(verb)
	isWord := verb[0] >= 'A' && verb[0] <= 'Z' && !isNumber
	if !isOffset || !isWord {
		return false
	}
	c.isTableOver = len(c.verbs) > 0 && offset <= c.verbs[0].Start && offset < c.verbs[len(c.verbs)-1].Start
	if !c.isTableOver {
		c.verbs = append(c.verbs, Span{Start: offset, Statement: number})
	}
	return true
}

// noteLostVerb is for a number that belongs to no entry. If another entry follows, one may have been lost between them.
func (c *cobolCode) noteLostVerb() {
	if len(c.verbs) > 0 && c.verbs[len(c.verbs)-1].Statement != 0 {
		c.verbs = append(c.verbs, Span{Start: c.verbs[len(c.verbs)-1].Start})
	}
}

// spans returns the code, in order.
func (c *cobolCode) spans() []Span {
	// The table does not say where its last statement ends, and the compiler's own routines follow that.
	const lastStatementSize = 256
	if !c.inTable {
		sortSpans(c.instructions)
		return c.instructions
	}
	verbs := c.verbs
	if len(verbs) > 0 && verbs[len(verbs)-1].Statement == 0 {
		verbs = verbs[:len(verbs)-1] // those numbers are of what follows the table
	}
	sortSpans(verbs)
	for i := range verbs {
		verbs[i].End = verbs[i].Start + lastStatementSize
		if i+1 < len(verbs) {
			verbs[i].End = verbs[i+1].Start
		}
	}
	return slices.DeleteFunc(verbs, func(s Span) bool { return s.Start == s.End })
}
