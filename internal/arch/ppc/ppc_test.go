package ppc_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/ppc"
)

// The bytes are GNU as's, and the meanings are from the Power ISA, book I.

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, ppc.PPC64LE, []archtest.DecodeCase{
		{Asm: "addis r2,r12,2", Code: "02004c3c", Does: "r2 = r12+0x20000"},
		{Asm: "mflr r0", Code: "a602087c", Does: "r0 = lr"},
		{Asm: "std r0,16(r1)", Code: "100001f8", Does: "[r1+16] = r0"},
		{Asm: "std r31,-8(r1)", Code: "f8ffe1fb", Does: "[r1-8] = r31"},
		{Asm: "stdu r1,-112(r1)", Code: "91ff21f8", Does: "[r1-112] = r1, r1 = r1-112"},
		{Asm: "mr r31,r1", Code: "780b3f7c", Does: "r31 = r1"},
		{Asm: "li r0,-32", Code: "e0ff0038", Does: "r0 = -32"},
		{Asm: "lis r0,-2", Code: "feff003c", Does: "r0 = -0x20000"},
		{Asm: "ori r0,r0,0x8ff0", Code: "f08f0060", Does: "r0 = r0|0x8ff0"},
		{Asm: "stdux r1,r1,r0", Code: "6a01217c", Does: "r1 = r1+r0"},
		{Asm: "cmpd r1,r12", Code: "0060217c", ComparesSP: "r12"},
		{Asm: "cmpd cr7,r0,r1", Code: "0008a07f", ComparesSP: "r0"},

		{Asm: "addi r1,r1,112", Code: "70002138", Does: "r1 = r1+112"},
		{Asm: "add r1,r1,r0", Code: "1402217c", Does: "r1 = r1+r0"},
		{Asm: "ld r1,0(r1)", Code: "000021e8", Does: "r1 = [r1]"},
		{Asm: "ld r0,16(r1)", Code: "100001e8", Does: "r0 = [r1+16]"},
		{Asm: "mtlr r0", Code: "a603087c", Does: "lr = r0"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, ppc.PPC64LE, []archtest.DecodeCase{
		{Asm: "bl .+0x100", Code: "01010048", Flow: arch.Call, Target: 0x10100, Far: true},
		{Asm: "bl .-0x100", Code: "01ffff4b", Flow: arch.Call, Target: 0xff00, Far: true},
		{Asm: "beql .+0x100", Code: "01018241", Flow: arch.Call, Target: 0x10100},
		{Asm: "bctrl", Code: "2104804e", Flow: arch.Call},
		{Asm: "blrl", Code: "2100804e", Flow: arch.Call},
		{Asm: "bcl 20,31,.+4", Code: "05009f42", Flow: arch.Jump, Target: 0x10004, Overwrites: "lr"}, // the idiom that reads the pc
		{Asm: "b .+0x100", Code: "00010048", Flow: arch.Jump, Target: 0x10100, Far: true},
		{Asm: "bc 20,0,.+0x20", Code: "20008042", Flow: arch.Jump, Target: 0x10020},
		{Asm: "bne cr7,.-0x20", Code: "e0ff9e40", Flow: arch.Branch, Target: 0xffe0},
		{Asm: "bdnz .-8", Code: "f8ff0042", Flow: arch.Branch, Target: 0xfff8},
		{Asm: "blr", Code: "2000804e", Flow: arch.Return},
		{Asm: "beqlr", Code: "2000824d", Flow: arch.Return, Conditional: true},
		{Asm: "bctr", Code: "2004804e", Flow: arch.JumpIndirect},
		{Asm: "bnectr", Code: "2004824c", Flow: arch.JumpIndirect, Conditional: true},
		{Asm: "bctr", Code: "2004804e", Then: "08000000 e0ffffff 00006038", Flow: arch.JumpIndirect, Cases: []uint64{0x1000c, 0xffe4}, TableSize: 8}, // then .long 8, -32; li r3,0
		{Asm: "trap", Code: "0800e07f", Flow: arch.Halt},
		{Asm: ".long 0", Code: "00000000", Then: "a602087c 100001f8", Flow: arch.Halt, Padding: true},
	})
}

