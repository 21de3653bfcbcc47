package listing

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// assemblerLayout has the columns of a row, counted from that of its location.
type assemblerLayout struct{ locationWidth, statementLimit int }

var (
	narrowLayout = assemblerLayout{locationWidth: 6, statementLimit: 39}
	wideLayout   = assemblerLayout{locationWidth: 8, statementLimit: 48}
)

const (
	objectCodeWidth = 16
	statementWidth  = 6
	// statementText is how much of the source is kept. The sequence numbers follow it.
	statementText = 72
)

var (
	columnHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(.{2,4})Loc( +)Object Code +Addr1 +Addr2 +Stmt`)
	})
	symbolsHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^.? *Symbol +Type +Id +Addr`) })
	assemblyStamp  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`HLASM R\S+ +(\d{4}/\d\d/\d\d) +(\d\d\.\d\d)`) })
	pageNumber     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i) Page +\d+$`) })
)

// assemblerReader reads the listings of High Level Assembler, and of the older assemblers that share its columns.
type assemblerReader struct {
	*collector
	assemblerState
}

// assemblerState is what is known of the assembly that is being read.
type assemblerState struct {
	// program is nil between assemblies.
	program *Program
	symbols externalSymbols
	// layout is zero until the source starts. margin is the column of a row's location.
	layout assemblerLayout
	margin int
	// inDummySection says that locations are offsets in a DSECT, and no part of the program.
	inDummySection bool
	lastOperation  string
	// located has a span for each row with a location in the program, and macroCalls the numbers of the statements whose expansion is not printed.
	located    []Span
	macroCalls map[int]bool
}

// readHeading takes the column headings of the source and of the external symbol dictionary.
func (r *assemblerReader) readHeading(line string) bool {
	if !strings.Contains(line, "Addr") && !strings.Contains(line, "ADDR") {
		return false
	}
	if symbolsHeading().MatchString(line) {
		if r.layout != (assemblerLayout{}) {
			r.finish()
		}
		r.start(line)
		return true
	}
	match := columnHeading().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	r.start(line)
	r.margin = len(match[1]) - len("  ")
	r.layout = narrowLayout
	if gap := match[2]; len(gap) > len("  ") {
		r.layout = wideLayout
	}
	return true
}

func (r *assemblerReader) start(heading string) {
	if r.program == nil {
		r.program = &Program{Language: Assembler}
		r.macroCalls = map[int]bool{}
	}
	if match := assemblyStamp().FindStringSubmatch(heading); match != nil {
		r.program.Compiled, _ = time.Parse("2006/01/02 15.04", match[1]+" "+match[2])
	}
}

func (r *assemblerReader) readRow(line string) {
	switch {
	case r.program == nil || line == "":
	case r.layout == (assemblerLayout{}):
		r.rows += r.symbols.readRow(line)
	default:
		if row, ok := r.splitRow(line); ok {
			r.addRow(row)
		}
	}
}

// assemblerRow is the parts of a row. The number is zero on the further lines of a statement.
type assemblerRow struct {
	location    uint64
	hasLocation bool
	code        []byte
	number      int
	// isGenerated says that a macro made the statement.
	isGenerated bool
	text        string
}

func (r *assemblerReader) splitRow(line string) (row assemblerRow, ok bool) {
	field := func(first, width int) string { return columns(line, r.margin+first, r.margin+first+width) }
	location := field(0, r.layout.locationWidth)
	row.location, row.hasLocation = parseHex(location)
	if !row.hasLocation && strings.TrimSpace(location) != "" {
		return row, false
	}
	number := strings.TrimLeft(field(r.layout.statementLimit-statementWidth, statementWidth), " ")
	// An address can reach into the columns of a short number.
	number = number[strings.LastIndex(number, " ")+1:]
	row.number, _ = parseDecimal(number)
	row.isGenerated = field(r.layout.statementLimit, 1) == "+"
	row.text = strings.TrimRight(field(r.layout.statementLimit+1, statementText), " ")
	if row.hasLocation {
		digits := strings.ReplaceAll(field(r.layout.locationWidth+1, objectCodeWidth), " ", "")
		row.code, _ = hex.DecodeString(digits) // what precedes any other text still counts
		return row, true
	}
	isTitle := row.number != 0 && pageNumber().MatchString(line)
	return row, row.number != 0 && !isTitle
}

func (r *assemblerReader) addRow(row assemblerRow) {
	last := r.program.lastNumber()
	switch {
	case row.number > last:
		r.addStatement(row)
	case row.number == 0 && row.text != "" && last != 0:
		// A macro call of several lines has its code beside the last.
		r.locate(row, last, "")
	}
}

func (r *assemblerReader) addStatement(row assemblerRow) {
	if last := r.program.lastNumber(); row.number > last+1 && r.lastOperation != "DC" && r.lastOperation != "DS" {
		r.macroCalls[last] = true
	}
	mark := " "
	if row.isGenerated {
		mark = "+"
	}
	r.program.Source = append(r.program.Source, Line{Number: row.number, Text: mark + row.text})
	r.rows++

	label, operation := labelAndOperation(row.text)
	r.lastOperation = operation
	switch operation {
	case "DSECT", "COM":
		r.inDummySection = true
	case "CSECT", "RSECT", "START":
		r.inDummySection = false
		r.symbols.noteSection(label, row.location)
	case "END":
		r.finish()
	case "EQU", "USING", "ORG", "LOCTR":
		// What these have for a location is an operand's value, or the last statement's end.
	default:
		r.locate(row, row.number, operation)
	}
}

func labelAndOperation(text string) (label, operation string) {
	if strings.HasPrefix(text, "*") || strings.HasPrefix(text, ".*") {
		return "", ""
	}
	label, rest, _ := strings.Cut(strings.ToUpper(text), " ")
	operation, _, _ = strings.Cut(strings.TrimLeft(rest, " "), " ")
	return label, operation
}

func (r *assemblerReader) locate(row assemblerRow, statement int, operation string) {
	if !row.hasLocation {
		return
	}
	span := Span{Start: row.location, End: row.location + uint64(len(row.code)), Statement: statement}
	isData := operation == "DC" || operation == "" || strings.HasPrefix(operation, "=")
	if !isData && isInstruction(row.code) && row.code[0] != 0 {
		span.Instruction = row.code
		r.inDummySection = false // a macro has resumed the program, unseen
	}
	// A macro that only maps a block shows the start of its DSECT.
	mayBeDummy := len(row.code) == 0 && row.location == 0
	if !r.inDummySection && !mayBeDummy {
		r.located = append(r.located, span)
		r.rows++
	}
}

func (r *assemblerReader) finish() {
	if p := r.program; p != nil {
		p.Sections, p.Entries = r.symbols.sections, r.symbols.entries
		p.Code = r.spans()
		if len(p.Sections) > 0 && len(p.Code) > 0 {
			r.Programs = append(r.Programs, p)
		}
	}
	r.assemblerState = assemblerState{}
}

// spans gives each macro call whose expansion is not printed all the code up to the next row.
func (r *assemblerReader) spans() []Span {
	spans := r.located
	// The end of a section ends such a call too.
	for _, section := range r.symbols.sections {
		end := section.Start + section.Length
		spans = append(spans, Span{Start: end, End: end})
	}
	sortSpans(spans)
	var nextStart uint64
	for i := len(spans) - 2; i >= 0; i-- {
		if spans[i+1].Start > spans[i].Start {
			nextStart = spans[i+1].Start
		}
		// A call that gave no code has the location of the row that follows it.
		gaveCode := spans[i].End > spans[i].Start || spans[i+1].Start > spans[i].Start
		if r.macroCalls[spans[i].Statement] && gaveCode {
			spans[i].End = max(spans[i].End, nextStart)
		}
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return s.Start == s.End })
}
