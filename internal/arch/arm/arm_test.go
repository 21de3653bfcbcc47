package arm_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/arm"
)

// The bytes are GNU as's, and the meanings are from the ARMv7-A Architecture Reference Manual, chapter A8.

func TestDecodeA32Calls(t *testing.T) {
	archtest.Decode(t, arm.ARM, []archtest.DecodeCase{
		{Asm: "bl .+0x100", Code: "3e0000eb", Flow: arch.Call, Target: 0x10100},
		{Asm: "blne .-0x100", Code: "beffff1b", Flow: arch.Call, Target: 0xff00},
		{Asm: "blx .+0x102", Code: "3e0000fb", Flow: arch.Call, Target: 0x10102},
		{Asm: "blx r3", Code: "33ff2fe1", Flow: arch.Call, Via: "r3"},
		{Asm: "bl .+0x100", Code: "3e0000eb", At: archtest.PC + 2, Refused: true}, // A32 code is aligned to a word
		{Asm: "b .+0x100", Code: "3e0000ea", Refused: true},
		{Asm: "bx lr", Code: "1eff2fe1", Refused: true},
	})
}

func TestDecodeThumbCalls(t *testing.T) {
	archtest.Decode(t, arm.ARM, []archtest.DecodeCase{
		{Asm: "bl .+0x500000", Code: "fff0fef7", Flow: arch.Call, Target: 0x510000},
		{Asm: "bl .-0x100", Code: "fff77eff", Flow: arch.Call, Target: 0xff00},
		{Asm: "blx .+0x100", Code: "00f07ee8", At: archtest.PC + 2, Flow: arch.Call, Target: 0x10100}, // it counts from the pc rounded down
		{Asm: "blx r12", Code: "e047", Flow: arch.Call, Via: "r12"},
		{Asm: "b.w .+0x100", Code: "00f07eb8", Refused: true},
		{Asm: "bx lr", Code: "7047", Refused: true},
	})
}

func TestPrologue(t *testing.T) {
	for _, test := range []struct{ name, asm, code, does string }{
		{
			name: "A32", asm: "push {r4, fp, lr}; add fp, sp, #8; vpush {d8}; sub sp, sp, #1024; bl .+0x100; push {r5}",
			code: "10482de908b08de2028b2ded01db4de23e0000eb04502de5",
			does: "[sp-12] = r4, [sp-8] = r11, [sp-4] = lr, r11 = sp-4, sp = sp-1044",
		},
		{
			name: "Thumb", asm: "push {r7, lr}; push.w {r8, r9}; sub sp, #16; sub.w sp, sp, #1024; bl .+0x100; push {r5}",
			code: "80b52de9000384b0adf5806d00f07ef820b4",
			does: "[sp-8] = r7, [sp-4] = lr, [sp-16] = r8, [sp-12] = r9, sp = sp-1056",
		},
	} {
		t.Run(test.name+": "+test.asm, func(t *testing.T) {
			archtest.Effects(t, arm.ARM, arm.ARM.Prologue(archtest.Bytes(t, test.code)), test.does)
		})
	}
}

func TestDescribeA32(t *testing.T) {
	archtest.Describe(t, arm.ARM, []archtest.DescribeCase{
		{Asm: "ldr r0, [r1, #-8]", Code: "080011e5", Uses: "read [r1-8]"},
		{Asm: "strb r0, [r1], #1", Code: "0100c1e4", Uses: "write [r1]"},
		{Asm: "ldr r0, [r1, r2, lsl #2]", Code: "020191e7", Uses: "read [r1+r2*4]"},
		{Asm: "blx r3", Code: "33ff2fe1"},
	})
}

func TestDescribeThumb(t *testing.T) {
	const inThumb = archtest.PC + 1
	archtest.Describe(t, arm.ARM, []archtest.DescribeCase{
		{Asm: "ldr r0, [r1, #8]", Code: "8868", At: inThumb, Unspelled: true, Uses: "read [r1+8]"},
		{Asm: "strb r0, [r1, #3]", Code: "c870", At: inThumb, Unspelled: true, Uses: "write [r1+3]"},
		{Asm: "ldrh r0, [r1, #6]", Code: "c888", At: inThumb, Unspelled: true, Uses: "read [r1+6]"},
		{Asm: "str r0, [r1, r2]", Code: "8850", At: inThumb, Unspelled: true, Uses: "write [r1+r2]"},
		{Asm: "str.w r0, [r8, #1000]", Code: "c8f8e803", At: inThumb, Unspelled: true, Uses: "write [r8+1000]"},
	})
}
