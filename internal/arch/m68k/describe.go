package m68k

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

var names = arch.Named("pc", "d0-7 a0-5 fp sp")

// syntax is how a group of opcodes is written, in the MIT syntax that objdump prints.
type syntax struct {
	// opcode is the first word. extension is the second, if it comes before any operand's own words.
	opcode, extension pattern
	name              string
	// suffix adds a condition or an operation to the name. Optional.
	suffix field
	size   size
	// isUnsized says that the name does not end in the size's letter.
	isUnsized bool
	// operands are in the order in which they are written, and in which their words follow.
	operands []field
	// modes are those that the effective address may have, and access is what is done to the memory there.
	modes  modeSet
	access arch.Access
	// stack is Write for an instruction that pushes a word, and Read for one that pops.
	stack arch.Access
}

// pattern has a word's bits as the manual draws them. Each 0 and 1 must match, and any letter stands for a bit of a field.
type pattern string

func (p pattern) matches(word uint16) bool {
	for _, symbol := range []byte(p) {
		if symbol == ' ' {
			continue
		}
		isFixed := symbol == '0' || symbol == '1'
		if isFixed && word>>15 != uint16(symbol-'0') {
			return false
		}
		word <<= 1
	}
	return true
}

// field spells a part of an instruction, and consumes the words that belong to it.
type field func(*speller) string

// speller tries to write an instruction out in one syntax.
type speller struct {
	*syntax
	code         memory.Cursor
	pc           uint64
	word, second uint16
	// format is that of the data, and count how many such items lie in memory if there are several.
	format  format
	count   int64
	invalid bool
	op      arch.Operation
}

// describe knows the 68000 to the 68060 and their floating-point units, apart from the
// instructions for caches, memory management, control registers and modules.
func describe(code []byte, pc uint64) (arch.Operation, bool) {
	if len(code) < 2 {
		return arch.Operation{}, false
	}
	const coprocessorLine = 0xf
	word := layout.Order.Uint16(code)
	table := integerSyntax
	if word>>12 == coprocessorLine {
		table = coprocessorSyntax
	}
	for i := range table {
		if !table[i].opcode.matches(word) {
			continue
		}
		s := speller{syntax: &table[i], code: layout.Cursor(code), pc: pc}
		if s.spell() {
			return s.op, s.code.Err() == nil
		}
	}
	return arch.Operation{}, false
}

// spell reports whether the instruction has this syntax.
func (s *speller) spell() bool {
	s.word = uint16(s.code.Uint(2))
	if s.extension != "" {
		s.second = uint16(s.code.Uint(2))
	}
	s.format = s.formatOf(s.size)
	isUnknownSize := s.size != noSize && s.format.letter == ""
	if isUnknownSize || !s.extension.matches(s.second) {
		return false
	}

	name := s.name
	if s.suffix != nil {
		name += s.suffix(s)
	}
	if !s.isUnsized {
		name += s.format.letter
	}
	operands := make([]string, len(s.operands))
	for i, operand := range s.operands {
		operands[i] = operand(s)
	}
	switch s.stack {
	case arch.Write:
		s.op.Uses(arch.Write, sp, -4)
	case arch.Read:
		s.op.Uses(arch.Read, sp, 0)
	}
	s.op.Text = strings.TrimSpace(name + " " + strings.Join(operands, ","))
	s.op.Len = s.code.Pos()
	return !s.invalid
}

// refuse notes that the instruction does not have this syntax after all.
func (s *speller) refuse() string {
	s.invalid = true
	return ""
}
