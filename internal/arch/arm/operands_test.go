package arm_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/arm"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestOperandsInA32(t *testing.T) {
	archtest.Operands(t, arm.ARM, archtest.PC, []archtest.OperandCase{
		{Asm: "push {r4-r11, lr}", Code: "f04f2de9", Uses: "write [sp-36] size 36 align 4"},
		{Asm: "ldm r8, {r0-r3}", Code: "0f0098e8", Uses: "read [r8] size 16 align 4"},
		{Asm: "vpush {d8-d10}", Code: "068b2ded", Uses: "write [sp-24] size 24 align 4"},
		{Asm: "vldr d0, [r1, #-8]", Code: "020b11ed", Uses: "read [r1-8] align 4"},
		{Asm: "vstr s0, [r1, #8]", Code: "020a81ed", Uses: "write [r1+8] align 4"},
		{Asm: "vmov d0, r0, r1", Code: "100b41ec"},
		{Asm: "vld1.8 {d0-d3}, [r1]!", Code: "0d0221f4", Uses: "read [r1]"},
		{Asm: "vst1.8 {d0-d3}, [r1]", Code: "0f0201f4", Uses: "write [r1]"},
		{Asm: "ldrex r0, [r1]", Code: "9f0f91e1", Uses: "read [r1] align 4"},
		{Asm: "strexh r2, r0, [r1]", Code: "902fe1e1", Uses: "write [r1] align 2"},
		{Asm: "ldrexd r2, r3, [r1]", Code: "9f2fb1e1", Uses: "read [r1] align 8"},
		{Asm: "ldmib r1, {r2, r3}", Code: "0c0091e9", Uses: "read [r1+4] size 8 align 4"},
		{Asm: "stmda r1, {r2, r3}", Code: "0c0001e8", Uses: "write [r1-4] size 8 align 4"},
	})
}

func TestOperandsInThumb(t *testing.T) {
	archtest.Operands(t, arm.ARM, inThumb, []archtest.OperandCase{
		{Asm: "push {r4, r5, lr}", Code: "30b5", Uses: "write [sp-12] size 12 align 4"},
		{Asm: "pop {r4, pc}", Code: "10bd", Uses: "read [sp] size 8 align 4"},
		{Asm: "push {r4-r11, lr}", Code: "2de9f04f", Uses: "write [sp-36] size 36 align 4"},
		{Asm: "ldm r8, {r0-r3}", Code: "98e80f00", Uses: "read [r8] size 16 align 4"},
		{Asm: "vpush {d8-d10}", Code: "2ded068b", Uses: "write [sp-24] size 24 align 4"},
		{Asm: "vldr d0, [r1, #-8]", Code: "11ed020b", Uses: "read [r1-8] align 4"},
		{Asm: "vstr s0, [r1, #8]", Code: "81ed020a", Uses: "write [r1+8] align 4"},
		{Asm: "vmov d0, r0, r1", Code: "41ec100b"},
		{Asm: "vld1.8 {d0-d3}, [r1]!", Code: "21f90d02", Uses: "read [r1]"},
		{Asm: "vst1.8 {d0-d3}, [r1]", Code: "01f90f02", Uses: "write [r1]"},
		{Asm: "ldrex r0, [r1]", Code: "51e8000f", Uses: "read [r1] align 4"},
		{Asm: "strexh r2, r0, [r1]", Code: "c1e8520f", Uses: "write [r1] align 2"},
		{Asm: "ldrexd r2, r3, [r1]", Code: "d1e87f23", Uses: "read [r1] align 8"},
		{Asm: "str r0, [sp, #8]", Code: "0290", Uses: "write [sp+8]"},
		{Asm: "stmia r1!, {r2, r3}", Code: "0cc1", Uses: "write [r1] size 8 align 4"},
		{Asm: "ldrd r2, r3, [r1, #-8]", Code: "51e90223", Uses: "read [r1-8] size 8 align 4"},
		{Asm: "strd r2, r3, [r1], #8", Code: "e1e80223", Uses: "write [r1] size 8 align 4"},
		{Asm: "ldr r0, [r1, #-8]", Code: "51f8080c", Uses: "read [r1-8]"},
		{Asm: "ldrsh r0, [r1, #300]", Code: "b1f92c01", Uses: "read [r1+300]"},
		{Asm: "strb r2, [r0], #1", Code: "00f8012b", Uses: "write [r0]"},
		{Asm: "ldr r0, [r1, #4]!", Code: "51f8040f", Uses: "read [r1+4]"},
		{Asm: "ldr r0, [r1, r2, lsl #2]", Code: "51f82200", Uses: "read [r1+r2*4]"},
		{Asm: "ldr r0, [r1, #8]", Code: "8868", Uses: "read [r1+8]"},
		{Asm: "strb r0, [r1, #3]", Code: "c870", Uses: "write [r1+3]"},
		{Asm: "ldrh r0, [r1, #6]", Code: "c888", Uses: "read [r1+6]"},
		{Asm: "str r0, [r1, r2]", Code: "8850", Uses: "write [r1+r2]"},
		{Asm: "pld [r1, #64]", Code: "91f840f0"},
		{Asm: "tbb [r0, r1]", Code: "d0e801f0"},
	})
}
