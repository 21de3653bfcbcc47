package ceedump

import "strings"

// readEntryTable reads a traceback's first table, which names each frame and gives its offset.
func (p *parser) readEntryTable(text string) {
	c := measureColumns(text)
	for _, r := range findRows(splitWords(text), p.currentThread().nextNumber()) {
		if p.budget.allowRow() {
			p.addRow(r, c)
		}
	}
}

// readLooseRows reads rows of the first table that were pasted without its heading.
// Other text can look like the start of a row, so each must have its status.
func (p *parser) readLooseRows(text string) {
	c := measureColumns(text)
	for _, r := range findRows(splitWords(text), p.currentThread().nextNumber()) {
		if !r.hasStatus() || !p.budget.allowRow() {
			continue
		}
		if p.currentThread().isPastEntries() {
			p.startThread("")
		}
		p.addRow(r, c)
	}
}

// addRow adds a row's frame to the current thread. A number that does not rise starts another thread.
func (p *parser) addRow(r row, c columns) *frame {
	f := frameOfRow(r, c)
	t := p.currentThread()
	if f.number <= t.lastNumber() {
		t = p.startThread("")
	}
	f.MayFollowGap = f.number != t.nextNumber()
	t.frames = append(t.frames, f)
	if !r.hasStatus() {
		p.hasCutRows = true
	}
	return f
}

func frameOfRow(r row, c columns) *frame {
	f := newFrame(r.name)
	f.number = r.number
	f.Offset = parseOffset(r.offset.text)
	f.isException = strings.EqualFold(r.status.text, "Exception")

	values, hasColumns := r.valuesByColumn(c)
	if !hasColumns {
		values, f.ambiguous = r.valuesByShape()
	}
	f.hasDamagedRow = !hasColumns || !r.hasStatus()
	f.Statement = knownOrEmpty(values[statementField])
	f.Module = knownOrEmpty(values[moduleField])
	f.CompileUnit = knownOrEmpty(values[unitField])
	f.Service = knownOrEmpty(values[serviceField])
	return f
}
