package s390

import (
	"slices"

	"golang.org/x/arch/s390x/s390xasm"

	"corestack/internal/arch"
)

// blockSize returns the size of each operand in storage, for the instructions that work on more than one register's worth.
func blockSize(op s390xasm.Op, code []byte) uint64 {
	// The second byte holds a length less one, or the first and the last of a range of registers that wraps around.
	length := uint64(code[1]) + 1
	registers := uint64((code[1]-code[1]>>4)&15) + 1
	switch op {
	case s390xasm.MVC, s390xasm.MVN, s390xasm.MVZ, s390xasm.CLC, s390xasm.NC, s390xasm.OC, s390xasm.XC:
		return length
	case s390xasm.LM, s390xasm.LMY, s390xasm.LMH, s390xasm.STM, s390xasm.STMY, s390xasm.STMH:
		return 4 * registers
	case s390xasm.LMG, s390xasm.STMG:
		return 8 * registers
	}
	return 0
}

// alignmentOf returns the boundary that an operand in storage must lie on. Only atomic instructions have one,
// and those that address a word relative to the pc.
func alignmentOf(op s390xasm.Op) uint64 {
	switch op {
	case s390xasm.CS, s390xasm.CSY, s390xasm.LAA, s390xasm.LAAL, s390xasm.LAN, s390xasm.LAO, s390xasm.LAX,
		s390xasm.LRL, s390xasm.LGFRL, s390xasm.LLGFRL, s390xasm.STRL, s390xasm.CRL, s390xasm.CGFRL, s390xasm.CLRL, s390xasm.CLGFRL:
		return 4
	case s390xasm.CSG, s390xasm.CDS, s390xasm.CDSY, s390xasm.LAAG, s390xasm.LAALG, s390xasm.LANG, s390xasm.LAOG, s390xasm.LAXG,
		s390xasm.LGRL, s390xasm.STGRL, s390xasm.CGRL, s390xasm.CLGRL:
		return 8
	case s390xasm.CDSG, s390xasm.LPQ, s390xasm.STPQ:
		return 16
	}
	return 0
}

// describeTarget describes the instruction that an EX or EXRL runs. Compilers use them to give a move or a comparison its length.
func describeTarget(addressMask uint64) func(uint64, *arch.Regs, func(uint64) []byte) (arch.Operation, bool) {
	return func(pc uint64, regs *arch.Regs, code func(uint64) []byte) (arch.Operation, bool) {
		addr, modifier, ok := executed(code(pc), pc, regs)
		addr &= addressMask
		stored := code(addr)
		if !ok || len(stored) < 2 {
			return arch.Operation{}, false
		}
		target := slices.Clone(stored[:min(len(stored), arch.MaxInstLen)])
		target[1] |= modifier
		operation, ok := describe(target, addr)
		return operation, ok && operation.Text != ""
	}
}

// executed returns where the target of an EX or EXRL lies, and what is ORed into its second byte.
func executed(code []byte, pc uint64, regs *arch.Regs) (addr uint64, modifier byte, ok bool) {
	reg, isExecute := ExecuteModifier(code)
	operation, ok := describe(code, pc)
	if !isExecute || !ok || len(operation.Operands) != 1 {
		return 0, 0, false
	}
	addr, ok = operation.Operands[0].Address(regs)
	if reg == arch.NoReg {
		return addr, 0, ok
	}
	value, isKnown := regs.Get(reg)
	return addr, byte(value), ok && isKnown
}
