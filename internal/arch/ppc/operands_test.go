package ppc_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/ppc"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestAlignments(t *testing.T) {
	archtest.Operands(t, ppc.PPC64LE, archtest.PC, []archtest.OperandCase{
		{Asm: "ldx r3,0,r4", Code: "2a20607c", Uses: "read [r4]"},
		{Asm: "lwarx r3,0,r4", Code: "2820607c", Uses: "read [r4] align 4"},
		{Asm: "stdcx. r3,0,r4", Code: "ad21607c", Uses: "write [r4] align 8"},
	})
}
