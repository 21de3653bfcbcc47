package ceedump

// singleRow matches a row of the single table. The name of the unit or of the entry can be blank.
// The ending has the columns of the table of entries, from the offset to the status.
var singleRow = newPattern(`\b(?P<dsa>` + hexAddress + `) ` +
	`(?:(?P<unitName>[^\n]*?) )??(?P<unit>` + hexAddress + `) ` + signedOffset + ` ` +
	`(?:(?P<entryName>[^\n]*?) )??(?P<entry>` + hexAddress + `) ` +
	`(?P<ending>` + signedOffset + `\s(?:.*?\s)??(?:Call|Exception))\b`)

// readSingleTable reads the one table of releases before z/OS 1.8, whose rows have no numbers.
func (p *parser) readSingleTable(text string) {
	c := measureColumns(text)
	for _, m := range singleRow.findAll(text) {
		ending := splitWords(m.group("ending"))
		last := len(ending) - 1
		r := row{
			number: p.currentThread().nextNumber(),
			name:   m.phrase("entryName"),
			offset: ending[0],
			middle: ending[1:last],
			status: ending[last],
		}
		f := p.addRow(r, c)
		// The unit stands before the entry in this table, so a name after the offset is the module's.
		if name, ok := f.ambiguousName(); ok {
			f.resolveModule(name)
		}
		f.CompileUnit = knownOrEmpty(m.phrase("unitName"))
		p.noteAddressWidth(m.group("dsa"))
		f.setAddresses(m.group("dsa"), m.group("entry"), m.group("unit"))
	}
}
