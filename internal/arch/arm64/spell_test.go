package arm64_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/arm64"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpell(t *testing.T) {
	archtest.Spell(t, arm64.AArch64, []archtest.SpellCase{
		{Code: "01000094", Text: "bl 0x10004", Target: 0x10004},
		{Code: "08fcff54", Text: "b.hi 0xff80", Target: 0xff80},
		{Code: "80070837", Text: "tbnz w0, #1, 0x100f0", Target: 0x100f0},
		{Code: "d00b0090", Text: "adrp x16, 0x188000", Target: 0x188000},
		{Code: "68000010", Text: "adr x8, 0x1000c", Target: 0x1000c},
		{Code: "40000058", Text: "ldr x0, 0x10008", Target: 0x10008},
		{Code: "f07bbfa9", Text: "stp x16, x30, [sp, #-16]!"},
		{Code: "54d03bd5", Text: "mrs x20, tpidr_el0"},
		{Code: "3f2303d5", Text: "paciasp"},
		{Code: "5f2403d5", Text: "bti c"},
		{Code: "0820601e", Text: "fcmp d0, #0.0"},
		{Code: "00000000", Text: "udf #0"},
		{Code: "21a401a4", Text: "ld1b {z1.b}, p1/z, [x1, #1, mul vl]"},
		{Code: "200020b8", Text: ".long 0xb8200020"}, // ldadd, which arm64asm lacks
	})
}
