package ceedump

import (
	"path"
	"slices"
	"strings"
	"time"

	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// frame is a frame while the tables about it are joined.
type frame struct {
	*report.Frame
	number      int
	isException bool
	// undecided are words that are its load module or its program unit.
	undecided  []string
	modulePath string
	// unitOffset is the offset from the start of the compile unit; nil if it is not known.
	unitOffset *report.Offset
}

func newFrame(name string) *frame {
	f := &frame{Frame: &report.Frame{Method: report.ByReport, Trust: report.Exact}}
	f.Symbol = knownOrEmpty(name)
	f.Function = symbolize.ZOSFunctionName(f.Symbol)
	return f
}

func (p *parser) addRow(r row, c columns) *frame {
	f := newFrame(r.name)
	f.number, f.Offset, f.isException = r.number, parseOffset(r.offset.text), strings.EqualFold(r.status.text, "Exception")
	values, ok := r.byColumns(c)
	if !ok {
		values, f.undecided = p.byShape(r)
	}
	f.Statement, f.Module = knownOrEmpty(values[statementField]), knownOrEmpty(values[moduleField])
	f.CompileUnit, f.Service = knownOrEmpty(values[unitField]), knownOrEmpty(values[serviceField])

	t := p.thread()
	if t.lastNumber() >= r.number {
		t = p.startThread("")
	}
	f.MayFollowGap = r.number != t.lastNumber()+1
	t.frames = append(t.frames, f)
	p.cutRows = p.cutRows || r.status.text == ""
	return f
}

// readEntries reads the first table. Without a heading, only a row with a status is one.
func (p *parser) readEntries(text string, headed bool) {
	c := columnsOf(text)
	for _, r := range rowsOf(wordsOf(text), p.thread().lastNumber()+1) {
		if (headed || r.status.text != "") && p.budget.allowRow() {
			p.addRow(r, c)
		}
	}
}

func (p *parser) readAddresses(text string) {
	const maxRow = 400
	t := p.thread()
	text = text[:min(len(text), maxRow*(len(t.frames)+8))]
	matches := p.addressRow.FindAllStringSubmatchIndex(text, -1)
	for i, match := range matches {
		group := func(n int) string {
			if match[2*n] < 0 {
				return ""
			}
			return text[match[2*n]:match[2*n+1]]
		}
		number := word{text: group(1)}.number()
		p.cutRows = p.cutRows || t.numbered(number-1) != nil && t.numbered(number-1).DSA == nil
		t.addressed = max(t.addressed, number)
		f := t.numbered(number)
		if f == nil {
			continue
		}
		attributes := text[match[1]:]
		if i+1 < len(matches) {
			attributes = text[match[1]:matches[i+1][0]]
		}
		p.locate(f, group(2), group(3), group(4))
		if date, err := time.Parse("20060102", group(5)); err == nil {
			f.Compiled = date.Format(time.DateOnly)
		}
		attributes = collapseBlanks(attributes)
		readAttributes(f, attributes)
		p.cutRows = p.cutRows || group(4) == "" || group(5) == "" && (strings.HasPrefix(attributes, "19") || strings.HasPrefix(attributes, "2"))
	}
}

// locate gives a frame its addresses.
func (p *parser) locate(f *frame, dsa, entry, unit string) {
	p.noteWidth(dsa)
	f.DSA, f.CompileUnitAddress, f.DSAFormat = parseAddress(dsa), addressOrZero(unit), report.Up
	if len(dsa) > 8 {
		f.DSAFormat = report.Down
	}
	if start := addressOrZero(entry); start != 0 {
		f.Entry, f.CallInstruction = &start, new(start+report.Address(*f.Offset))
		if f.CompileUnitAddress != 0 {
			f.unitOffset = new(report.Offset(*f.CallInstruction - f.CompileUnitAddress))
		}
	}
	// A frame that has no unit's address has no unit's name, unless it is a source file's.
	if len(f.undecided) == 1 && parseAddress(unit) != nil && f.CompileUnitAddress == 0 && !strings.ContainsAny(f.undecided[0], "./(") {
		f.Module, f.undecided = f.undecided[0], nil
	}
}

func readAttributes(f *frame, attributes string) {
	if slices.Contains(strings.Fields(attributes), "XPLINK") {
		f.DSAFormat = report.Down
	}
	for _, language := range [...]struct {
		printed, name string
		member        uint8
	}{
		{"CEL", "LE", 1}, {"C/C++", "C/C++", 3}, {"COBOLV5", "COBOL", 4}, {"COBOL", "COBOL", 0},
		{"FORTRAN", "Fortran", 7}, {"PL/I", "PL/I", 10}, {"ENT PL/I", "PL/I", 11}, {"ASM", "Assembler", 15},
	} {
		if strings.HasPrefix(attributes, language.printed) {
			f.Language, f.Member = language.name, language.member
			return
		}
	}
}

// readPaths reads the third table, which has the names that the first one shortens.
func (p *parser) readPaths(text string) {
	words := wordsOf(text)
	isStart := func(w word) bool { return w.startsLine && w.number() > 0 }
	for start := slices.IndexFunc(words, isStart); start >= 0; start = slices.IndexFunc(words, isStart) {
		number := words[start].number()
		words = words[start+1:]
		end := slices.IndexFunc(words, isStart)
		if end < 0 {
			end = len(words)
		}
		line := joined(words[:end])
		f := p.thread().numbered(number)
		if f == nil {
			f = p.messageFrame(line)
		}
		if f != nil && strings.HasPrefix(line, f.Symbol+" ") {
			f.takePaths(strings.Fields(strings.TrimPrefix(line, f.Symbol)))
		}
	}
}

func (f *frame) takePaths(names []string) {
	ends := func(name, short string) bool { return short != "" && strings.Contains(name, short) }
	for i, name := range names[:min(len(names), 2)] {
		isLast := i == min(len(names), 2)-1
		switch {
		case isLast && ends(name, f.Module) && (i == 1 || !ends(name, f.CompileUnit)):
			f.modulePath = name
		case ends(name, f.CompileUnit) && i == 0:
			f.CompileUnit = name
		case i == 1 && f.Module == "" && f.CompileUnit == names[0]:
			f.Module, f.modulePath = path.Base(name), name
		}
	}
}

// readSingleTable reads the one table of releases before z/OS 1.8, whose rows have no numbers.
func (p *parser) readSingleTable(text string) {
	c := columnsOf(text)
	for _, match := range p.singleRow.FindAllStringSubmatch(text, -1) {
		tail := wordsOf(match[6] + match[7] + match[8])
		f := p.addRow(row{
			number: p.thread().lastNumber() + 1, name: collapseBlanks(match[4]),
			offset: tail[0], middle: tail[1 : len(tail)-1], status: tail[len(tail)-1],
		}, c)
		if len(f.undecided) == 1 {
			f.Module, f.undecided = f.undecided[0], nil
		}
		f.CompileUnit = knownOrEmpty(collapseBlanks(match[2]))
		p.locate(f, match[1], match[5], match[3])
	}
}
