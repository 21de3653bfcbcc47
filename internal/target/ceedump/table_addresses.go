package ceedump

import (
	"slices"
	"strings"
	"time"

	"corestack/internal/report"
)

// addressRow is a row of a traceback's second table. A field is empty if the row is cut before it, and is asterisks if LE lacks the value.
type addressRow struct {
	number           int
	dsa, entry, unit string
	date             string
	// attributes has the words up to the next row.
	attributes []word
}

// readAddressTable reads a traceback's second table, which gives the addresses and the language of the first table's frames.
func (p *parser) readAddressTable(m message) {
	// The message runs on past the table, so only as much is searched as the thread's rows could fill.
	const maxRowLength, spareRows = 400, 8
	t := p.currentThread()
	words := splitWords(p.budget.allowTable(firstBytes(m.text, maxRowLength*(len(t.frames)+spareRows))))
	for start := nextAddressRow(words, 0); start < len(words); {
		end := nextAddressRow(words, start+1)
		p.readAddressRow(t, splitAddressRow(words[start:end]))
		start = end
	}
	p.readLooseRows(m.text)
}

// nextAddressRow returns the index of the next word that is a frame's number with two addresses after it, or len(words).
func nextAddressRow(words []word, from int) int {
	for i := from; i+2 < len(words); i++ {
		number := words[i]
		if !isAddress(words[i+1].text) || !isAddressOrLacking(words[i+2].text) || number.frameNumber() == 0 {
			continue
		}
		// A low address or a cut date can look like a number, but only where lines were joined does a row not start one.
		isInJoinedLine := !number.endsLine && len(number.text) < digits31Bit
		if number.startsLine || isInJoinedLine {
			return i
		}
	}
	return len(words)
}

func isLacking(word string) bool { return strings.Trim(word, "*") == "" }

func isAddressOrLacking(word string) bool { return isAddress(word) || isLacking(word) }

// splitAddressRow takes a row's words, of which there are at least three unless the next row starts among them.
func splitAddressRow(words []word) addressRow {
	// take returns the next word if it passes a test.
	take := func(test func(string) bool) string {
		if len(words) == 0 || !test(words[0].text) {
			return ""
		}
		text := words[0].text
		words = words[1:]
		return text
	}
	isOffset := func(word string) bool { return isAddressOrLacking(strings.TrimLeft(word, "+-")) }
	isDate := func(word string) bool { return len(word) == len("20060102") && (isDecimal(word) || isLacking(word)) }

	r := addressRow{number: parseFrameNumber(take(isHex))}
	r.dsa = take(isAddress)
	r.entry = take(isAddressOrLacking)
	if unit := take(isAddressOrLacking); take(isOffset) != "" && unit != "" {
		r.unit = unit
		r.date = take(isDate)
	}
	r.attributes = words
	return r
}

func (p *parser) readAddressRow(t *thread, r addressRow) {
	t.lastAddressed = max(t.lastAddressed, r.number)
	if previous := t.frameNumbered(r.number - 1); previous != nil && previous.DSA == nil {
		p.hasCutRows = true // The row before this one could not be read.
	}
	f := t.frameNumbered(r.number)
	if f == nil || r.dsa == "" {
		return
	}
	p.noteAddressWidth(r.dsa)
	// Half of a 64-bit address is as long as a 31-bit one.
	if len(r.entry) < min(len(r.dsa), digits64Bit) {
		r.entry = ""
	}
	f.setAddresses(r.dsa, r.entry, r.unit)
	if date, err := time.Parse("20060102", r.date); err == nil {
		f.Compiled = date.Format(time.DateOnly)
	}
	f.setAttributes(r.attributes)
	if r.isCut() {
		p.hasCutRows = true
	}
}

// isCut reports whether a row lacks its unit's columns, or has only a part of its date.
func (r addressRow) isCut() bool {
	hasPartOfDate := r.date == "" && len(r.attributes) > 0 && isDecimal(r.attributes[0].text)
	return r.unit == "" || hasPartOfDate
}

// setAddresses takes the addresses of a frame's DSA, entry point and compile unit, as they are printed.
func (f *frame) setAddresses(dsa, entry, unit string) {
	f.DSA = parseAddress(dsa)
	f.DSAFormat = report.Up
	if len(dsa) > digits31Bit {
		f.DSAFormat = report.Down // All 64-bit code is XPLINK, whose stack grows down.
	}
	f.CompileUnitAddress = addressOrZero(unit)
	f.setEntry(entry)

	// LE prints zeros for a unit that it does not know, and then gives it no name other than a source file's.
	isUnitUnknown := f.CompileUnitAddress == 0 && parseAddress(unit) != nil
	name, ok := f.ambiguousName()
	if ok && isUnitUnknown && !looksLikeFileName(name) {
		f.resolveModule(name)
	}
}

// setEntry takes the entry point as it is printed, and works out what follows from it and the offset.
func (f *frame) setEntry(entry string) {
	entryPoint := addressOrZero(entry)
	if entryPoint == 0 {
		return
	}
	f.Entry = &entryPoint
	if f.Offset == nil {
		return
	}
	call := entryPoint + report.Address(*f.Offset)
	f.CallInstruction = &call
	if f.CompileUnitAddress != 0 {
		f.unitOffset = new(report.Offset(call - f.CompileUnitAddress))
	}
}

// looksLikeFileName reports whether a name has the punctuation of a path, or of a data set and its member.
func looksLikeFileName(name string) bool {
	return strings.ContainsAny(name, "./(")
}

// languages lists what the compile attributes can start with. The first entry that fits is taken.
var languages = [...]struct {
	printed string
	name    string
	// member is LE's id for the language's run-time library, or zero if the attributes do not settle it.
	member uint8
}{
	{printed: "CEL", name: "LE", member: 1},
	{printed: "C/C++", name: "C/C++", member: 3},
	{printed: "COBOLV5", name: "COBOL", member: 4},
	{printed: "COBOL", name: "COBOL"},
	{printed: "FORTRAN", name: "Fortran", member: 7},
	{printed: "PL/I", name: "PL/I", member: 10},
	{printed: "ENT PL/I", name: "PL/I", member: 11},
	{printed: "ASM", name: "Assembler", member: 15},
}

// setAttributes takes a frame's language and linkage from its compile attributes.
func (f *frame) setAttributes(words []word) {
	const longestLanguage = 2
	if slices.ContainsFunc(words, func(w word) bool { return w.text == "XPLINK" }) {
		f.DSAFormat = report.Down
	}
	attributes := joinWords(words[:min(len(words), longestLanguage)])
	for _, language := range languages {
		if strings.HasPrefix(attributes, language.printed) {
			f.Language = language.name
			f.Member = language.member
			return
		}
	}
}
