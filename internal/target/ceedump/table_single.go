package ceedump

import (
	"slices"
	"strings"

	"corestack/internal/report"
)

// Releases before z/OS 1.8 print one table, whose rows have no numbers. It is too wide for
// a terminal, so people paste its left half, its right half, or one after the other.
//
//	DSA Addr  Program Unit  PU Addr   PU Offset  Entry  E Addr    E  Offset   Statement  Load Mod  Service  Status
//	|------------- the unit's part -----------|  |----------------------- the entry's part ----------------------|

// singleRow is a row of that table. The words of a part that it lacks are empty.
type singleRow struct {
	dsa, unitName, unitAddress, unitOffset string
	entryAddress                           string
	// row has the entry's name, and all from its offset on.
	row
}

// isPair reports whether the words start with an address and an offset. Each part of a row has one such pair.
func isPair(words []word) bool {
	return len(words) >= 2 && words[1].isOffset() && isAddress(words[0].text)
}

// isSingleTable reports whether the offset before the first status follows an address. In the newer table it follows a name.
func isSingleTable(words []word) bool {
	if status := slices.IndexFunc(words, word.isStatus); status >= 0 {
		words = words[:status]
	}
	for i, w := range slices.Backward(words) {
		if w.isOffset() && i > 0 {
			// The number of a row with no name can look like a low address.
			isRowNumber := words[i-1].startsLine && words[i-1].frameNumber() > 0 && nextPair(words[:i]) < 0
			return isPair(words[i-1:]) && !isRowNumber
		}
	}
	return false
}

func (p *parser) readSingleTable(m message) {
	text := p.budget.allowTable(m.text)
	p.readSingleRows(splitWords(text), measureColumns(text))
}

func (p *parser) readSingleRows(words []word, c columns) {
	rows := findSingleRows(words)
	if len(rows) > 0 && p.currentThread().isPastEntries() {
		p.startThread("")
	}
	for _, r := range rows {
		if !p.budget.allowRow() {
			return
		}
		f := p.frameOfSingleRow(r, c)
		if r.dsa == "" && p.currentThread().joinRightHalf(f) {
			continue
		}
		// A row that starts the stack again is of another thread.
		if t := p.currentThread(); len(t.frames) > 0 && t.hasOldestFrame() {
			p.startThread("")
		}
		f.number = p.currentThread().nextNumber()
		p.addFrame(f)
	}
}

// findSingleRows finds the rows by their pairs. A pair is a unit's if the address of a DSA comes before it.
func findSingleRows(words []word) []singleRow {
	var rows []singleRow
	for {
		pair := nextPair(words)
		if pair < 0 || len(rows) > maxRows {
			return rows
		}
		var r singleRow
		if dsa := findDSA(words[:pair+1]); dsa >= 0 {
			r.dsa = words[dsa].text
			r.unitName = joinWords(words[dsa+1 : pair])
			r.unitAddress = words[pair].text
			r.unitOffset = words[pair+1].text
			words = r.takeEntryAfterUnit(words[pair+2:], words[pair+1].line)
		} else {
			words = r.takeEntry(nameBefore(words[:pair+1]), words[pair:])
		}
		rows = append(rows, r)
	}
}

func nextPair(words []word) int {
	for i := range words {
		if isPair(words[i:]) {
			return i
		}
	}
	return -1
}

// findDSA takes the words up to a pair's address. It returns the index of the DSA's address among them, or -1.
func findDSA(words []word) int {
	const maxNameLines = 4
	last := len(words) - 1
	for i := last - 1; i >= 0 && words[last].line-words[i].line < maxNameLines; i-- {
		followsRow := i == 0 || strings.EqualFold(words[i-1].text, "Status")
		// A wrapped row can have its status before the next row's start.
		if isAddress(words[i].text) && (words[i].startsLine || followsRow || isCarriageControl(words[i-1])) {
			return i
		}
	}
	return -1
}

func isCarriageControl(w word) bool { return w.startsLine && len(w.text) == 1 }

// nameBefore takes the words up to an entry's address. The name is on that line, or on the one before if it is long.
func nameBefore(words []word) []word {
	name := words[:len(words)-1]
	for i, w := range slices.Backward(name) {
		if w.startsLine {
			return name[i:]
		}
	}
	return name
}

