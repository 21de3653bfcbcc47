package arm_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/arm"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpell(t *testing.T) {
	archtest.Spell(t, arm.ARM, []archtest.SpellCase{
		{Code: "e1ffff1a", Text: "bne 0xff8c", Target: 0xff8c},
		{Code: "0000 00eb", Text: "bl 0x10008", Target: 0x10008},
		{Code: "023201fb", Text: "blx 0x5c812", Target: 0x5c812},
		{Code: "04009fe5", Text: "ldr r0, [pc, #4]", Target: 0x1000c},
		{Code: "10402de9", Text: "push {r4, lr}"},
	})
}

func TestThumbIsDataOfTheRightLength(t *testing.T) {
	archtest.Spell(t, arm.ARM, []archtest.SpellCase{
		{Code: "6946", Text: ".short 0x4669", InThumb: true},            // mov r1, sp
		{Code: "fee7", Text: ".short 0xe7fe", InThumb: true},            // b.n, the last of the narrow opcodes
		{Code: "dde90201", Text: ".short 0xe9dd,0x0102", InThumb: true}, // ldrd
		{Code: "3cf0e9fa", Text: ".short 0xf03c,0xfae9", InThumb: true}, // bl
	})
}
