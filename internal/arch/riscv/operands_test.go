package riscv_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/riscv"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestAlignments(t *testing.T) {
	archtest.Operands(t, riscv.RV64, archtest.PC, []archtest.OperandCase{
		{Asm: "ld a0,0(a1)", Code: "03b50500", Uses: "read [a1]"},
		{Asm: "lr.w a0,(a1)", Code: "2fa50510", Uses: "read [a1] align 4"},
		{Asm: "amoadd.d a0,a2,(a1)", Code: "2fb5c500", Uses: "write [a1] align 8"},
	})
}