// takeEntryAfterUnit reads the rest of a row whose unit's part ends on a given line. It returns the words after the row.
func (r *singleRow) takeEntryAfterUnit(words []word, line int) []word {
	const maxNameLines = 4
	pair := nextPair(words)
	isOfThisRow := pair >= 0 && words[pair].line-line < maxNameLines && !slices.ContainsFunc(words[:pair], startsLineWithAddress)
	if isOfThisRow && (words[pair].line == line || r.isAtSamePlace(words[pair:])) {
		return r.takeEntry(words[:pair], words[pair:])
	}
	// The row is cut. Its name is known to be whole only if some of the entry's address follows.
	end := 0
	for end < len(words) && words[end].line == line {
		end++
	}
	rest := words[:end]
	if n := len(rest); n > 1 && strings.ContainsAny(rest[n-1].text[:1], "+-") {
		rest = rest[:n-1]
	}
	if n := len(rest); n > 1 && isHex(rest[n-1].text) {
		if isAddress(rest[n-1].text) {
			r.entryAddress = rest[n-1].text
		}
		r.name = joinWords(rest[:n-1])
	}
	return words[end:]
}

// isAtSamePlace reports whether an entry's pair can lead to the same instruction as the row's unit's does.
func (r *singleRow) isAtSamePlace(pair []word) bool {
	unit := addressOrZero(r.unitAddress)
	fromUnit := unit + report.Address(*parseOffset(r.unitOffset))
	fromEntry := addressOrZero(pair[0].text) + report.Address(*parseOffset(pair[1].text))
	return unit == 0 || fromUnit == fromEntry
}

func startsLineWithAddress(w word) bool { return w.startsLine && isAddress(w.text) }

// takeEntry takes words that start with an entry's pair. It returns those after the row.
func (r *singleRow) takeEntry(name, words []word) []word {
	r.name = joinWords(name)
	r.entryAddress = words[0].text
	r.offset = words[1]
	var rest []word
	r.middle, r.status, rest = splitRowEnd(words[2:], r.offset.line)
	if !r.hasStatus() && len(r.middle) > 0 {
		r.middle = r.middle[:len(r.middle)-1] // The last may be cut.
	}
	return rest
}

func (p *parser) frameOfSingleRow(r singleRow, c columns) *frame {
	f := newFrame(r.name)
	f.Offset = parseOffset(r.offset.text)
	f.isException = r.status.isException()
	f.lacksStatus = !r.hasStatus()
	p.hasCutRows = p.hasCutRows || f.lacksStatus

	values, hasColumns := r.valuesByColumn(c)
	if !hasColumns {
		values = r.valuesWithoutUnit()
	}
	f.setFields(values)
	f.hasDamagedRow = !hasColumns || f.lacksStatus
	if r.dsa == "" {
		p.noteAddressWidth(r.entryAddress)
		f.setEntry(r.entryAddress)
		return f
	}
	f.CompileUnit = knownOrEmpty(r.unitName)
	p.noteAddressWidth(r.dsa)
	f.setAddresses(r.dsa, r.entryAddress, r.unitAddress)
	if f.CallInstruction == nil && f.CompileUnitAddress != 0 {
		f.unitOffset = parseOffset(r.unitOffset)
		f.CallInstruction = new(f.CompileUnitAddress + report.Address(*f.unitOffset))
	}
	if f.Offset == nil && f.Entry != nil && f.CallInstruction != nil {
		f.Offset = new(report.Offset(*f.CallInstruction - *f.Entry))
	}
	return f
}

// valuesWithoutUnit assigns the middle words of a row that has lost its columns. The unit is not among them in this table.
func (r row) valuesWithoutUnit() fieldValues {
	var values fieldValues
	words := strings.Fields(joinWords(r.middle))
	if len(words) > 0 && isDecimal(words[0]) {
		values[statementField] = strings.TrimLeft(words[0], "0")
		words = words[1:]
	}
	if len(words) == 2 || endsWithService(words) {
		values[serviceField] = words[len(words)-1]
		words = words[:len(words)-1]
	}
	if len(words) > 0 {
		values[moduleField] = words[0]
	}
	return values
}

// joinRightHalf adds the entry's part of a row to the frame that has its left half, and reports whether there is one.
func (t *thread) joinRightHalf(right *frame) bool {
	const maxSkipped = 100
	for i := t.rightHalves; i < min(len(t.frames), t.rightHalves+maxSkipped); i++ {
		f := t.frames[i]
		if !f.lacksStatus || f.DSA == nil || !addressesAreEqual(f.CallInstruction, right.CallInstruction) {
			continue
		}
		t.rightHalves = i + 1
		if len(right.Symbol) > len(f.Symbol) && strings.HasPrefix(right.Symbol, f.Symbol) {
			f.setName(right.Symbol)
		}
		f.merge(right)
		f.Service = right.Service
		f.isException = right.isException
		f.lacksStatus = right.lacksStatus
		return true
	}
	return false
}