func TestDecodeOtherInstructions(t *testing.T) {
	archtest.Decode(t, ppc.PPC64LE, []archtest.DecodeCase{
		{Asm: "nop", Code: "00000060", Padding: true},
		{Asm: "ori r2,r2,0", Code: "00004260", Padding: true},
		{Asm: "cmpdi r31,0", Code: "00003f2c"},
		{Asm: "mtctr r12", Code: "a603897d"},
		{Asm: "stw r31,8(r1)", Code: "0800e193"},
		{Asm: "dcbz r30,r31", Code: "ecff1e7c"},
		{Asm: "lfd f31,-8(r1)", Code: "f8ffe1cb"},
		{Asm: "lwz r31,8(r1)", Code: "0800e183", Overwrites: "r31"},
		{Asm: "or r31,r3,r4", Code: "78237f7c", Overwrites: "r31"},
		{Asm: "mfctr r30", Code: "a602c97f", Overwrites: "r30"},
		{Asm: "lbzu r9,1(r31)", Code: "01003f8d", Overwrites: "r9 r31"},
		{Asm: "stbu r9,1(r31)", Code: "01003f9d", Overwrites: "r31"},
		{Asm: "ldux r9,r30,r31", Code: "6af83e7d", Overwrites: "r9 r30"},
		{Asm: "pld r30,0x12345(r3)", Code: "01000004 4523c3e7", Overwrites: "r30"},
		// Linux's system calls may change r0 and r3 to r12.
		{Asm: "sc", Code: "02000044", Overwrites: "r0 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12"},
		{Asm: "scv 0", Code: "01000044", Overwrites: "r0 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 lr"},
		{Asm: ".long 0x14000000", Code: "00000014", Refused: true}, // opcode 5 is not assigned
	})
}

func TestDecode32Bit(t *testing.T) {
	archtest.Decode(t, ppc.PPC, []archtest.DecodeCase{
		{Asm: "stwu r1,-32(r1)", Code: "9421ffe0", Does: "[r1-32] = r1, r1 = r1-32"},
		{Asm: "stwux r1,r1,r0", Code: "7c21016e", Does: "r1 = r1+r0"},
		{Asm: "stw r0,36(r1)", Code: "90010024", Does: "[r1+36] = r0"},
		{Asm: "stmw r29,20(r1)", Code: "bfa10014", Does: "[r1+20] = r29, [r1+24] = r30, [r1+28] = r31"},
		{Asm: "cmpw r1,r12", Code: "7c016000", ComparesSP: "r12"},
		{Asm: "lmw r30,24(r1)", Code: "bbc10018", Does: "r30 = [r1+24], r31 = [r1+28]"},
		{Asm: "lwz r0,36(r1)", Code: "80010024", Does: "r0 = [r1+36]"},
		{Asm: "lwz r3,8(0)", Code: "80600008", Does: "r3 = [8]"},
		{Asm: "bl .+0x100", Code: "48000101", Flow: arch.Call, Target: 0x10100, Far: true},
		{Asm: "blr", Code: "4e800020", Flow: arch.Return},
	})
}

func TestDescribe(t *testing.T) {
	archtest.Describe(t, ppc.PPC64LE, []archtest.DescribeCase{
		{Asm: "ld r3,8(r4)", Code: "080064e8", Uses: "read [r4+8]"},
		{Asm: "stw r3,-4(r31)", Code: "fcff7f90", Uses: "write [r31-4]"},
		{Asm: "stdu r1,-112(r1)", Code: "91ff21f8", Uses: "write [r1-112]"},
		{Asm: "lwz r3,16(0)", Code: "10006080", Uses: "read [16]"},
		{Asm: "ldx r3,r4,r5", Code: "2a28647c", Uses: "read [r4+r5]"},
		{Asm: "stvx v2,r8,r9", Code: "ce49487c", Uses: "write [r8+r9]"},
		{Asm: "stdcx. r3,0,r9", Code: "ad49607c", Uses: "write [r9]"}, // as a base, r0 stands for zero
		{Asm: "dcbz r3,r4", Code: "ec27037c", Uses: "write [r3+r4]"},
		{Asm: "pld r3,74565(r4)", Code: "01000004 452364e4", Uses: "read [r4+0x12345]"},
		{Asm: "lvsl v2,r3,r4", Code: "0c20437c"}, // it only looks at the address
		{Asm: "li r3,1", Code: "01006038"},
		{Asm: "divw r3,r4,r5", Code: "d62b647c"},
		{Asm: "bctrl", Code: "2104804e"},
		{Asm: ".long 0", Code: "00000000", Unspelled: true},
	})
	archtest.Describe(t, ppc.PPC, []archtest.DescribeCase{
		{Asm: "stwu r1,-32(r1)", Code: "9421ffe0", Uses: "write [r1-32]"},
	})
}
