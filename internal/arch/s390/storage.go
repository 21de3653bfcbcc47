package s390

import (
	"slices"

	"golang.org/x/arch/s390x/s390xasm"

	"corestack/internal/arch"
)

// StorageOperand is an operand that lies in storage.
type StorageOperand struct {
	arch.Operand
	// Length is in bytes. It is zero if the instruction alone does not give it.
	Length int
	// MustBePacked says that the CPU raises a data exception unless it is valid packed decimal.
	MustBePacked bool
}

// StorageOperands returns those of the instruction that starts code and lies at pc, in the assembler's order.
func StorageOperands(code []byte, pc uint64) []StorageOperand {
	operation, ok := describe(code, pc)
	raw, err := disassemble(code)
	if !ok || err != nil || slices.Contains(indexedByVector, raw.Op) {
		return nil
	}
	if raw.Op == s390xasm.SRP {
		operation.Operands = operation.Operands[:1] // the second is a count, written as an address
	}
	lengths := operandLengths(raw.Op, operands(raw.Args), code)
	list := make([]StorageOperand, len(operation.Operands))
	for i, operand := range operation.Operands {
		list[i] = StorageOperand{Operand: operand, MustBePacked: mustBePacked(raw.Op, operands(raw.Args), i)}
		if i < len(lengths) {
			list[i].Length = lengths[i]
		}
	}
	return list
}

// ExecuteModifier reports whether an instruction only runs the one at its operand. The low byte of reg,
// unless that is NoReg, is first ORed into the second byte of that instruction.
func ExecuteModifier(code []byte) (reg arch.Reg, isExecute bool) {
	raw, err := disassemble(code)
	if err != nil || raw.Op != s390xasm.EX && raw.Op != s390xasm.EXRL {
		return arch.NoReg, false
	}
	reg = operands(raw.Args).reg(0)
	if reg == 0 {
		return arch.NoReg, true
	}
	return reg, true
}

// indexedByVector add an element of a vector register to their address, and no dump's general registers give that.
var indexedByVector = []s390xasm.Op{s390xasm.VGEF, s390xasm.VGEG, s390xasm.VSCEF, s390xasm.VSCEG}

// mustBePacked reports whether the CPU checks the digits and the sign of the i'th operand in storage.
func mustBePacked(op s390xasm.Op, ops operands, i int) bool {
	switch op {
	case s390xasm.AP, s390xasm.SP, s390xasm.MP, s390xasm.DP, s390xasm.CP, s390xasm.SRP, s390xasm.CVB, s390xasm.CVBY, s390xasm.CVBG:
		return true
	case s390xasm.ZAP:
		return i == 1 // the first is only written
	case s390xasm.CDPT, s390xasm.CXPT:
		const maskOperand, hasSign, ignoresSign = 4, 8, 1
		mask, _ := ops[maskOperand].(s390xasm.Mask)
		return mask&(hasSign|ignoresSign) == hasSign
	}
	return false
}

// operandLengths returns the lengths of the first operands in storage, as far as the instruction gives them.
func operandLengths(op s390xasm.Op, ops operands, code []byte) []int {
	if size := int(blockSize(op, code)); size != 0 {
		return []int{size, size}
	}
	var stated []int
	for _, arg := range ops {
		if field, ok := arg.(s390xasm.Len); ok {
			stated = append(stated, int(field)+1) // an instruction holds the length less one
		}
	}
	const packedSize = 16
	switch op {
	case s390xasm.PKA, s390xasm.PKU:
		return []int{packedSize, stated[0]}
	case s390xasm.UNPKA, s390xasm.UNPKU:
		return []int{stated[0], packedSize}
	case s390xasm.TRTR:
		return nil // its address is that of its last byte
	case s390xasm.VPKZ, s390xasm.VUPKZ, s390xasm.VLRL, s390xasm.VSTRL:
		return []int{int(ops.immediate()) + 1}
	}
	if stated != nil {
		return stated
	}
	return []int{fixedLength(op)}
}

