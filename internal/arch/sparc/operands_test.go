package sparc_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/sparc"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestAlignments(t *testing.T) {
	archtest.Operands(t, sparc.V9, archtest.PC, []archtest.OperandCase{
		{Asm: "ldub [%o0], %g1", Code: "c20a0000", Uses: "read [o0]"},
		{Asm: "ldstub [%o0], %g1", Code: "c26a0000", Uses: "write [o0]"},
		{Asm: "ldsh [%o0], %g1", Code: "c2520000", Uses: "read [o0] align 2"},
		{Asm: "lduha [%o0] 0x88, %g1", Code: "c2921100", Uses: "read [o0] align 2"},
		{Asm: "st %g1, [%o0]", Code: "c2220000", Uses: "write [o0] align 4"},
		{Asm: "ldx [%o0], %g1", Code: "c25a0000", Uses: "read [o0] align 8"},
		{Asm: "std %g2, [%o0]", Code: "c43a0000", Uses: "write [o0] align 8"},
		{Asm: "ldd [%o0], %f2", Code: "c51a0000", Uses: "read [o0] align 4"},
		{Asm: "cas [%o0], %g1, %g2", Code: "c5e21001", Uses: "write [o0] align 4"},
		{Asm: "casx [%o0], %g1, %g2", Code: "c5f21001", Uses: "write [o0] align 8"},
	})
}
