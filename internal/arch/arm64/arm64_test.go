package arm64_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/arm64"
)

// The bytes are GNU as's, and the meanings are from the Arm Architecture Reference Manual, chapter C6.

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, arm64.AArch64, []archtest.DecodeCase{
		{Asm: "bti c", Code: "5f2403d5"},
		{Asm: "paciasp", Code: "3f2303d5"}, // the signature is stripped when the address is used
		{Asm: "stp x29, x30, [sp, #-32]!", Code: "fd7bbea9", Does: "[sp-32] = x29, [sp-24] = x30, sp = sp-32"},
		{Asm: "stp x19, x20, [sp, #16]", Code: "f35301a9", Does: "[sp+16] = x19, [sp+24] = x20"},
		{Asm: "stp d8, d9, [sp, #-16]!", Code: "e827bf6d", Does: "sp = sp-16"},
		{Asm: "stp q0, q1, [sp, #-64]!", Code: "e007bead", Does: "sp = sp-64"},
		{Asm: "str x30, [sp, #-16]!", Code: "fe0f1ff8", Does: "[sp-16] = x30, sp = sp-16"},
		{Asm: "str x21, [sp, #4088]", Code: "f5ff07f9", Does: "[sp+4088] = x21"},
		{Asm: "stur x29, [sp, #-8]", Code: "fd831ff8", Does: "[sp-8] = x29"},
		{Asm: "str w19, [sp, #12]", Code: "f30f00b9", Does: "[sp+12] = ?"},
		{Asm: "mov x29, sp", Code: "fd030091", Does: "x29 = sp"},
		{Asm: "add x29, sp, #48", Code: "fdc30091", Does: "x29 = sp+48"},
		{Asm: "sub sp, sp, #64", Code: "ff0301d1", Does: "sp = sp-64"},
		{Asm: "sub sp, sp, #0x12, lsl #12", Code: "ff4b40d1", Does: "sp = sp-0x12000"},
		{Asm: "mov x12, #0x2340", Code: "0c6884d2", Does: "x12 = 0x2340"},
		{Asm: "movk x12, #1, lsl #16", Code: "2c00a0f2", Does: "x12 = x12|0x10000"},
		{Asm: "sub sp, sp, x12", Code: "ff632ccb", Does: "sp = sp-x12"},
		{Asm: "cmp sp, x12", Code: "ff632ceb", ComparesSP: "x12"},
		{Asm: "mov x19, x30", Code: "f3031eaa", Does: "x19 = x30"},
		{Asm: "mov x29, xzr", Code: "fd031faa", Does: "x29 = 0"},
		{Asm: "and sp, x9, #-64", Code: "3fe57a92", Overwrites: "sp"},

		{Asm: "add sp, sp, x12", Code: "ff632c8b", Does: "sp = sp+x12"},
		{Asm: "mov sp, x29", Code: "bf030091", Does: "sp = x29"},
		{Asm: "ldr x21, [sp, #32]", Code: "f51340f9", Does: "x21 = [sp+32]"},
		{Asm: "ldr x30, [sp], #16", Code: "fe0741f8", Does: "x30 = [sp], sp = sp+16"},
		{Asm: "ldp x29, x30, [sp], #32", Code: "fd7bc2a8", Does: "x29 = [sp], x30 = [sp+8], sp = sp+32"},
		{Asm: "ldp d8, d9, [sp], #16", Code: "e827c16c", Does: "sp = sp+16"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, arm64.AArch64, []archtest.DecodeCase{
		{Asm: "bl .+0x100", Code: "40000094", Flow: arch.Call, Target: 0x10100, Far: true},
		{Asm: "bl .-0x100", Code: "c0ffff97", Flow: arch.Call, Target: 0xff00, Far: true},
		{Asm: "blr x3", Code: "60003fd6", Flow: arch.Call, Via: "x3"},
		{Asm: "blraa x3, x4", Code: "64083fd7", Flow: arch.Call, Via: "x3"},
		{Asm: "b .+0x100", Code: "40000014", Flow: arch.Jump, Target: 0x10100, Far: true},
		{Asm: "b.ne .-8", Code: "c1ffff54", Flow: arch.Branch, Target: 0xfff8},
		{Asm: "cbz x0, .+0x20", Code: "000100b4", Flow: arch.Branch, Target: 0x10020},
		{Asm: "tbnz w1, #3, .-0x20", Code: "01ff1f37", Flow: arch.Branch, Target: 0xffe0},
		{Asm: "br x16", Code: "00021fd6", Flow: arch.JumpIndirect, Via: "x16"},
		{Asm: "ret", Code: "c0035fd6", Flow: arch.Return},
		{Asm: "retaa", Code: "ff0b5fd6", Flow: arch.Return},
		{Asm: "ret x1", Code: "20005fd6", Flow: arch.JumpIndirect, Via: "x1"},
		{Asm: "brk #1000", Code: "007d20d4", Flow: arch.Halt},
		{Asm: "udf #1", Code: "01000000", Flow: arch.Halt},
		{Asm: "udf #0", Code: "00000000", Flow: arch.Halt, Padding: true},
		// A PLT entry counts as a jump through its slot.
		{Asm: "adrp x16, .+0x20000", Code: "10010090", Then: "110e40f9 10620091 20021fd6", Flow: arch.JumpIndirect, Conditional: true, Slot: 0x30018}, // then ldr x17, [x16, #24]; add x16, x16, #24; br x17
	})
}