// fixedLength is that of the one operand in storage of a common instruction, and zero for any other.
func fixedLength(op s390xasm.Op) int {
	switch op {
	case s390xasm.IC, s390xasm.ICY, s390xasm.STC, s390xasm.STCY, s390xasm.LB, s390xasm.LGB, s390xasm.LLC, s390xasm.LLGC,
		s390xasm.MVI, s390xasm.MVIY, s390xasm.CLI, s390xasm.CLIY, s390xasm.TM, s390xasm.TMY, s390xasm.TS,
		s390xasm.NI, s390xasm.NIY, s390xasm.OI, s390xasm.OIY, s390xasm.XI, s390xasm.XIY:
		return 1
	case s390xasm.LH, s390xasm.LHY, s390xasm.LGH, s390xasm.LLH, s390xasm.LLGH, s390xasm.LRVH, s390xasm.STH, s390xasm.STHY, s390xasm.STRVH,
		s390xasm.AH, s390xasm.AHY, s390xasm.SH, s390xasm.SHY, s390xasm.MH, s390xasm.MHY, s390xasm.CH, s390xasm.CHY, s390xasm.CGH,
		s390xasm.MVHHI, s390xasm.CHHSI, s390xasm.CLHHSI:
		return 2
	case s390xasm.L, s390xasm.LY, s390xasm.LT, s390xasm.LGF, s390xasm.LTGF, s390xasm.LLGF, s390xasm.LLGT, s390xasm.LRV, s390xasm.LE, s390xasm.LEY,
		s390xasm.ST, s390xasm.STY, s390xasm.STRV, s390xasm.STE, s390xasm.STEY, s390xasm.MVHI, s390xasm.CS, s390xasm.CSY, s390xasm.ASI, s390xasm.ALSI,
		s390xasm.A, s390xasm.AY, s390xasm.AL, s390xasm.ALY, s390xasm.AGF, s390xasm.S, s390xasm.SY, s390xasm.SL, s390xasm.SLY, s390xasm.SGF,
		s390xasm.M, s390xasm.ML, s390xasm.MS, s390xasm.MSY, s390xasm.MSGF, s390xasm.D, s390xasm.DL, s390xasm.DSGF, s390xasm.DE, s390xasm.DEB,
		s390xasm.C, s390xasm.CY, s390xasm.CL, s390xasm.CLY, s390xasm.CGF, s390xasm.CLGF, s390xasm.CHSI, s390xasm.CLFHSI,
		s390xasm.N, s390xasm.NY, s390xasm.O, s390xasm.OY, s390xasm.X, s390xasm.XY:
		return 4
	case s390xasm.LG, s390xasm.LTG, s390xasm.LRVG, s390xasm.LD, s390xasm.LDY, s390xasm.STG, s390xasm.STRVG, s390xasm.STD, s390xasm.STDY,
		s390xasm.MVGHI, s390xasm.CSG, s390xasm.CDS, s390xasm.CDSY, s390xasm.AGSI, s390xasm.ALGSI,
		s390xasm.AG, s390xasm.ALG, s390xasm.SG, s390xasm.SLG, s390xasm.MSG, s390xasm.MLG, s390xasm.DSG, s390xasm.DLG, s390xasm.DD, s390xasm.DDB,
		s390xasm.CG, s390xasm.CLG, s390xasm.CGHSI, s390xasm.CLGHSI, s390xasm.NG, s390xasm.OG, s390xasm.XG,
		s390xasm.CVB, s390xasm.CVBY, s390xasm.CVD, s390xasm.CVDY:
		return 8
	case s390xasm.CVBG, s390xasm.CVDG, s390xasm.CDSG, s390xasm.LPQ, s390xasm.STPQ, s390xasm.VL, s390xasm.VST:
		return 16
	}
	return 0
}
