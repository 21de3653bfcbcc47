package arm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/arm"
)

// The bytes are GNU as's, and the meanings are from the ARMv7-A Architecture Reference Manual, chapter A8.

// inThumb is the code pointer to archtest.PC as Thumb code.
const inThumb = archtest.PC + 1

// moreA32 is code that may follow a call: mov r0, r1, many times.
var moreA32 = strings.Repeat("0100a0e1", 8)

func decodeThumb(t *testing.T, cases []archtest.DecodeCase) {
	t.Helper()
	for i := range cases {
		cases[i].At |= inThumb
	}
	archtest.Decode(t, arm.ARM, cases)
}

func TestDecodeA32Frames(t *testing.T) {
	archtest.Decode(t, arm.ARM, []archtest.DecodeCase{
		{Asm: "push {r4, fp, lr}", Code: "10482de9", Does: "[sp-12] = r4, [sp-8] = r11, [sp-4] = lr, sp = sp-12"},
		{Asm: "str lr, [sp, #-4]!", Code: "04e02de5", Does: "[sp-4] = lr, sp = sp-4"},
		{Asm: "strd r4, r5, [sp, #-16]!", Code: "f0416de1", Does: "[sp-16] = r4, [sp-12] = r5, sp = sp-16"},
		{Asm: "add fp, sp, #8", Code: "08b08de2", Does: "r11 = sp+8"},
		{Asm: "sub sp, sp, #1024", Code: "01db4de2", Does: "sp = sp-1024"},
		{Asm: "sub sp, sp, r3", Code: "03d04de0", Does: "sp = sp-r3"},
		{Asm: "vpush {d8-d9}", Code: "048b2ded", Does: "sp = sp-16"},
		{Asm: "ldmib sp, {r4, lr}", Code: "10409de9", Does: "r4 = [sp+4], lr = [sp+8]"},
		{Asm: "ldm r0, {r0, r1}", Code: "030090e8", Does: "r0 = [r0], r1 = [r0+4]"},
		{Asm: "str r2, [r5, lr, lsl #2]", Code: "0e2185e7"},
		{Asm: "ldrb r0, [r1], #1", Code: "0100d1e4", Does: "r1 = r1+1", Overwrites: "r0"},
		{Asm: "umull r4, r5, r0, r1", Code: "904185e0", Overwrites: "r4 r5"},
		{Asm: "udiv r4, r0, r1", Code: "10f134e7", Overwrites: "r4"},
		{Asm: "strex r4, r0, [r1]", Code: "904f81e1", Does: "[r1] = ?", Overwrites: "r4"},
		{Asm: "vmov r4, r5, d0", Code: "104b55ec", Overwrites: "r4 r5"},
		{Asm: "vmov d0, r4, r5", Code: "104b45ec"},
		{Asm: "mrc p15, 0, r4, c13, c0, 3", Code: "704f1dee", Overwrites: "r4"},
		{Asm: "vld1.8 {d0}, [r4]!", Code: "0d0724f4", Overwrites: "r4"},
		{Asm: "vadd.i32 q0, q1, q2", Code: "440822f2"},
		{Asm: "svc 0", Code: "000000ef", Overwrites: "r0"},
		{Asm: "nop", Code: "00f020e3", Padding: true},
	})
}

