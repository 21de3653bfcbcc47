package statement

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"corestack/internal/format/le"
	"corestack/internal/memory"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
)

// number is an address or an offset that may be unknown.
type number struct {
	value   uint64
	isKnown bool
}

func known(value uint64) number { return number{value: value, isKnown: true} }

func offsetOf(offset *report.Offset) number {
	if offset == nil || *offset < 0 {
		return number{}
	}
	return known(uint64(*offset))
}

// question is all that a frame says of where it is. Frames that agree in it get one answer.
type question struct {
	module, unit, routine, language string
	// The address and the offsets are those of the call or the failing instruction.
	address, moduleOffset, unitOffset, routineOffset number
	// statement is the number that Language Environment gave, or zero.
	statement int
	// compiledOn is a date, or empty.
	compiledOn string
	// isOnStack is false for an address that the user asks about, which may be any.
	isOnStack bool
	// mayBePast says that the address is a PSW's or a return address, so the instruction before it may be the one.
	mayBePast bool
}

// site is a question, with the evidence on which build it is about.
type site struct {
	question
	// storage has the code near the address. It is nil if the dump shows none.
	storage memory.Reader
	// compileUnit is nil for a text.
	compileUnit *le.Unit
}

func (f *Finder) siteOf(frame *report.Frame, shownCode memory.Reader) site {
	s := site{storage: shownCode, question: question{
		module: frame.Module, unit: frame.CompileUnit, routine: frame.Symbol, language: frame.Language, compiledOn: frame.Compiled,
		isOnStack: frame.Method != "", unitOffset: offsetOf(frame.CompileUnitOffset), routineOffset: offsetOf(frame.Offset),
	}}
	s.setAddress(frame)
	// A second statement on a line has a point and another number after the line's.
	line, _, _ := strings.Cut(frame.Statement, ".")
	s.statement, _ = strconv.Atoi(line)

	unitStart := uint64(frame.CompileUnitAddress)
	if !s.unitOffset.isKnown && s.address.isKnown && unitStart != 0 && unitStart <= s.address.value {
		s.unitOffset = known(s.address.value - unitStart)
	}
	if s.address.isKnown && frame.PC != nil && frame.ModuleAddress != nil {
		moduleStart := uint64(*frame.PC - *frame.ModuleAddress)
		s.moduleOffset = number{value: s.address.value - moduleStart, isKnown: moduleStart <= s.address.value}
	}
	if f.space == nil {
		return s
	}
	s.storage = f.space.Storage
	if frame.Entry != nil {
		s.compileUnit = cmp.Or(f.code.At(uint64(*frame.Entry)), &le.Routine{}).Unit
	}
	return s
}

// setAddress takes the address of the instruction that a frame stands at.
func (q *question) setAddress(frame *report.Frame) {
	hasOffset := frame.Offset != nil || frame.CompileUnitOffset != nil
	switch {
	case frame.CallInstruction != nil:
		q.address = known(uint64(*frame.CallInstruction))
	case frame.PC == nil:
	case !q.isOnStack:
		q.address = known(uint64(*frame.PC))
	case !hasOffset:
		q.address = known(uint64(*frame.PC))
		q.mayBePast = true
	}
}

// compiledAt is zero unless the dump has the time of day too.
func (s site) compiledAt() time.Time {
	if s.compileUnit == nil {
		return time.Time{}
	}
	return s.compileUnit.Compiled
}

// sameName reports whether two names are of one program. Language Environment may know it by its first eight characters alone.
func sameName(a, b string) bool {
	if a == "" || b == "" || catalog.KeyOf(a) != catalog.KeyOf(b) {
		return false
	}
	keyLength := len(catalog.KeyOf(a))
	return len(a) == keyLength || len(b) == keyLength || strings.EqualFold(a, b)
}
