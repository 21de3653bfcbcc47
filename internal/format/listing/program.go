package listing

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"corestack/internal/format/mvs"
)

// Language is that of a Program, as reports spell it.
type Language string

// The values of Language.
const (
	COBOL     Language = "COBOL"
	Assembler Language = "Assembler"
)

// Program is one compilation or assembly. Its offsets count from its start, through all its sections.
type Program struct {
	Language Language
	// Sections has the one of a COBOL program, or the control sections of an assembly.
	Sections []Section
	// Entries are the other places where it can be entered, such as nested programs. They have no length.
	Entries []Section
	// Compiled is by the compiler's clock, and zero if it is not known. An assembly's has no seconds.
	Compiled time.Time
	// Source is in the order of its numbers, and Code in that of its offsets. Either may be empty.
	Source []Line
	Code   []Span
}

// Section is a named stretch of a program or a load module. Its Length is zero if that is not known.
type Section struct {
	Name          string
	Start, Length uint64
}

// PrivateCode stands for the name of an assembly's section that has none. The binder's own name for it starts so.
const PrivateCode = "$PRIV"

// Contains reports whether an offset is known to lie in the section.
func (s Section) Contains(offset uint64) bool { return offset-s.Start < s.Length }

// Line is a line of source, with the number that the listing gives it.
type Line struct {
	Number int
	Text   string
}

// Span is code that one statement gave.
type Span struct {
	Start, End uint64
	// Statement is the Number of its Line, or zero for code that no statement asked for.
	Statement int
	// Instruction has the bytes at Start, if the listing shows an instruction there.
	Instruction []byte
}

// IsOneInstruction reports whether the listing shows all of a span.
func (s Span) IsOneInstruction() bool { return s.Start+uint64(len(s.Instruction)) == s.End }

// FixedBytes returns the leading bytes of Instruction that are the same once the program is bound and loaded.
func (s Span) FixedBytes() []byte {
	// These have a distance of four bytes, which the binder fills in if it leads to another section.
	relativeLong := []byte{0xc0, 0xc4, 0xc6}
	if len(s.Instruction) > 0 && slices.Contains(relativeLong, s.Instruction[0]) {
		return s.Instruction[:2]
	}
	return s.Instruction
}

// SpanAt returns the code at an offset. Where spans overlap, as ORG and dummy sections make them, only an instruction counts.
func (p *Program) SpanAt(offset uint64) (Span, bool) {
	const deepestOverlap = 256
	limit := sort.Search(len(p.Code), func(i int) bool { return p.Code[i].Start > offset })
	var all, instructions []Span
	for _, span := range p.Code[max(0, limit-deepestOverlap):limit] {
		if offset >= span.End {
			continue
		}
		all = append(all, span)
		if span.Instruction != nil {
			instructions = append(instructions, span)
		}
	}
	switch {
	case len(all) == 1:
		return all[0], true
	case len(instructions) == 1:
		return instructions[0], true
	}
	return Span{}, false
}

// Around returns the line with a number, and up to context lines on each side whose numbers run on from it without a gap.
func (p *Program) Around(number, context int) []Line {
	at, isListed := slices.BinarySearchFunc(p.Source, number, func(line Line, n int) int { return cmp.Compare(line.Number, n) })
	if !isListed {
		return nil
	}
	runsOn := func(i int) bool { return i >= 0 && i < len(p.Source) && p.Source[i].Number-number == i-at }
	first, last := at, at
	for first > at-context && runsOn(first-1) {
		first--
	}
	for last < at+context && runsOn(last+1) {
		last++
	}
	return p.Source[first : last+1]
}

// lastNumber is that of the last source line so far, or zero.
func (p *Program) lastNumber() int {
	if len(p.Source) == 0 {
		return 0
	}
	return p.Source[len(p.Source)-1].Number
}

func sortSpans(spans []Span) {
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
}

// isInstruction reports whether code has the length that its first byte asks for.
func isInstruction(code []byte) bool {
	return len(code) > 0 && len(code) == mvs.InstructionLength(code[0])
}