func TestDecodeA32Transfers(t *testing.T) {
	archtest.Decode(t, arm.ARM, []archtest.DecodeCase{
		{Asm: "bl .+0x100", Code: "3e0000eb", Then: moreA32, Flow: arch.Call, Target: 0x10100, Far: true},
		{Asm: "blne .-0x100", Code: "beffff1b", Flow: arch.Call, Conditional: true, Target: 0xff00},
		{Asm: "blx r3", Code: "33ff2fe1", Flow: arch.Call, Via: "r3"},
		{Asm: "mov lr, pc; bx r3", Code: "0fe0a0e113ff2fe1", IsPair: true, Flow: arch.Call, Via: "r3"},
		{Asm: "b .+0x100", Code: "3e0000ea", Then: moreA32, Flow: arch.Jump, Target: 0x10100, Far: true},
		{Asm: "beq .+0x100", Code: "3e00000a", Flow: arch.Branch, Target: 0x10100},
		{Asm: "bx lr", Code: "1eff2fe1", Flow: arch.Return},
		{Asm: "mov pc, lr", Code: "0ef0a0e1", Flow: arch.Return},
		{Asm: "bxeq lr", Code: "1eff2f01", Flow: arch.Return, Conditional: true},
		{Asm: "pop {r4, pc}", Code: "1080bde8", Flow: arch.Return, Does: "r4 = [sp], lr = [sp+4], sp = sp+8"},
		{Asm: "ldr pc, [sp], #16", Code: "10f09de4", Flow: arch.Return, Does: "lr = [sp], sp = sp+16"},
		{Asm: "bx ip", Code: "1cff2fe1", Flow: arch.JumpIndirect, Via: "r12"},
		{Asm: "ldr pc, [pc, #-4]", Code: "04f01fe5", Then: "01000200", Flow: arch.Jump, Target: 0x20001},
		{Asm: "addls pc, pc, r0, lsl #2", Code: "00f18f90", Then: "100000ea 110000ea 120000ea 0100a0e1", Flow: arch.JumpIndirect, Conditional: true, Cases: []uint64{0x10008, 0x1000c}},
		{Asm: "ldrls pc, [pc, r0, lsl #2]", Code: "00f19f97", Then: "100000ea 10000100 20000100 30000100", Flow: arch.JumpIndirect, Conditional: true, Cases: []uint64{0x10010, 0x10020}},
		{Asm: "udf #0", Code: "f000f0e7", Flow: arch.Halt},
		{Asm: "blx .+0x102", Code: "3e0000fb", Then: moreA32, Flow: arch.Call, Target: 0x10103, Far: true},
		{Asm: "bl .+0x100", Code: "3e0000eb", At: archtest.PC + 2, Refused: true}, // A32 code is aligned to a word
	})
}

func TestDecodeThumbFrames(t *testing.T) {
	decodeThumb(t, []archtest.DecodeCase{
		{Asm: "push {r7, lr}", Code: "80b5", Does: "[sp-8] = r7, [sp-4] = lr, sp = sp-8"},
		{Asm: "push.w {r8, r9}", Code: "2de90003", Does: "[sp-8] = r8, [sp-4] = r9, sp = sp-8"},
		{Asm: "strd r4, lr, [sp, #-16]!", Code: "6de9044e", Does: "[sp-16] = r4, [sp-12] = lr, sp = sp-16"},
		{Asm: "sub sp, #16", Code: "84b0", Does: "sp = sp-16"},
		{Asm: "sub.w sp, sp, #0x11000", Code: "adf5883d", Does: "sp = sp-0x11000"},
		{Asm: "subw sp, sp, #1025", Code: "adf2014d", Does: "sp = sp-1025"},
		{Asm: "add r7, sp, #8", Code: "02af", Does: "r7 = sp+8"},
		{Asm: "adds r7, #24", Code: "1837", Does: "r7 = r7+24"},
		{Asm: "mov sp, r7", Code: "bd46", Does: "sp = r7"},
		{Asm: "add sp, r3", Code: "9d44", Does: "sp = sp+r3"},
		{Asm: "ldr.w lr, [sp], #4", Code: "5df804eb", Does: "lr = [sp], sp = sp+4"},
		{Asm: "vpop {d8}", Code: "bdec028b", Does: "sp = sp+8"},
		{Asm: "add r0, pc", Code: "7844", Does: "r0 = r0+0x10004"},
		{Asm: "ldr r0, [pc, #0]", Code: "0048", Then: "00bf 39300000", Does: "r0 = 0x3039"},
		{Asm: "ldr.w r0, [pc, #-8]", Code: "5ff80800", Overwrites: "r0"},
		{Asm: "ands r4, r5", Code: "2c40", Overwrites: "r4"},
		{Asm: "cmp r4, r5", Code: "ac42"},
		{Asm: "smlal r4, r5, r0, r1", Code: "c0fb0145", Overwrites: "r4 r5"},
		{Asm: "nop", Code: "00bf", Padding: true},
	})
}

