package m68k

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"corestack/internal/arch"
)

func spelled(reg arch.Reg) string { return "%" + names.Of(reg) }

// These take the register's number from the low bits of a value.
func dataRegister(field uint16) string    { return spelled(arch.Reg(field & 7)) }
func addressRegister(field uint16) string { return spelled(a0 + arch.Reg(field&7)) }
func anyRegister(field uint16) string     { return spelled(arch.Reg(field & 15)) }

// The registers in the opcode: the high one is in bits 9 to 11, and the low one in bits 0 to 2.
func highData(s *speller) string    { return dataRegister(s.word >> 9) }
func lowData(s *speller) string     { return dataRegister(s.word) }
func highAddress(s *speller) string { return addressRegister(s.word >> 9) }
func lowAddress(s *speller) string  { return addressRegister(s.word) }

// The registers in the extension, in bits 12 to 15, 6 to 8, and 0 to 2.
func extensionHigh(s *speller) string   { return anyRegister(s.second >> 12) }
func extensionMiddle(s *speller) string { return dataRegister(s.second >> 6) }
func extensionLow(s *speller) string    { return dataRegister(s.second) }

func conditionCodes(*speller) string { return "%ccr" }
func statusRegister(*speller) string { return "%sr" }
func userStack(*speller) string      { return "%usp" }

// The operands of the instructions that have only one mode. Of a pair, the low one is the source.
func lowPredecrement(s *speller) string  { return s.inMode(modePredecrement, s.word, arch.Read) }
func highPredecrement(s *speller) string { return s.inMode(modePredecrement, s.word>>9, s.access) }
func lowPostincrement(s *speller) string { return s.inMode(modePostincrement, s.word, arch.Read) }
func highPostincrement(s *speller) string {
	return s.inMode(modePostincrement, s.word>>9, s.access)
}
func lowDisplaced(s *speller) string { return s.inMode(modeDisplacement, s.word, s.access) }

// The operands of move16. The syntax's access is that of the register in the opcode.
func lineAt(s *speller) string      { return s.inMode(modeIndirect, s.word, s.access) }
func lineStepped(s *speller) string { return s.inMode(modePostincrement, s.word, s.access) }
func secondLine(s *speller) string  { return s.inMode(modePostincrement, s.second>>12, arch.Write) }
func fixedLine(s *speller) string   { return s.fixed(arch.WriteIf(s.access == arch.Read), s.code.Int(4)) }

func (s *speller) inMode(mode, number uint16, access arch.Access) string {
	return s.address(mode, number&7, allModes, access)
}

// framePointer is the register of unlk, which pops from where it points.
func framePointer(s *speller) string {
	s.op.Uses(arch.Read, a0+arch.Reg(s.word&7), 0)
	return lowAddress(s)
}

func literal[T int8 | int64 | uint16](value T) string { return fmt.Sprint("#", value) }

// constant is immediate data of the instruction's size. A byte takes up a word.
func constant(s *speller) string {
	switch s.format.letter {
	case "b":
		return literal(int8(s.code.Int(2)))
	case "w", "l":
		return literal(s.code.Int(int(s.format.bytes)))
	}
	return s.floatConstant()
}

// quick is a number from 1 to 8.
func quick(s *speller) string {
	if value := s.word >> 9 & 7; value != 0 {
		return literal(value)
	}
	return "#8"
}

func lowByte(s *speller) string    { return literal(int8(s.word)) }
func trapNumber(s *speller) string { return literal(s.word & 15) }
func breakpoint(s *speller) string { return strconv.Itoa(int(s.word & 7)) }
func adjustment(s *speller) string { return literal(s.code.Int(2)) }

// shortTarget is that of a branch with its displacement in the opcode.
func shortTarget(s *speller) string { return s.target(s.here() + int64(int8(s.word))) }

// target is that of a branch with a displacement of the instruction's size.
func target(s *speller) string {
	from := s.here()
	return s.target(from + s.code.Int(int(s.format.bytes)))
}

var conditions = [16]string{"t", "f", "hi", "ls", "cc", "cs", "ne", "eq", "vc", "vs", "pl", "mi", "ge", "lt", "gt", "le"}

func condition(s *speller) string { return conditions[s.word>>8&15] }

func shortCondition(s *speller) string { return condition(s) + "s" }

func signedness(s *speller) string {
	const isSigned = 0x800
	if s.second&isSigned != 0 {
		return "s"
	}
	return "u"
}

// shortSignedness is for a divide whose dividend has 32 bits and not 64.
func shortSignedness(s *speller) string { return signedness(s) + "l" }

var (
	shifts     = [4]string{"as", "ls", "rox", "ro"}
	directions = [2]string{"r", "l"}
)

func registerShift(s *speller) string { return shifts[s.word>>3&3] + directions[s.word>>8&1] }
func memoryShift(s *speller) string   { return shifts[s.word>>9&3] + directions[s.word>>8&1] }

// bitField is an effective address, an offset and a width. Either number can be in a register.
func bitField(s *speller) string {
	const inRegister = 0x20
	spell := func(field uint16) string {
		if field&inRegister != 0 {
			return dataRegister(field)
		}
		return strconv.Itoa(int(field & 31))
	}
	address := effective(s)
	offset := s.second >> 6
	if offset&inRegister != 0 {
		s.op.Operands = nil // the field can lie anywhere
	}
	for i := range s.op.Operands {
		s.op.Operands[i].Offset += int64(offset & 31 / 8)
	}
	return address + "," + spell(offset) + "," + spell(s.second)
}

// swappedPair is all the operands of cas2, which has two extension words.
func swappedPair(s *speller) string {
	first := s.second
	second := uint16(s.code.Uint(2))
	if !s.extension.matches(second) {
		return s.refuse()
	}
	pointer := func(extension uint16) string {
		reg := arch.Reg(extension >> 12)
		s.op.Uses(arch.Write, reg, 0)
		if reg < a0 {
			return "@(" + spelled(reg) + ")"
		}
		return spelled(reg) + "@"
	}
	compared := dataRegister(first) + "," + dataRegister(second)
	updates := dataRegister(first>>6) + "," + dataRegister(second>>6)
	return compared + "," + updates + "," + pointer(first) + "," + pointer(second)
}

// registerList is that of movem. A store that counts down has its mask reversed.
func registerList(s *speller) string {
	mask := s.second
	if s.word>>3&7 == modePredecrement {
		mask = bits.Reverse16(mask)
	}
	return spellList(mask, anyRegister)
}

// registerBlock is the memory of movem.
func registerBlock(s *speller) string {
	s.count = int64(bits.OnesCount16(s.second))
	return effective(s)
}

// spellList writes the registers in a mask, and a run of them as its first and last.
func spellList(mask uint16, name func(number uint16) string) string {
	if mask == 0 {
		return "#0"
	}
	var runs []string
	for mask != 0 {
		first := bits.TrailingZeros16(mask)
		length := bits.TrailingZeros16(^(mask >> first))
		run := name(uint16(first))
		if length > 1 {
			run += "-" + name(uint16(first+length-1))
		}
		runs = append(runs, run)
		mask &^= 1<<(first+length) - 1
	}
	return strings.Join(runs, "/")
}
