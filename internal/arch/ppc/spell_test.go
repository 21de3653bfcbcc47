package ppc_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/ppc"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpell(t *testing.T) {
	archtest.Spell(t, ppc.PPC64LE, []archtest.SpellCase{
		{Code: "781b607c", Text: "mr r0,r3"},
		{Code: "7933de7c", Text: "mr. r30,r6"},
		{Code: "f8e8ba7f", Text: "not r26,r29"},
		{Code: "241f2979", Text: "sldi r9,r9,3"},
		{Code: "3e067b57", Text: "clrlwi r27,r27,24"},
		{Code: "c2e8ff7b", Text: "srdi r31,r31,3"},
		{Code: "e4062979", Text: "clrrdi r9,r9,4"},
		{Code: "02002979", Text: "rotldi r9,r9,32"},
		{Code: "ce48607c", Text: "lvx v3,0,r9"},
		{Code: "ec57007c", Text: "dcbz 0,r10"},
		{Code: "02000044", Text: "sc"},
		{Code: "00008241", Text: "beq 0x10000", Target: 0x10000},
		{Code: "f1ffff4b", Text: "bl 0xfff0", Target: 0xfff0},
		{Code: "07001006f0fb8039", Text: "pla r12,523248", Target: 0x8fbf0},
		{Code: "0700300630303038", Text: ".long 0x06300007,0x38303030"}, // counts from both the pc and a register
		{Code: "1d05007c", Text: ".long 0x7c00051d"},                    // tbegin., which ppc64asm lacks
	})
}

func TestOldHints(t *testing.T) {
	archtest.Spell(t, ppc.PPC, []archtest.SpellCase{
		{Code: "4ca30020", Text: "bnslr+"},
		{Code: "40a2fff0", Text: "bne 0xfff0", Target: 0xfff0},
		{Code: "4260ffe0", Text: "bdz 0xffe0", Target: 0xffe0},
	})
}