func TestDecodeThumbTransfers(t *testing.T) {
	decodeThumb(t, []archtest.DecodeCase{
		{Asm: "bl .+0x500000", Code: "fff0fef7", Flow: arch.Call, Target: 0x510001, Far: true},
		{Asm: "bl .-0x100", Code: "fff77eff", Flow: arch.Call, Target: 0xff01, Far: true},
		{Asm: "blx ip", Code: "e047", Flow: arch.Call, Via: "r12"},
		{Asm: "b.w .+0x100", Code: "00f07eb8", Flow: arch.Jump, Target: 0x10101, Far: true},
		{Asm: "b.n .-8", Code: "fae7", Flow: arch.Jump, Target: 0xfff9},
		{Asm: "bne.w .-0x8000", Code: "77f4feaf", Flow: arch.Branch, Target: 0x8001},
		{Asm: "cbz r0, .+0x46", Code: "08b3", Flow: arch.Branch, Target: 0x10047},
		{Asm: "bx pc", Code: "7847", Flow: arch.Jump, Target: 0x10004},
		{Asm: "pop {r4, pc}", Code: "10bd", Flow: arch.Return, Does: "r4 = [sp], lr = [sp+4], sp = sp+8"},
		{Asm: "it eq; bxeq lr", Code: "08bf7047", Flow: arch.Return, Conditional: true},
		{Asm: "it ne; blne .+0x100", Code: "18bf00f07ef8", Flow: arch.Call, Conditional: true, Target: 0x10103},
		{Asm: "ite eq; moveq r4, #1; movne r5, #2", Code: "0cbf01240225", Overwrites: "r4 r5"},
		{Asm: "tbb [pc, r0]", Code: "dfe800f0", Then: "02 05 03 00", Flow: arch.JumpIndirect, Cases: []uint64{0x10008, 0x1000e, 0x1000a}, TableSize: 4},
		{Asm: "tbh [pc, r0, lsl #1]", Code: "dfe810f0", Then: "0001 0200 0146", Flow: arch.JumpIndirect, Cases: []uint64{0x10204, 0x10008}, TableSize: 4},
		{Asm: "udf #255", Code: "ffde", Flow: arch.Halt},
		{Asm: "blx .+0x100", Code: "00f07ee8", At: archtest.PC + 2, Flow: arch.Call, Target: 0x10100, Far: true}, // it counts from the pc rounded down
		{
			Asm: "adr r2, table; ldr r3, [r2, r3, lsl #2]; add r2, r3; bx r2", Code: "02a2 52f82330 1a44 1047", Then: "00bf f1ffffff 09000000 01460146",
			IsPair: true, Flow: arch.JumpIndirect, Via: "r2", Cases: []uint64{0xfffc, 0x10014}, Overwrites: "r2 r3",
		},
	})
}

// Each condition is tried with all 16 values of the flags, against the manual's table A8-1.
func TestConditions(t *testing.T) {
	for flags := range arch.Flags(16) {
		n, z, c, v := flags&8 != 0, flags&4 != 0, flags&2 != 0, flags&1 != 0
		for code, want := range []bool{z, !z, c, !c, n, !n, v, !v, c && !z, !c || z, n == v, n != v, !z && n == v, z || n != v} {
			moveZero := archtest.Bytes(t, fmt.Sprintf("0000a0%x3", code))
			inst, _ := arm.ARM.Decode(moveZero, archtest.PC)
			if len(inst.Parts) != 1 || inst.Parts[0].Condition.Holds(flags) != want {
				t.Errorf("condition %d with the flags %04b: got %+v, want %v", code, flags, inst.Parts, want)
			}
		}
	}
}

func TestDecodeFindsLiterals(t *testing.T) {
	for _, test := range []struct {
		asm, code string
		want      arch.Literal
	}{
		{asm: "ldr r0, [pc, #8]", code: "0248", want: arch.Literal{Start: 0x1000c, Size: 4}},
		{asm: "vldr d0, [pc, #-16]", code: "1fed040b", want: arch.Literal{Start: 0xfff4, Size: 8}},
		{asm: "adr r3, .+8; ldrd r2, r3, [r3]", code: "01a3 d3e90023", want: arch.Literal{Start: 0x10008, Size: 8}},
	} {
		if inst, _ := arm.ARM.Decode(archtest.Bytes(t, test.code), inThumb); !slices.Equal(inst.Literals, []arch.Literal{test.want}) {
			t.Errorf("%s: got %#x, want %#x", test.asm, inst.Literals, test.want)
		}
	}
}

func TestDescribeA32(t *testing.T) {
	archtest.Describe(t, arm.ARM, []archtest.DescribeCase{
		{Asm: "ldr r0, [r1, #-8]", Code: "080011e5", Uses: "read [r1-8]"},
		{Asm: "strb r0, [r1], #1", Code: "0100c1e4", Uses: "write [r1]"},
		{Asm: "ldr r0, [r1, r2, lsl #2]", Code: "020191e7", Uses: "read [r1+r2*4]"},
		{Asm: "str r2, [r5, lr, lsl #2]", Code: "0e2185e7", Uses: "write [r5+lr*4]"},
		{Asm: "blx r3", Code: "33ff2fe1"},
	})
}
