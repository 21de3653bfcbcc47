package s390

import (
	"golang.org/x/arch/s390x/s390xasm"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// operands reads s390xasm's arguments by kind.
type operands s390xasm.Args

// reg returns the i'th operand if it is a general or floating-point register.
func (ops operands) reg(i int) arch.Reg {
	switch reg, ok := ops[i].(s390xasm.Reg); {
	case ok && reg <= s390xasm.R15:
		return arch.Reg(reg - s390xasm.R0)
	case ok && reg <= s390xasm.F15:
		return floatRegs[reg-s390xasm.F0]
	}
	return arch.NoReg
}

// address returns the parts of the storage operand. Register 0 means none there.
func (ops operands) address() (base, index arch.Reg, displacement int64) {
	base, index = arch.NoReg, arch.NoReg
	for _, op := range ops {
		switch op := op.(type) {
		case s390xasm.Base:
			if op != s390xasm.B0 {
				base = arch.Reg(op)
			}
		case s390xasm.Index:
			if op != s390xasm.X0 {
				index = arch.Reg(op)
			}
		case s390xasm.Disp12:
			displacement = int64(op)
		case s390xasm.Disp20:
			displacement = memory.SignExtend(uint64(op), 20)
		}
	}
	if base == arch.NoReg {
		return index, arch.NoReg, displacement
	}
	return base, index, displacement
}

func (ops operands) immediate() int64 {
	for _, op := range ops {
		switch op := op.(type) {
		case s390xasm.Sign16:
			return int64(op)
		case s390xasm.Sign32:
			return int64(op)
		case s390xasm.Imm:
			return int64(op)
		}
	}
	return 0
}

// target resolves the relative operand.
func (ops operands) target(pc uint64) uint64 {
	for _, op := range ops {
		if distance, ok := relative(op); ok {
			return pc + uint64(distance)
		}
	}
	return pc
}

// relative returns how many bytes away an operand lies that counts halfwords from the pc.
func relative(op s390xasm.Arg) (distance int64, ok bool) {
	switch op := op.(type) {
	case s390xasm.RegIm12:
		return 2 * memory.SignExtend(uint64(op), 12), true
	case s390xasm.RegIm16:
		return 2 * int64(int16(op)), true
	case s390xasm.RegIm24:
		return 2 * memory.SignExtend(uint64(op), 24), true
	case s390xasm.RegIm32:
		return 2 * int64(int32(op)), true
	}
	return 0, false
}
