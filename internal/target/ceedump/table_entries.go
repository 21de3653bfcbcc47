package ceedump

// readEntryTable reads a traceback's first table, which names each frame and gives its offset.
func (p *parser) readEntryTable(m message) {
	text := p.budget.allowTable(m.text)
	c := measureColumns(text)
	for _, r := range findRows(splitWords(text), p.currentThread().nextNumber()) {
		if p.budget.allowRow() {
			p.addRow(r, c)
		}
	}
}

// readUntitledTable reads what follows the word "Traceback:", where a table's titles are missing or damaged.
func (p *parser) readUntitledTable(m message) {
	words := splitWords(p.budget.allowTable(m.text))
	if isSingleTable(words) {
		p.readSingleRows(words, usualColumns)
		return
	}
	for _, r := range findRows(words, p.currentThread().nextNumber()) {
		if p.budget.allowRow() {
			p.addRow(r, usualColumns)
		}
	}
}

func (p *parser) addRow(r row, c columns) {
	f := frameOfRow(r, c)
	p.addFrame(f)
	if !r.hasStatus() {
		p.hasCutRows = true
	}
}

// addFrame adds a frame to the current thread. A number that does not rise starts another thread.
func (p *parser) addFrame(f *frame) {
	t := p.currentThread()
	if f.number <= t.lastNumber() {
		t = p.startThread("")
	}
	f.MayFollowGap = f.number != t.nextNumber()
	t.frames = append(t.frames, f)
}

func frameOfRow(r row, c columns) *frame {
	f := newFrame(r.name)
	f.number = r.number
	f.Offset = parseOffset(r.offset.text)
	f.isException = r.status.isException()

	values, hasColumns := r.valuesByColumn(c)
	if !hasColumns {
		values, f.ambiguous = r.valuesByShape()
	}
	f.setFields(values)
	f.lacksStatus = !r.hasStatus()
	f.hasDamagedRow = !hasColumns || f.lacksStatus
	return f
}

func (f *frame) setFields(values fieldValues) {
	f.Statement = knownOrEmpty(values[statementField])
	f.Module = knownOrEmpty(values[moduleField])
	f.CompileUnit = knownOrEmpty(values[unitField])
	f.Service = knownOrEmpty(values[serviceField])
}
