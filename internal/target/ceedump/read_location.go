package ceedump

import (
	"strings"

	"corestack/internal/report"
)

// LE says where a message was issued in this sentence. Any clause but the entry point may be absent, and a paste may end anywhere:
//
//	From compile unit U at entry point E at statement N at compile unit offset +X at entry offset +X at address X.

var (
	// clauseLabel matches the words that start a clause.
	clauseLabel = newPattern(`at (?P<label>entry point|statement|compile unit offset|entry offset|address)\s`)
	// cutLabel matches the start of a label at the end of a line.
	cutLabel  = newPattern(`^([^\n]*?)(?: at(?: (?:entry|compile|unit))*\s*\n|\.\n)`)
	badBranch = newPattern(`^\s*\S+ Possible Bad Branch: Statement:\s*(?P<statement>\d*) Offset:\s*(?P<offset>` + signedOffset + `)`)
)

// clauseOrder has the labels in the order in which they are printed.
var clauseOrder = [...]string{"compile unit", "entry point", "statement", "compile unit offset", "entry offset", "address"}

const (
	unitClause = iota
	entryClause
	statementClause
	unitOffsetClause
	entryOffsetClause
	addressClause
)

// location is the sentence, split into its clauses. A clause that is absent or cut is empty.
type location struct {
	clauses [len(clauseOrder)]string
	// rest starts with the value of the last clause.
	rest string
}

// splitLocation takes a text that starts with "From".
func splitLocation(m message) location {
	var l location
	clause := unitClause
	if strings.Contains(strings.ToLower(m.text[:len(m.text)-len(m.body)]), "entry") {
		clause = entryClause
	}
	l.rest = m.body
	for {
		next, label := nextClause(l.rest, clause)
		if !label.found() {
			break
		}
		l.clauses[clause] = collapseBlanks(l.rest[:label.start()])
		l.rest = label.rest()
		clause = next
	}
	l.clauses[clause] = l.lastValue(clause)
	l.dropGarbledClauses()
	return l
}

// dropGarbledClauses forgets each value that has run into the next clause, as when the end of a line is cut off.
func (l *location) dropGarbledClauses() {
	// Only a name from C++ has blanks, and such a name has punctuation too.
	entry := l.clauses[entryClause]
	hasStrayBlank := strings.Contains(entry, " ") && !strings.ContainsAny(entry, "(<:*")
	if hasStrayBlank || hasOffset(entry) {
		l.clauses[entryClause] = ""
	}
	if unit := l.clauses[unitClause]; hasOffset(unit) || strings.Contains(strings.ToLower(unit), " at ") {
		l.clauses[unitClause] = ""
	}
	if strings.Contains(l.clauses[statementClause], " ") {
		l.clauses[statementClause] = ""
	}
}

// nextClause finds the label that ends a clause. A name may have blanks, but any other value is one word.
func nextClause(text string, clause int) (int, match) {
	label := clauseLabel.find(text)
	for label.found() && label.start() > 0 && !strings.ContainsRune(" \n", rune(text[label.start()-1])) {
		label = clauseLabel.findFrom(text, label.start()+1) // It is the end of a longer word.
	}
	if !label.found() {
		return 0, match{}
	}
	value := text[:label.start()]
	isName := clause <= entryClause
	isEnded := strings.Contains(value, ".\n") && !strings.Contains(value, "...\n")
	if isName && isEnded || !isName && len(strings.Fields(value)) > 1 {
		return 0, match{}
	}
	for next := clause + 1; next < len(clauseOrder); next++ {
		if strings.EqualFold(label.phrase("label"), clauseOrder[next]) {
			return next, label
		}
	}
	return 0, match{}
}

// lastValue returns the value of the last clause, if something shows that it is whole.
func (l *location) lastValue(clause int) string {
	text := strings.TrimLeft(l.rest, " \n")
	if ended := cutLabel.find(firstBytes(text, maxMessageSpan)); ended.found() && clause <= statementClause {
		return collapseBlanks(ended.groupAt(1))
	}
	if clause <= statementClause {
		return ""
	}
	// A number's length shows that it is whole, unless it may be the first half of a long one.
	number := leadingRun(text, func(r rune) bool { return isAlphanumeric(r) || strings.ContainsRune("+-_", r) })
	digits := strings.TrimLeft(number, "+-")
	after := strings.TrimLeft(text[len(number):], " \n")
	isClosed := strings.HasPrefix(after, ".") || startsWithKeyword(after, "AT")
	mayBeHalf := len(digits) == digits31Bit && (l.isWide() || l.firstNumber() == "" && digits == "00000000")
	if mayBeHalf && !isClosed {
		return ""
	}
	return number
}

// firstNumber returns the first offset that has been read, or an empty text.
func (l *location) firstNumber() string {
	if l.clauses[unitOffsetClause] != "" {
		return l.clauses[unitOffsetClause]
	}
	return l.clauses[entryOffsetClause]
}

// isWide reports whether the sentence is known to be from a 64-bit program.
func (l *location) isWide() bool { return len(l.firstNumber()) == 1+digits64Bit }

// readLocation reads a "From entry point" sentence, and the run-time message before it.
func (p *parser) readLocation(m message) {
	stated := p.takeMessage()
	if stated.isWarning() {
		p.addWarning(stated)
		return
	}
	l := splitLocation(m)
	c := newCondition(stated)
	c.position = p.position
	c.related = p.takeWarnings()
	c.frame = l.frame()
	if branch := badBranch.find(l.rest); branch.found() {
		c.branch = &branchPlace{statement: branch.group("statement"), offset: *parseOffset(branch.group("offset"))}
	}

	f := c.frame
	hasNumber := f.Offset != nil || f.unitOffset != nil || f.CallInstruction != nil
	isProse := stated.id == "" && !hasNumber && f.Statement == ""
	if isProse && l.clauses[unitClause] == "" {
		return
	}
	if f.CallInstruction == nil {
		p.hasCutLocation = true
	} else {
		p.noteAddressWidth(l.clauses[addressClause])
	}
	if !hasNumber {
		// With no place to compare, it could pass for any number of failures in its routine.
		p.addNotice(&notice{kind: bareMessage, condition: c, program: f.Symbol})
	} else if p.budget.allowAccount() {
		p.located = append(p.located, c)
	}
}

func (l *location) frame() *frame {
	f := newFrame(l.clauses[entryClause])
	f.CompileUnit = knownOrEmpty(l.clauses[unitClause])
	f.Statement = l.clauses[statementClause]
	f.Offset = parseOffset(l.clauses[entryOffsetClause])
	f.unitOffset = parseOffset(l.clauses[unitOffsetClause])
	if !isAddress(l.clauses[addressClause]) {
		f.mayLackUnit = l.isWide()
		return f
	}
	address := parseAddress(l.clauses[addressClause])
	f.CallInstruction = address
	if f.unitOffset != nil {
		f.CompileUnitAddress = *address - report.Address(*f.unitOffset)
		f.mayLackUnit = f.CompileUnitAddress == 0
	}
	if f.Offset != nil {
		f.Entry = new(*address - report.Address(*f.Offset))
	}
	return f
}
