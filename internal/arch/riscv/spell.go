package riscv

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/arch/riscv64/riscv64asm"

	"corestack/internal/arch"
)

// floatNames are the ABI's names of the floating-point registers, by their number.
var floatNames = [32]string{
	"ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
	"fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
}

// spell gives riscv64asm's text the ABI's register names, absolute targets and rounding modes.
func spell(raw riscv64asm.Inst, pc uint64) (spelling arch.Spelling) {
	name, rest, _ := strings.Cut(riscv64asm.GNUSyntax(raw), " ")
	texts := strings.Split(rest, ",")
	for i, text := range texts {
		texts[i] = withABIName(text)
	}

	last := &texts[len(texts)-1]
	switch raw.Op {
	case riscv64asm.JAL:
		*last = spelling.RefersTo(pc + uint64(constant(raw.Args[1])))
	case riscv64asm.BEQ, riscv64asm.BNE, riscv64asm.BLT, riscv64asm.BGE, riscv64asm.BLTU, riscv64asm.BGEU:
		*last = spelling.RefersTo(pc + uint64(constant(raw.Args[2])))
	case riscv64asm.LUI:
		const immediateMask = 1<<20 - 1 // riscv64asm extends the sign of the compressed form
		*last = fmt.Sprintf("%#x", constant(raw.Args[1])&immediateMask)
	}
	spelling.Len = uint64(raw.Len)
	mode := roundingMode(raw)
	if mode == reservedMode {
		return spelling
	}
	if mode != "" {
		texts = append(texts, mode)
	}
	spelling.Text = strings.TrimSpace(name + " " + strings.Join(texts, ","))
	return spelling
}

// withABIName renames the register in an operand such as x10, f8 or 16(x2).
func withABIName(operand string) string {
	if digits, isUnnamed := strings.CutPrefix(operand, "csr("); isUnnamed {
		return strings.TrimSuffix(digits, ")")
	}
	if offset, base, isAddress := strings.Cut(operand, "("); isAddress {
		return offset + "(" + withABIName(strings.TrimSuffix(base, ")")) + ")"
	}
	if operand == "" {
		return ""
	}
	number, err := strconv.ParseUint(operand[1:], 10, 5)
	switch {
	case err == nil && operand[0] == 'x':
		return names.Of(arch.Reg(number))
	case err == nil && operand[0] == 'f':
		return floatNames[number]
	}
	return operand
}

// roundingModes leave out the dynamic one, which is the default.
var roundingModes = [8]string{"rne", "rtz", "rdn", "rup", "rmm", reservedMode, reservedMode}

const reservedMode = "reserved"

// roundingMode is the operand that riscv64asm drops.
func roundingMode(raw riscv64asm.Inst) string {
	name := raw.Op.String()
	operation, _, _ := strings.Cut(name, ".")
	switch name {
	case "FCVT.D.S", "FCVT.D.W", "FCVT.D.WU", "FCVT.Q.S", "FCVT.Q.D", "FCVT.Q.W", "FCVT.Q.WU", "FCVT.S.H", "FCVT.D.H":
		return "" // they are exact
	}
	switch operation {
	case "FADD", "FSUB", "FMUL", "FDIV", "FSQRT", "FMADD", "FMSUB", "FNMADD", "FNMSUB", "FCVT":
		return roundingModes[raw.Enc>>12&7]
	}
	return ""
}
