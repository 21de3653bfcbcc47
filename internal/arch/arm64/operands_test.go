package arm64_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/arm64"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestAlignments(t *testing.T) {
	archtest.Operands(t, arm64.AArch64, archtest.PC, []archtest.OperandCase{
		{Asm: "ldr x0, [x1]", Code: "200040f9", Uses: "read [x1]"},
		{Asm: "ldxr w0, [x1]", Code: "207c5f88", Uses: "read [x1] align 4"},
		{Asm: "stlr x0, [x1]", Code: "20fc9fc8", Uses: "write [x1] align 8"},
		{Asm: "ldaxp x0, x2, [x1]", Code: "20887fc8", Uses: "read [x1] align 16"},
		{Asm: "casal w0, w2, [x1]", Code: "22fce088", Uses: "write [x1] align 4"},
		{Asm: "casp x2, x3, x4, x5, [x1]", Code: "247c2248", Uses: "write [x1] align 16"},
		{Asm: "ldaddalh w0, w2, [x1]", Code: "2200e078", Uses: "write [x1] align 2"},
		{Asm: "ldapr x0, [x1]", Code: "20c0bff8", Uses: "read [x1] align 8"},
	})
}
