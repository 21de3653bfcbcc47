package arm

import (
	"fmt"
	"maps"
	"strings"

	"golang.org/x/arch/arm/armasm"
)

// addExtensionReaders adds the operands of the extensionForms. S is a single register, D a double one, and V either by the field z.
func addExtensionReaders(readers map[string]operandReader) {
	maps.Copy(readers, map[string]operandReader{
		"#0.0": fixed(literalText("#0.0")), "FPSCR": fixed(literalText("fpscr")), "APSR": fixed(literalText("APSR_nzcv")),
		"P15": fixed(literalText("15, 0")), "THREAD-ID": fixed(literalText("cr13, cr0, {3}")),
		"#32-ij": func(f fields) armasm.Arg { return armasm.Imm(32 - f.get("ij")) },
		"Dn[i]":  func(f fields) armasm.Arg { return textf("d%d[%d]", f.get("Nn"), f.get("i")) },
		"Rt+1":   func(f fields) armasm.Arg { return armasm.Reg(f.get("t") | 1) },
		"{Vd}": func(f fields) armasm.Arg {
			return floatList{first: f.floatRegister("d", f.isSet("z")), words: f.get("i")}
		},
		"{Dd}": func(f fields) armasm.Arg {
			return floatList{first: f.floatRegister("d", true), words: 2*f.get("i") + 1}
		},
		"elements": readElementAddress,
	})
	for _, letter := range []string{"d", "n", "m"} {
		readers["S"+letter] = func(f fields) armasm.Arg { return f.floatRegister(letter, false) }
		readers["D"+letter] = func(f fields) armasm.Arg { return f.floatRegister(letter, true) }
		readers["V"+letter] = func(f fields) armasm.Arg { return f.floatRegister(letter, f.isSet("z")) }
	}
	for count := uint32(1); count <= 4; count++ {
		readers[fmt.Sprintf("{%d*Dd}", count)] = func(f fields) armasm.Arg {
			return floatList{first: f.floatRegister("d", true), words: 2 * count}
		}
	}
}

// floatRegister is one of VFP's.
type floatRegister struct {
	isDouble bool
	number   uint32
}

// floatRegister joins a field with the bit that has its capital letter. That is a double's highest bit, and a single's lowest.
func (f fields) floatRegister(letter string, isDouble bool) floatRegister {
	extra := strings.ToUpper(letter)
	if isDouble {
		return floatRegister{isDouble: true, number: f.get(extra + letter)}
	}
	return floatRegister{number: f.get(letter + extra)}
}

func (floatRegister) IsArg() {}

func (r floatRegister) String() string {
	if r.isDouble {
		return fmt.Sprint("d", r.number)
	}
	return fmt.Sprint("s", r.number)
}

// floatList is consecutive registers of VFP, which take this many words of memory.
type floatList struct {
	first floatRegister
	words uint32
}

func (floatList) IsArg() {}

func (l floatList) String() string {
	count := l.words
	if l.first.isDouble {
		count /= 2
	}
	if count <= 1 {
		return fmt.Sprintf("{%v}", l.first)
	}
	last := l.first
	last.number += count - 1
	return fmt.Sprintf("{%v-%v}", l.first, last)
}

// elementAddress is where NEON loads or stores. Afterwards the base may be raised by a register, or by the size of the access.
type elementAddress struct {
	armasm.Mem
	// alignBits is zero if any address will do.
	alignBits uint32
}

// These values of a NEON address's index stand for no register.
const raisesBySize, raisesNot = armasm.SP, armasm.PC

func readElementAddress(f fields) armasm.Arg {
	address := elementAddress{Mem: armasm.Mem{Base: armasm.Reg(f.get("n")), Mode: armasm.AddrOffset}}
	if index := armasm.Reg(f.get("m")); index != raisesNot {
		address.Mode = armasm.AddrPostIndex
		address.Sign = 1
		address.Index = index
	}
	if f.isSet("a") {
		address.alignBits = 32 << f.get("a")
	}
	return address
}

func (a elementAddress) String() string {
	text := "[" + registerName(a.Base)
	if a.alignBits != 0 {
		text += fmt.Sprint(" :", a.alignBits)
	}
	switch {
	case a.Mode == armasm.AddrOffset:
		return text + "]"
	case a.Index == raisesBySize:
		return text + "]!"
	}
	return text + "], " + registerName(a.Index)
}
