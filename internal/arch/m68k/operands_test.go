package m68k_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/m68k"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestSizesAndAlignments(t *testing.T) {
	archtest.Operands(t, m68k.M68k, archtest.PC, []archtest.OperandCase{
		{Asm: "movem.l %d2-%d7/%a2-%a5,-(%sp)", Code: "48e73f3c", Uses: "write [sp-40] size 40"},
		{Asm: "movem.l (%sp)+,%d2-%d3", Code: "4cdf000c", Uses: "read [sp] size 8"},
		{Asm: "movem.l -12(%fp),%d2-%d4", Code: "4cee001cfff4", Uses: "read [fp-12] size 12"},
		{Asm: "fmovem.x %fp2-%fp4,-(%sp)", Code: "f227e01c", Uses: "write [sp-36] size 36"},
		{Asm: "fmovem.x (%sp)+,%fp2-%fp3", Code: "f21fd030", Uses: "read [sp] size 24"},
		{Asm: "bset %d1,(%a0)", Code: "03d0", Uses: "write [a0]"},
		{Asm: "btst %d1,3(%a0)", Code: "03280003", Uses: "read [a0+3]"},
		{Asm: "btst %d1,%d2", Code: "0302"},
		{Asm: "bfextu (%a0){#19:#9},%d0", Code: "e9d004c9", Uses: "read [a0+2]"},
		{Asm: "bfins %d0,4(%a1){#3:#9}", Code: "efe900c90004", Uses: "write [a1+4]"},
		{Asm: "bfins %d0,(%a1){%d1:#9}", Code: "efd10849"},
	})
}
