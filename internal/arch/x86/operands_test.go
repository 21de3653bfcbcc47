package x86_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/x86"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestAlignments(t *testing.T) {
	archtest.Operands(t, x86.AMD64, archtest.PC, []archtest.OperandCase{
		{Asm: "mov (%rax),%rbx", Code: "488b18", Uses: "read [rax]"},
		{Asm: "movups (%rax),%xmm0", Code: "0f1000", Uses: "read [rax]"},
		{Asm: "movdqu %xmm0,(%rax)", Code: "f30f7f00", Uses: "write [rax]"},
		{Asm: "addsd (%rax),%xmm0", Code: "f20f5800", Uses: "read [rax]"},
		{Asm: "movq (%rax),%xmm0", Code: "f30f7e00", Uses: "read [rax]"},
		{Asm: "pcmpistri $2,(%rax),%xmm0", Code: "660f3a630002", Uses: "read [rax]"},
		{Asm: "vmovdqu (%rax),%ymm0", Code: "c5fe6f00", Uses: "read [rax]"},
		{Asm: "vaddps (%rax),%xmm1,%xmm0", Code: "c5f05800", Uses: "read [rax]"},
		{Asm: "movaps %xmm0,(%rax)", Code: "0f2900", Uses: "write [rax] align 16"},
		{Asm: "paddd (%rax),%xmm0", Code: "660ffe00", Uses: "read [rax] align 16"},
		{Asm: "cmpxchg16b (%rax)", Code: "480fc708", Uses: "write [rax] align 16"},
		{Asm: "vmovdqa (%rax),%xmm0", Code: "c5f96f00", Uses: "read [rax] align 16"},
		{Asm: "vmovdqa %ymm0,(%rax)", Code: "c5fd7f00", Uses: "write [rax] align 32"},
	})
}
