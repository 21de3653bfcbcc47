package arm

import (
	"cmp"
	"fmt"
	"math/bits"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/memory"
)

// operandReader makes an operand from an instruction's fields.
type operandReader func(fields) armasm.Arg

// literalText is an operand that matters only for spelling.
type literalText string

func (literalText) IsArg()           {}
func (t literalText) String() string { return string(t) }

func textf(format string, args ...any) literalText { return literalText(fmt.Sprintf(format, args...)) }

// operandReaders returns them by the names that the tables use. Where a name has a small letter, that is a field.
func operandReaders() map[string]operandReader {
	readers := map[string]operandReader{
		"SP": fixed(armasm.SP), "PC": fixed(armasm.PC), "CPSR": fixed(literalText("CPSR")), "CPSR_f": fixed(literalText("CPSR_f")),

		"#i": scaled(1), "#i*4": scaled(4), "#ji": func(f fields) armasm.Arg { return armasm.Imm(f.get("ji")) },
		"#count":    func(f fields) armasm.Arg { return armasm.Imm(cmp.Or(f.get("i"), 32)) },
		"#constant": expandedConstant,
		"#w":        func(f fields) armasm.Arg { return armasm.Imm(f.get("w")) },
		"#w+1":      func(f fields) armasm.Arg { return armasm.Imm(f.get("w") + 1) },
		"#w+1-i":    func(f fields) armasm.Arg { return armasm.Imm(f.get("w") + 1 - f.get("i")) },
		"i":         func(f fields) armasm.Arg { return textf("%d", f.get("i")) },
		"0xi":       func(f fields) armasm.Arg { return textf("0x%04x", f.get("i")) },

		"shifted": shiftedRegister, "rotated": rotatedRegister,
		"barrier": barrierOption, "IT": func(f fields) armasm.Arg { return ifThenState(f.get("i")) },

		"[Rn]": offsetFrom(1), "[Rn,i]": offsetFrom(1), "[Rn,i*2]": offsetFrom(2), "[Rn,i*4]": offsetFrom(4), "[Rn,Rm]": indexedAddress,
		"[SP,i*4]": offsetFromFixed(armasm.SP, 4), "[PC,i]": offsetFromFixed(armasm.PC, 1), "[PC,i*4]": offsetFromFixed(armasm.PC, 4),
		"Rn!": blockBase, "Rn!unless-loaded": narrowLoadBase,
		"{r}": registerList(0), "{r,LR}": registerList(armasm.LR), "{r,PC}": registerList(armasm.PC),

		"forward": func(f fields) armasm.Arg { return armasm.PCRel(2 * f.get("i")) },
		"label8":  label("i", 8), "label11": label("i", 11), "label20": label("skji", 20),
		"label24": func(f fields) armasm.Arg { return armasm.PCRel(farOffset(f.get("sjki"))) },
	}
	for _, letter := range []string{"a", "d", "m", "n", "t", "u"} {
		readers["R"+letter] = func(f fields) armasm.Arg { return armasm.Reg(f.get(letter)) }
	}
	addExtensionReaders(readers)
	return readers
}

func fixed(arg armasm.Arg) operandReader { return func(fields) armasm.Arg { return arg } }

func scaled(factor uint32) operandReader {
	return func(f fields) armasm.Arg { return armasm.Imm(factor * f.get("i")) }
}

// expandedConstant is a byte that is repeated in a word, or rotated.
func expandedConstant(f fields) armasm.Arg {
	field := f.get("i")
	if isRotated := field>>10 != 0; isRotated {
		return armasm.Imm(bits.RotateLeft32(0x80|field&0x7f, -int(field>>7)))
	}
	return armasm.Imm(field & 0xff * [...]uint32{1, 0x00010001, 0x01000100, 0x01010101}[field>>8])
}

