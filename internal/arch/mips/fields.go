package mips

import (
	"cmp"
	"fmt"
	"strconv"
)

// field is an operand within an instruction.
type field struct {
	kind      fieldKind
	at, width int
	// plus is added to a number before it is written.
	plus word
}

type fieldKind uint8

const (
	punctuation fieldKind = iota
	source                // a general register that is read
	result                // one that is written
	zeroRegister
	floatRegister
	floatCondition
	floatControl
	hardwareRegister
	decimal
	hexadecimal
	// insertedSize is held as the number of the last bit.
	insertedSize
	branchTarget
	jumpTarget
	// unwritten is a field that the text leaves out.
	unwritten
)

// fields gives the meaning of each letter among a form's operands.
var fields = [128]field{
	's': {kind: source, at: rsAt, width: 5},
	't': {kind: source, at: rtAt, width: 5},
	'T': {kind: result, at: rtAt, width: 5},
	'D': {kind: result, at: rdAt, width: 5},
	'z': {kind: zeroRegister},
	'_': {kind: unwritten, at: rtAt, width: 5}, // the second copy of the result of clz

	// The floating-point registers fr, ft, fs and fd.
	'R': {kind: floatRegister, at: rsAt, width: 5},
	'U': {kind: floatRegister, at: rtAt, width: 5},
	'S': {kind: floatRegister, at: rdAt, width: 5},
	'F': {kind: floatRegister, at: saAt, width: 5},
	'N': {kind: floatCondition, at: 18, width: 3}, // that is tested
	'M': {kind: floatCondition, at: 8, width: 3},  // that is set
	'G': {kind: floatControl, at: rdAt, width: 5},
	'H': {kind: hardwareRegister, at: rdAt, width: 5},

	'i': {kind: decimal, width: 16},
	'u': {kind: hexadecimal, width: 16},
	'b': {kind: branchTarget, width: 16},
	'j': {kind: jumpTarget, width: 26},

	// A shift or the first bit of a bit field, and the sizes of bit fields. Some count from 32.
	'a': {kind: hexadecimal, at: saAt, width: 5},
	'A': {kind: hexadecimal, at: saAt, width: 5, plus: 32},
	'e': {kind: hexadecimal, at: rdAt, width: 5, plus: 1},
	'E': {kind: hexadecimal, at: rdAt, width: 5, plus: 33},
	'n': {kind: insertedSize, at: rdAt, width: 5, plus: 1},
	'W': {kind: insertedSize, at: rdAt, width: 5, plus: 33},

	// The hints of pref and prefx, and the codes of break, a trap and syscall.
	'h': {kind: hexadecimal, at: rtAt, width: 5},
	'x': {kind: hexadecimal, at: rdAt, width: 5},
	'k': {kind: hexadecimal, at: 16, width: 10},
	'q': {kind: hexadecimal, at: 6, width: 10},
	'y': {kind: hexadecimal, at: 6, width: 20},
}

func (f field) mask() word { return (1<<f.width - 1) << f.at }

var (
	floatControlNames = [32]string{0: "c1_fir", 1: "c1_ufr", 4: "c1_unfr", 25: "c1_fccr", 26: "c1_fexr", 28: "c1_fenr", 31: "c1_fcsr"}
	hardwareNames     = [32]string{"hwr_cpunum", "hwr_synci_step", "hwr_cc", "hwr_ccres"}
)

// spell writes the operand that a letter stands for.
func (s *speller) spell(letter byte) string {
	f := fields[letter]
	value := s.bits(f.at, f.width)
	switch f.kind {
	case source, result, zeroRegister:
		return s.names.General[value]
	case floatRegister:
		return fmt.Sprintf("$f%d", value)
	case floatCondition:
		return fmt.Sprintf("$fcc%d", value)
	case floatControl:
		return cmp.Or(floatControlNames[value], fmt.Sprintf("$%d", value))
	case hardwareRegister:
		return cmp.Or(hardwareNames[value], fmt.Sprintf("$%d", value))
	case decimal:
		return strconv.FormatInt(s.signed(), 10)
	case hexadecimal:
		return fmt.Sprintf("%#x", uint32(value+f.plus))
	case insertedSize:
		return fmt.Sprintf("%#x", uint32(value+f.plus-s.bits(saAt, 5)))
	case branchTarget:
		return s.op.RefersTo(s.branchTarget(s.pc) & s.WordMask())
	case jumpTarget:
		return s.op.RefersTo(s.jumpTarget(s.pc) & s.WordMask())
	case unwritten:
		return ""
	}
	return string(letter)
}
