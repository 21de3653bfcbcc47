package m68k

import (
	"fmt"

	"corestack/internal/arch"
)

// The bits of the extension word of an indexed address. The full format came with the 68020.
const (
	longIndex       = 0x800
	fullFormat      = 0x100
	baseSuppressed  = 0x80
	indexSuppressed = 0x40
	memoryIndirect  = 0x07
	// postindexed adds the index to the pointer that is read, and not to that pointer's address.
	postindexed = 0x04
)

// indexed spells an address that has an extension word. A base of NoReg stands for the pc.
func (s *speller) indexed(access arch.Access, base arch.Reg) string {
	from := s.here()
	extension := s.code.Uint(2)
	operand := indexOperand(extension)
	operand.Access = access
	operand.Base = base
	if extension&fullFormat == 0 {
		operand.Offset = int64(int8(extension))
		extension = 0 // in the brief format, the bits that are tested below are the offset's
	} else {
		operand.Offset = displacement(&s.code, extension>>4)
	}
	if isReserved(extension) {
		return s.refuse()
	}

	baseText := "%pc"
	offsetText := bareHex(operand.Offset)
	switch isSuppressed := extension&baseSuppressed != 0; {
	case isSuppressed && base == arch.NoReg:
		baseText = "%zpc"
	case isSuppressed:
		baseText = ""
		operand.Base = arch.NoReg
	case base == arch.NoReg:
		operand.Offset += from
		offsetText = s.target(operand.Offset)
	default:
		baseText = spelled(base)
	}

	index := spellIndex(operand)
	if extension&memoryIndirect == 0 {
		s.uses(operand)
		return baseText + "@(" + offsetText + index + ")"
	}
	// The operand is not noted, as registers alone do not give its address.
	outer := bareHex(displacement(&s.code, extension))
	if extension&postindexed != 0 {
		return baseText + "@(" + offsetText + ")@(" + outer + index + ")"
	}
	return baseText + "@(" + offsetText + index + ")@(" + outer + ")"
}

// isReserved reports whether a word in the full format is one that the manual does not define.
func isReserved(extension uint64) bool {
	const mustBeZero, displacementSize = 0x08, 0x30
	if extension&fullFormat == 0 {
		return false
	}
	lacksIndex := extension&(indexSuppressed|postindexed) == indexSuppressed|postindexed
	lacksOuterSize := extension&memoryIndirect == postindexed
	return extension&mustBeZero != 0 || extension&displacementSize == 0 || lacksIndex || lacksOuterSize
}

// indexOperand has only the index of an extension word.
func indexOperand(extension uint64) arch.Operand {
	if extension&(fullFormat|indexSuppressed) == fullFormat|indexSuppressed {
		return arch.Operand{Index: arch.NoReg}
	}
	operand := arch.Operand{Index: arch.Reg(extension >> 12), Shift: uint8(extension >> 9 & 3), IndexBits: 16}
	if extension&longIndex != 0 {
		operand.IndexBits = 32
	}
	return operand
}

// spellIndex includes the comma before the index.
func spellIndex(operand arch.Operand) string {
	if operand.Index == arch.NoReg {
		return ""
	}
	text := "," + spelled(operand.Index) + ":w"
	if operand.IndexBits == 32 {
		text = "," + spelled(operand.Index) + ":l"
	}
	if operand.Shift != 0 {
		text += fmt.Sprint(":", 1<<operand.Shift)
	}
	return text
}

// bareHex is how objdump writes the displacements of an indexed address: with no 0x, and a negative one in 64 bits.
func bareHex(value int64) string { return fmt.Sprintf("%x", uint64(value)) }
