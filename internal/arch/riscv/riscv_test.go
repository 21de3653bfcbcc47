package riscv_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/riscv"
)

// The bytes are GNU as's, which compresses what it can, and the meanings are from the RISC-V unprivileged ISA.

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, riscv.RV64, []archtest.DecodeCase{
		{Asm: "addi sp,sp,-16", Code: "4111", Does: "sp = sp-16"},
		{Asm: "addi sp,sp,-496", Code: "4171", Does: "sp = sp-496"},
		{Asm: "addi sp,sp,-2032", Code: "13010181", Does: "sp = sp-2032"},
		{Asm: "sd ra,8(sp)", Code: "06e4", Does: "[sp+8] = ra"},
		{Asm: "sd s11,2024(sp)", Code: "2334b17f", Does: "[sp+2024] = s11"},
		{Asm: "sd ra,-32(sp)", Code: "233011fe", Does: "[sp-32] = ra"},
		{Asm: "sw a0,-20(s0)", Code: "2326a4fe", Does: "[s0-20] = ?"},
		{Asm: "fsd fs0,24(sp)", Code: "22ac", Does: "[sp+24] = ?"},
		{Asm: "addi s0,sp,16", Code: "0008", Does: "s0 = sp+16"},
		{Asm: "lui t0,0x12345", Code: "b7523412", Does: "t0 = 0x12345000"},
		{Asm: "lui t0,0xffffe", Code: "f972", Does: "t0 = -0x2000"},
		{Asm: "add sp,sp,t0", Code: "1691", Does: "sp = sp+t0"},
		{Asm: "sub sp,sp,a5", Code: "3301f140", Does: "sp = sp-a5"},
		{Asm: "li s0,0", Code: "0144", Does: "s0 = 0"},
		{Asm: "andi sp,sp,-64", Code: "137101fc", Overwrites: "sp"},
		{Asm: "jal t1,.+0x100", Code: "6f030010", Overwrites: "t1 sp"},

		{Asm: "mv sp,s0", Code: "2281", Does: "sp = s0"},
		{Asm: "ld ra,8(sp)", Code: "a260", Does: "ra = [sp+8]"},
		{Asm: "ld s2,-24(s0)", Code: "033984fe", Does: "s2 = [s0-24]"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, riscv.RV64, []archtest.DecodeCase{
		{Asm: "jal .+0x12346", Code: "ef206134", Flow: arch.Call, Target: 0x22346, Far: true},
		{Asm: "jal .-0x100", Code: "eff01ff0", Flow: arch.Call, Target: 0xff00, Far: true},
		{Asm: "auipc ra,0x200; jalr ra,-16(ra)", Code: "97002000e78000ff", IsPair: true, Flow: arch.Call, Target: 0x20fff0, Far: true},
		{Asm: "auipc t1,0xfffff; jalr zero,16(t1)", Code: "17f3ffff67000301", IsPair: true, Flow: arch.Jump, Target: 0xf010, Far: true},
		{Asm: "jalr a5", Code: "8297", Flow: arch.Call, Via: "a5"},
		{Asm: "j .+0x20", Code: "05a0", Flow: arch.Jump, Target: 0x10020},
		{Asm: "j .+0x1000", Code: "6f100000", Flow: arch.Jump, Target: 0x11000, Far: true},
		{Asm: "beqz a0,.-8", Code: "65dd", Flow: arch.Branch, Target: 0xfff8},
		{Asm: "bltu a0,a1,.+0x800", Code: "e360b500", Flow: arch.Branch, Target: 0x10800},
		{Asm: "bne sp,t1,.-12", Code: "e31a61fe", Flow: arch.Branch, Target: 0xfff4, ComparesSP: "t1"},
		{Asm: "jr a5", Code: "8287", Flow: arch.JumpIndirect, Via: "a5"},
		{Asm: "ret", Code: "8280", Flow: arch.Return},
		{Asm: "jal t0,.+0x100", Code: "ef020010", Flow: arch.Call, Target: 0x10100, OtherLink: "t0"},
		{Asm: "auipc t0,0; jalr t0,150(t0)", Code: "97020000e7826209", IsPair: true, Flow: arch.Call, Target: 0x10096, OtherLink: "t0"},
		{Asm: "jr t0", Code: "8282", Flow: arch.Return, OtherLink: "t0"},
		{Asm: "ebreak", Code: "0290", Flow: arch.Halt},
		{Asm: "unimp", Code: "0000", Flow: arch.Halt, Padding: true},
		// A PLT entry counts as a jump through its slot.
		{Asm: "auipc t3,2", Code: "172e0000", Then: "033e8eff67030e00", Flow: arch.JumpIndirect, Conditional: true, Slot: 0x11ff8}, // then ld t3,-8(t3); jalr t1,t3
	})
}

func TestDecodeOtherInstructions(t *testing.T) {
	archtest.Decode(t, riscv.RV64, []archtest.DecodeCase{
		{Asm: "nop", Code: "0100", Padding: true},
		{Asm: "fadd.d fs1,fa0,fa1", Code: "d374b502"},
		{Asm: "auipc s1,2", Code: "97240000", Overwrites: "s1"},
		{Asm: "auipc s1,2", Code: "97240000", Then: "e7800701", Overwrites: "s1"}, // no pair, as the registers differ // then jalr ra,16(a5)
		{Asm: "lw s1,8(sp)", Code: "a244", Overwrites: "s1"},
		{Asm: "mul s2,a0,a1", Code: "3309b502", Overwrites: "s2"},
		{Asm: "amoadd.d s3,a1,(a0)", Code: "af39b500", Overwrites: "s3"},
		{Asm: "ecall", Code: "73000000", Overwrites: "a0"},
		{Asm: ".4byte 0xffffffff", Code: "ffffffff", Refused: true},
	})
}

func TestDescribe(t *testing.T) {
	archtest.Describe(t, riscv.RV64, []archtest.DescribeCase{
		{Asm: "ld a0,8(a1)", Code: "8865", Uses: "read [a1+8]"},
		{Asm: "lbu a0,-1(s2)", Code: "0345f9ff", Uses: "read [s2-1]"},
		{Asm: "sd ra,8(sp)", Code: "06e4", Uses: "write [sp+8]"},
		{Asm: "sw a0,16(zero)", Code: "2328a000", Uses: "write [16]"},
		{Asm: "fld fa0,0(a5)", Code: "8823", Uses: "read [a5]"},
		{Asm: "fsw fa0,4(a5)", Code: "27a2a700", Uses: "write [a5+4]"},
		{Asm: "lr.d a0,(a2)", Code: "2f350610", Uses: "read [a2]"},
		{Asm: "amoadd.w a0,a1,(a2)", Code: "2f25b600", Uses: "write [a2]"},
		{Asm: "jalr a5", Code: "8297"},
		{Asm: "ebreak", Code: "0290"},
		{Asm: ".4byte 0xffffffff", Code: "ffffffff", Refused: true},
	})
}
