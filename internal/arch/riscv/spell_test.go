package riscv_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/riscv"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpell(t *testing.T) {
	archtest.Spell(t, riscv.RV64, []archtest.SpellCase{
		{Code: "03be03d6", Text: "ld t3,-672(t2)"},
		{Code: "a284", Text: "mv s1,s0"},
		{Code: "ef004000", Text: "jal 0x10004", Target: 0x10004},
		{Code: "fdbf", Text: "j 0xfffe", Target: 0xfffe},
		{Code: "81c7", Text: "beqz a5,0x10008", Target: 0x10008},
		{Code: "63802703", Text: "beq a5,s2,0x10020", Target: 0x10020},
		{Code: "7d73", Text: "lui t1,0xfffff"},
		{Code: "531505c2", Text: "fcvt.w.d a0,fa0,rtz"},
		{Code: "5375b502", Text: "fadd.d fa0,fa0,fa1"},
		{Code: "2f25b604", Text: "amoadd.w.aq a0,a1,(a2)"},
	})
}

func TestUnknownInstructionsKeepTheirLength(t *testing.T) {
	archtest.Spell(t, riscv.RV64, []archtest.SpellCase{
		{Code: "0b000000", Text: ".long 0x0000000b"}, // a custom opcode
		{Code: "0080", Text: ".short 0x8000"},        // a reserved compressed one
		{Code: "5358e601", Text: ".long 0x01e65853"}, // fadd.s with a reserved rounding mode
	})
}
