package ceedump

import (
	"slices"
	"strings"
	"time"

	"corestack/internal/report"
)

// addressRow matches a row of the second table up to its compile attributes. Asterisks stand for a value that LE lacks.
var addressRow = newPattern(`\b(?P<number>\d{1,8}) (?P<dsa>` + hexAddress + `) (?P<entry>` + hexAddress + `|\*+)` +
	`(?: (?P<unit>` + hexAddress + `|\*+) (?:[+-]?[0-9A-F]{8}\b|\*+)` +
	`(?: (?P<date>(?:19|20)\d{6})\b| \*{8})?)?`)

// readAddressTable reads a traceback's second table, which gives the addresses and the language of the first table's frames.
func (p *parser) readAddressTable(text string) {
	// The section runs on past the table, so only as much is searched as the thread's rows could fill.
	const maxRowLength, spareRows = 400, 8
	t := p.currentThread()
	text = firstBytes(text, maxRowLength*(len(t.frames)+spareRows))

	rows := addressRow.findAll(text)
	for i, r := range rows {
		attributesEnd := len(text)
		if i+1 < len(rows) {
			attributesEnd = rows[i+1].start()
		}
		p.readAddressRow(t, r, text[r.end():attributesEnd])
	}
}

func (p *parser) readAddressRow(t *thread, r match, attributes string) {
	number := parseFrameNumber(r.group("number"))
	t.lastAddressed = max(t.lastAddressed, number)
	if previous := t.frameNumbered(number - 1); previous != nil && previous.DSA == nil {
		p.hasCutRows = true // The row before this one could not be read.
	}
	f := t.frameNumbered(number)
	if f == nil {
		return
	}
	p.noteAddressWidth(r.group("dsa"))
	f.setAddresses(r.group("dsa"), r.group("entry"), r.group("unit"))
	if date, err := time.Parse("20060102", r.group("date")); err == nil {
		f.Compiled = date.Format(time.DateOnly)
	}
	attributes = collapseBlanks(attributes)
	f.setAttributes(attributes)
	if isCutAddressRow(r, attributes) {
		p.hasCutRows = true
	}
}

// isCutAddressRow reports whether a row lacks its unit's columns, or has only a part of its date.
func isCutAddressRow(r match, attributes string) bool {
	if r.group("unit") == "" {
		return true
	}
	startsLikeYear := strings.HasPrefix(attributes, "19") || strings.HasPrefix(attributes, "2")
	return r.group("date") == "" && startsLikeYear
}

// setAddresses takes the addresses of a frame's DSA, entry point and compile unit, as they are printed.
func (f *frame) setAddresses(dsa, entry, unit string) {
	f.DSA = parseAddress(dsa)
	f.DSAFormat = report.Up
	if len(dsa) > digits31Bit {
		f.DSAFormat = report.Down // All 64-bit code is XPLINK, whose stack grows down.
	}
	f.CompileUnitAddress = addressOrZero(unit)
	if entryPoint := addressOrZero(entry); entryPoint != 0 {
		call := entryPoint + report.Address(*f.Offset)
		f.Entry = &entryPoint
		f.CallInstruction = &call
		if f.CompileUnitAddress != 0 {
			f.unitOffset = new(report.Offset(call - f.CompileUnitAddress))
		}
	}

	// LE prints zeros for a unit that it does not know, and then gives it no name other than a source file's.
	isUnitUnknown := f.CompileUnitAddress == 0 && parseAddress(unit) != nil
	name, ok := f.ambiguousName()
	if ok && isUnitUnknown && !looksLikeFileName(name) {
		f.resolveModule(name)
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
func (f *frame) setAttributes(attributes string) {
	if slices.Contains(strings.Fields(attributes), "XPLINK") {
		f.DSAFormat = report.Down
	}
	for _, language := range languages {
		if strings.HasPrefix(attributes, language.printed) {
			f.Language = language.name
			f.Member = language.member
			return
		}
	}
}