func TestDecodeOtherInstructions(t *testing.T) {
	archtest.Decode(t, arm64.AArch64, []archtest.DecodeCase{
		{Asm: "nop", Code: "1f2003d5", Padding: true},
		{Asm: "cmp x19, #1", Code: "7f0600f1"},
		{Asm: "prfm pldl1keep, [x19, #8]", Code: "600680f9"},
		{Asm: "fadd d19, d0, d1", Code: "1328611e"},
		{Asm: "str x19, [x0, x1]", Code: "136821f8"},
		{Asm: "adrp x16, .+0x20000", Code: "10010090", Overwrites: "x16"},
		{Asm: "mov w19, w0", Code: "f303002a", Overwrites: "x19"},
		{Asm: "mul x20, x0, x1", Code: "147c019b", Overwrites: "x20"},
		{Asm: "ldr w19, [sp, #8]", Code: "f30b40b9", Overwrites: "x19"},
		{Asm: "ldrsw x19, [sp, #8]", Code: "f30b80b9", Overwrites: "x19"},
		{Asm: "ldrb w0, [x19], #1", Code: "60164038", Does: "x19 = x19+1", Overwrites: "x0"},
		{Asm: "ldp x0, x1, [x0]", Code: "000440a9", Overwrites: "x0 x1"},
		{Asm: "ldxp x19, x20, [x0]", Code: "13507fc8", Overwrites: "x19 x20"},
		{Asm: "stxr w19, x1, [x0]", Code: "017c13c8", Overwrites: "x19"},
		{Asm: "ld1 {v0.16b}, [x19], #16", Code: "6072df4c", Overwrites: "x19"},
		{Asm: "ldadd x1, x19, [x0]", Code: "130021f8", Overwrites: "x19", MayOverwrite: "x1"},
		{Asm: "cas x19, x1, [x0]", Code: "017cb3c8", Overwrites: "x19", MayOverwrite: "x1"},
		{Asm: "svc #0", Code: "010000d4", Overwrites: "x0"},
		{Asm: ".inst 0x02000000", Code: "00000002", Refused: true}, // an unallocated group
	})
}

// These bytes are clang 22's.
func TestDecodeExtensions(t *testing.T) {
	archtest.Decode(t, arm64.AArch64, []archtest.DecodeCase{
		{Asm: "paciasppc", Code: "fea3c1da"},
		{Asm: "pacnbibsppc", Code: "fe87c1da"},
		{Asm: "autibsppc .-20", Code: "bf00a0f3"},
		{Asm: "autiasppcr x2", Code: "5e90c1da"},
		{Asm: "retaasppc .-32", Code: "1f010055", Flow: arch.Return},
		{Asm: "retabsppcr x3", Code: "e30f5fd6", Flow: arch.Return},
		{Asm: "addvl sp, sp, #-18", Code: "df553f04", Overwrites: "sp"},
		{Asm: "addsvl sp, sp, #1", Code: "3f583f04", Overwrites: "sp"},
		{Asm: "addpl x3, sp, #2", Code: "43507f04", Overwrites: "x3"},
		{Asm: "str z19, [sp, #1, mul vl]", Code: "f34780e5"},
		{Asm: "ld1w z30.s, p0/z, [x0]", Code: "1ea040a5"},
	})
}

func TestDescribe(t *testing.T) {
	archtest.Describe(t, arm64.AArch64, []archtest.DescribeCase{
		{Asm: "ldr x0, [x1]", Code: "200040f9", Uses: "read [x1]"},
		{Asm: "str w0, [x1, #12]", Code: "200c00b9", Uses: "write [x1+12]"},
		{Asm: "ldur x0, [x29, #-8]", Code: "a0835ff8", Uses: "read [x29-8]"},
		{Asm: "stp x29, x30, [sp, #-32]!", Code: "fd7bbea9", Uses: "write [sp-32]"},
		{Asm: "ldp x29, x30, [sp], #32", Code: "fd7bc2a8", Uses: "read [sp]"},
		{Asm: "ldr x0, [x1, x2, lsl #3]", Code: "207862f8", Uses: "read [x1+x2*8]"},
		{Asm: "ldr w0, [x1, w2, sxtw #2]", Code: "20d862b8", Uses: "read [x1+int32(x2)*4]"},
		{Asm: "strb w0, [x1, w2, uxtw]", Code: "20482238", Uses: "write [x1+uint32(x2)]"},
		{Asm: "str q0, [x3, #32]", Code: "6008803d", Uses: "write [x3+32]"},
		{Asm: "stlr x0, [x4]", Code: "80fc9fc8", Uses: "write [x4]"},
		{Asm: "ldadd x1, x2, [x3]", Code: "620021f8", Unspelled: true, Uses: "write [x3]"},
		{Asm: "blr x3", Code: "60003fd6"},
		{Asm: "sdiv w0, w1, w2", Code: "200cc21a"},
		{Asm: "brk #0x3e8", Code: "007d20d4"},
		{Asm: ".inst 0x02000000", Code: "00000002", Unspelled: true},
	})
}
