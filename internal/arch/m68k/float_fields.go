package m68k

import (
	"fmt"
	"math/bits"
	"strings"
)

// floatOperations are listed by the extension's low seven bits. From 0x40 on are the 68040's, which round to single or double.
var floatOperations = [0x80]string{
	0x00: "move", 0x01: "int", 0x02: "sinh", 0x03: "intrz", 0x04: "sqrt", 0x06: "lognp1",
	0x08: "etoxm1", 0x09: "tanh", 0x0a: "atan", 0x0c: "asin", 0x0d: "atanh", 0x0e: "sin", 0x0f: "tan",
	0x10: "etox", 0x11: "twotox", 0x12: "tentox", 0x14: "logn", 0x15: "log10", 0x16: "log2",
	0x18: "abs", 0x19: "cosh", 0x1a: "neg", 0x1c: "acos", 0x1d: "cos", 0x1e: "getexp", 0x1f: "getman",
	0x20: "div", 0x21: "mod", 0x22: "add", 0x23: "mul", 0x24: "sgldiv", 0x25: "rem", 0x26: "scale", 0x27: "sglmul",
	0x28: "sub", 0x38: "cmp",
	0x40: "smove", 0x41: "ssqrt", 0x44: "dmove", 0x45: "dsqrt", 0x58: "sabs", 0x5a: "sneg", 0x5c: "dabs", 0x5e: "dneg",
	0x60: "sdiv", 0x62: "sadd", 0x63: "smul", 0x64: "ddiv", 0x66: "dadd", 0x67: "dmul", 0x68: "ssub", 0x6c: "dsub",
}

// floatConditions are listed by their number. The second half raise an exception if the comparison was unordered.
var floatConditions = [32]string{
	"f", "eq", "ogt", "oge", "olt", "ole", "ogl", "or", "un", "ueq", "ugt", "uge", "ult", "ule", "ne", "t",
	"sf", "seq", "gt", "ge", "lt", "le", "gl", "gle", "ngle", "ngl", "nle", "nlt", "nge", "ngt", "sne", "st",
}

func floatOperation(s *speller) string {
	name := floatOperations[s.second&0x7f]
	if name == "" {
		return s.refuse()
	}
	return name
}

func floatCondition(s *speller) string       { return floatConditions[s.second&31] }
func floatBranchCondition(s *speller) string { return floatConditions[s.word&31] }

func floatRegister(field uint16) string { return fmt.Sprintf("%%fp%d", field&7) }

// The registers in the extension, in bits 10 to 12, 7 to 9, and 0 to 2.
func floatSource(s *speller) string { return floatRegister(s.second >> 10) }
func floatResult(s *speller) string { return floatRegister(s.second >> 7) }
func floatCosine(s *speller) string { return floatRegister(s.second) }

// dynamicRegister holds a list of registers, or how many digits a packed number gets.
func dynamicRegister(s *speller) string { return dataRegister(s.second >> 4) }

func romOffset(s *speller) string { return literal(s.second & 0x7f) }

// withDigits is where a packed number goes, and how many digits it gets.
func withDigits(s *speller) string { return effective(s) + "{" + literal(int8(s.second<<1)>>1) + "}" }

// floatList is that of fmovem. Its mask is reversed, unless the store counts down.
func floatList(s *speller) string {
	mask := uint8(s.second)
	if s.word>>3&7 != modePredecrement {
		mask = bits.Reverse8(mask)
	}
	return spellList(uint16(mask), floatRegister)
}

func floatBlock(s *speller) string {
	s.count = int64(bits.OnesCount8(uint8(s.second)))
	return effective(s)
}

var controlRegisters = [3]string{"%fpiar", "%fpsr", "%fpcr"}

func (s *speller) controlMask() uint16 { return s.second >> 10 & 7 }

func controlList(s *speller) string {
	var list []string
	for i, name := range controlRegisters {
		if s.controlMask()>>i&1 != 0 {
			list = append(list, name)
		}
	}
	return strings.Join(list, "/")
}

// controlPlural makes a move of several control registers an fmovem.
func controlPlural(s *speller) string {
	if bits.OnesCount16(s.controlMask()) > 1 {
		return "m"
	}
	return ""
}

// controlBlock is the other side of such a move. Only memory has room for several, and only fpiar goes with an address register.
func controlBlock(s *speller) string {
	const onlyFPIAR = 1
	s.count = int64(bits.OnesCount16(s.controlMask()))
	allowed := s.modes
	switch {
	case s.count == 0:
		return s.refuse()
	case s.count > 1:
		allowed &^= dataDirect | addressDirect | immediateData
	case s.controlMask() != onlyFPIAR:
		allowed &^= addressDirect
	}
	return s.address(s.word>>3&7, s.word&7, allowed, s.access)
}
