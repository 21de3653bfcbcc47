package mips

import (
	"strings"

	"corestack/internal/arch"
)

// The same registers go by other names in n64, which passes eight arguments in them.
var (
	o32Names = arch.Named("pc", "zero at v0-1 a0-3 t0-7 s0-7 t8-9 k0-1 gp sp s8 ra")
	n64Names = arch.Named("pc", "zero at v0-1 a0-7 t0-3 s0-7 t8-9 k0-1 gp sp s8 ra")
)

// speller writes one instruction out.
type speller struct {
	abi
	word
	names arch.RegisterNames
	pc    uint64
	op    arch.Operation
}

func (a abi) describe(code []byte, pc uint64) (arch.Operation, bool) {
	w, ok := a.fetch(code, 0)
	if !ok {
		return arch.Operation{}, false
	}
	s := speller{abi: a, word: w, names: choose(a, o32Names, n64Names), pc: pc}
	s.op.Len = instSize
	f := a.formOf(w)
	if f == nil {
		return s.op, true
	}
	s.op.Text = f.name + " "
	for _, letter := range []byte(f.operands) {
		s.op.Text += s.spell(letter)
	}
	s.op.Raises = f.signal(w)
	if f.use.access != "" {
		s.op.Operands = []arch.Operand{f.memoryOperand(w)}
	}
	return s.op, true
}

// signal returns the one that Linux raises if the instruction traps. It takes two of a trap's codes for arithmetic faults.
func (f *form) signal(w word) arch.Signal {
	const overflow, divisionByZero = 6, 7
	if f.use.raises != arch.SIGTRAP || w.opcode() != opSpecial {
		return f.use.raises
	}
	code := w.bits(saAt, 10)
	// Assemblers put the code of a break in the upper of its two fields.
	if w.function() == fnBreak && code == 0 {
		code = w.bits(rtAt, 10)
	}
	if code == overflow || code == divisionByZero {
		return arch.SIGFPE
	}
	return arch.SIGTRAP
}

func (f *form) memoryOperand(w word) arch.Operand {
	operand := arch.Operand{Access: f.use.access, Base: w.rs(), Index: arch.NoReg, Size: f.use.size, Align: f.use.align}
	if isIndexed := strings.HasSuffix(f.operands, "t(s)"); isIndexed {
		operand.Index = w.rt()
	} else {
		operand.Offset = w.signed()
	}
	return operand
}
