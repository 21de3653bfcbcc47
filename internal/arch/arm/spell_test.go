package arm_test

import (
	"testing"

	"corestack/internal/arch"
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

func TestSpellThumb(t *testing.T) {
	thumb := arch.Mode{InThumb: true}
	archtest.Spell(t, arm.ARM, []archtest.SpellCase{
		{Code: "6946", Text: "mov r1, sp", Mode: thumb},
		{Code: "0808", Text: "lsrs r0, r1, #32", Mode: thumb},
		{Code: "0868", Text: "ldr r0, [r1, #0]", Mode: thumb},
		{Code: "30b5", Text: "push {r4, r5, lr}", Mode: thumb},
		{Code: "03c8", Text: "ldmia r0, {r0, r1}", Mode: thumb},
		{Code: "bde81085", Text: "ldmia.w sp!, {r4, r8, sl, pc}", Mode: thumb},
		{Code: "dde90201", Text: "ldrd r0, r1, [sp, #8]", Mode: thumb},
		{Code: "51f80409", Text: "ldr.w r0, [r1], #-4", Mode: thumb},
		{Code: "41f0ff20", Text: "orr.w r0, r1, #4278255360", Mode: thumb},
		{Code: "11ebe200", Text: "adds.w r0, r1, r2, asr #3", Mode: thumb},
		{Code: "caf6cd30", Text: "movt r0, #43981", Mode: thumb},
		{Code: "61f30b10", Text: "bfi r0, r1, #4, #8", Mode: thumb},
		{Code: "bff35b8f", Text: "dmb ish", Mode: thumb},
		{Code: "b1fbf2f0", Text: "udiv r0, r1, r2", Mode: thumb},
		{Code: "2ded108b", Text: "vpush {d8-d15}", Mode: thumb},
		{Code: "41ee2f0a", Text: "vmla.f32 s1, s2, s31", Mode: thumb},
		{Code: "bdeee10b", Text: "vcvt.s32.f64 s0, d17", Mode: thumb},
		{Code: "f1ee10fa", Text: "vmrs APSR_nzcv, fpscr", Mode: thumb},
		{Code: "21f91d02", Text: "vld1.8 {d0-d3}, [r1 :64]!", Mode: thumb},
		{Code: "fee7", Text: "b.n 0x10000", Target: 0x10000, Mode: thumb},
		{Code: "3cf0e9fa", Text: "bl 0x4c5d6", Target: 0x4c5d6, Mode: thumb},
		{Code: "0248", Text: "ldr r0, [pc, #8]", Target: 0x1000c, Mode: thumb},
		{Code: "22ef4408", Text: ".short 0xef22,0x0844", Mode: thumb}, // NEON's vadd.i32 q0, q1, q2
	})
}

// In an IT block an instruction has a condition, and a narrow one does not set the flags.
func TestSpellIfThenBlock(t *testing.T) {
	archtest.Spell(t, arm.ARM, []archtest.SpellCase{
		{Code: "0cbf", Text: "ite eq", Mode: arch.Mode{InThumb: true}, NextIfThen: 0x0c},
		{Code: "0130", Text: "addeq r0, #1", Mode: arch.Mode{InThumb: true, IfThen: 0x0c}, NextIfThen: 0x18},
		{Code: "30ee010b", Text: "vaddne.f64 d0, d0, d1", Mode: arch.Mode{InThumb: true, IfThen: 0x18}},
		{Code: "0130", Text: "adds r0, #1", Mode: arch.Mode{InThumb: true}},
	})
}