// shiftedRegister is Rm, with a shift of the type y by i bits.
func shiftedRegister(f fields) armasm.Arg {
	shifted := armasm.RegShift{Reg: armasm.Reg(f.get("m")), Shift: armasm.Shift(f.get("y")), Count: uint8(f.get("i"))}
	switch {
	case shifted.Count != 0:
	case shifted.Shift == armasm.ShiftLeft:
		return shifted.Reg
	case shifted.Shift == armasm.RotateRight:
		shifted.Shift = armasm.RotateRightExt
	default:
		shifted.Count = 32
	}
	return shifted
}

// rotatedRegister is Rm, rotated by i bytes.
func rotatedRegister(f fields) armasm.Arg {
	reg := armasm.Reg(f.get("m"))
	if !f.isSet("i") {
		return reg
	}
	return armasm.RegShift{Reg: reg, Shift: armasm.RotateRight, Count: uint8(8 * f.get("i"))}
}

func barrierOption(f fields) armasm.Arg {
	names := [16]literalText{1: "oshld", "oshst", "osh", 5: "nshld", "unst", "un", 9: "ishld", "ishst", "ish", 13: "ld", "st", "sy"}
	return cmp.Or(names[f.get("i")], textf("#%d", f.get("i")))
}

// offsetAddress is a base plus a multiple of i. Where the pattern has them, U says that the offset
// is added, P that it applies before the access, and W that the sum is written back.
func (f fields) offsetAddress(base armasm.Reg, factor uint32) armasm.Mem {
	address := armasm.Mem{Base: base, Mode: armasm.AddrOffset, Offset: int16(factor * f.get("i"))}
	if f.has("U") && !f.isSet("U") {
		address.Offset = -address.Offset
	}
	switch {
	case !f.isSet("W"):
	case f.isSet("P"):
		address.Mode = armasm.AddrPreIndex
	default:
		address.Mode = armasm.AddrPostIndex
	}
	return address
}

func offsetFrom(factor uint32) operandReader {
	return func(f fields) armasm.Arg { return f.offsetAddress(armasm.Reg(f.get("n")), factor) }
}

func offsetFromFixed(base armasm.Reg, factor uint32) operandReader {
	return func(f fields) armasm.Arg { return f.offsetAddress(base, factor) }
}

// indexedAddress is Rn plus Rm, shifted left by i bits.
func indexedAddress(f fields) armasm.Arg {
	return armasm.Mem{Base: armasm.Reg(f.get("n")), Mode: armasm.AddrOffset, Sign: 1, Index: armasm.Reg(f.get("m")), Count: uint8(f.get("i"))}
}

// blockBase is that of a transfer of several registers. It is written back unless the pattern has a W that is clear.
func blockBase(f fields) armasm.Arg {
	base := armasm.Mem{Base: armasm.Reg(f.get("n")), Mode: armasm.AddrLDM_WB}
	if f.has("W") && !f.isSet("W") {
		base.Mode = armasm.AddrLDM
	}
	return base
}

func narrowLoadBase(f fields) armasm.Arg {
	if isLoaded := f.get("r")>>f.get("n")&1 != 0; isLoaded {
		return armasm.Mem{Base: armasm.Reg(f.get("n")), Mode: armasm.AddrLDM}
	}
	return blockBase(f)
}

// registerList has a bit in r for each register, and one in e for the extra one.
func registerList(extra armasm.Reg) operandReader {
	return func(f fields) armasm.Arg { return armasm.RegList(f.get("r") | f.get("e")<<extra) }
}

// label is a signed number of halfwords.
func label(letters string, width int) operandReader {
	return func(f fields) armasm.Arg { return armasm.PCRel(2 * memory.SignExtend(uint64(f.get(letters)), width)) }
}

// farOffset is that of a wide branch or call. The two bits after its sign are stored inverted if it is positive.
func farOffset(halfwords uint32) int64 {
	const width, afterSign = 24, 3 << 21
	if isPositive := halfwords>>(width-1) == 0; isPositive {
		halfwords ^= afterSign
	}
	return 2 * memory.SignExtend(uint64(halfwords), width)
}
