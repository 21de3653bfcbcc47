package s390_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/s390"
)

// The bytes are GNU as's, and the meanings are from the z/Architecture Principles of Operation, chapter 7.
// The ABI numbers f0, f2 and f8 as DWARF's 16, 17 and 24.

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, s390.Z64, []archtest.DecodeCase{
		{Asm: "stmg %r13,%r15,104(%r15)", Code: "ebdf f068 0024", Does: "[r15+104] = r13, [r15+112] = r14, [r15+120] = r15"},
		{Asm: "stmg %r15,%r0,8(%r13)", Code: "ebf0 d008 0024", Does: "[r13+8] = r15, [r13+16] = r0"},
		{Asm: "stg %r14,-8(%r15)", Code: "e3e0 fff8 ff24", Does: "[r15-8] = r14"},
		{Asm: "std %f8,160(%r15)", Code: "6080 f0a0", Does: "[r15+160] = dwarf24"},
		{Asm: "ldgr %f2,%r11", Code: "b3c1 002b", Does: "dwarf17 = r11"},
		{Asm: "lgr %r11,%r15", Code: "b904 00bf", Does: "r11 = r15"},
		{Asm: "aghi %r15,-160", Code: "a7fb ff60", Does: "r15 = r15-160"},
		{Asm: "agfi %r15,-0x12340", Code: "c2f8 fffe dcc0", Does: "r15 = r15-0x12340"},
		{Asm: "slgfi %r15,0x12340", Code: "c2f4 0001 2340", Does: "r15 = r15-0x12340"},
		{Asm: "aghik %r1,%r15,-160", Code: "ec1f ff60 00d9", Does: "r1 = r15-160"},
		{Asm: "lay %r15,-0x2000(%r15)", Code: "e3f0 f000 fe71", Does: "r15 = r15-0x2000"},
		{Asm: "lghi %r1,-8", Code: "a719 fff8", Does: "r1 = -8"},
		{Asm: "lgfi %r1,0x12340", Code: "c011 0001 2340", Does: "r1 = 0x12340"},
		{Asm: "sgr %r15,%r1", Code: "b909 00f1", Does: "r15 = r15-r1"},
		{Asm: "larl %r13,.+0x100", Code: "c0d0 0000 0080", Does: "r13 = 0x10100"},
		{Asm: "ag %r15,8(%r13)", Code: "e3f0 d008 0008", Does: "r15 = r15+int64[r13+8]"},
		{Asm: "agf %r15,8(%r13)", Code: "e3f0 d008 0018", Does: "r15 = r15+int32[r13+8]"},
		{Asm: "clgr %r15,%r1", Code: "b921 00f1", ComparesSP: "r1"},

		{Asm: "agr %r15,%r1", Code: "b908 00f1", Does: "r15 = r15+r1"},
		{Asm: "la %r15,160(%r1,%r11)", Code: "41f1 b0a0", Does: "r15 = r11+r1+160"},
		{Asm: "lgdr %r15,%f0", Code: "b3cd 00f0", Does: "r15 = dwarf16"},
		{Asm: "ld %f8,160(%r15)", Code: "6880 f0a0", Does: "dwarf24 = [r15+160]"},
		{Asm: "lg %r4,272(%r15)", Code: "e340 f110 0004", Does: "r4 = [r15+272]"},
		{Asm: "lmg %r14,%r15,272(%r15)", Code: "ebef f110 0004", Does: "r14 = [r15+272], r15 = [r15+280]"},
		{Asm: "lmg %r11,%r13,248(%r11)", Code: "ebbd b0f8 0004", Does: "r11 = [r11+248], r12 = [r11+256], r13 = [r11+264]"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, s390.Z64, []archtest.DecodeCase{
		{Asm: "brasl %r14,.+0x20000", Code: "c0e5 0001 0000", Flow: arch.Call, Target: 0x30000, Far: true},
		{Asm: "bras %r14,.-0x100", Code: "a7e5 ff80", Flow: arch.Call, Target: 0xff00, Far: true},
		{Asm: "basr %r14,%r1", Code: "0de1", Flow: arch.Call, Via: "r1"},
		{Asm: "basr %r7,%r6", Code: "0d76", Flow: arch.Call, Via: "r6", Overwrites: "r7"},
		{Asm: "bas %r14,0(%r1,%r13)", Code: "4de1 d000", Flow: arch.Call},
		{Asm: "j .+0x20", Code: "a7f4 0010", Flow: arch.Jump, Target: 0x10020},
		{Asm: "jg .-0x100", Code: "c0f4 ffff ff80", Flow: arch.Jump, Target: 0xff00, Far: true},
		{Asm: "jne .-8", Code: "a774 fffc", Flow: arch.Branch, Target: 0xfff8},
		{Asm: "jge .+0x20000", Code: "c084 0001 0000", Flow: arch.Branch, Target: 0x30000, Far: true},
		{Asm: "cgije %r2,0,.+0x20", Code: "ec28 0010 007c", Flow: arch.Branch, Target: 0x10020},
		{Asm: "clgrjh %r15,%r1,.-0x10", Code: "ecf1 fff8 2065", Flow: arch.Branch, Target: 0xfff0, ComparesSP: "r1"},
		{Asm: "brctg %r10,.-0x10", Code: "a7a7 fff8", Flow: arch.Branch, Target: 0xfff0, Overwrites: "r10"},
		{Asm: "br %r14", Code: "07fe", Flow: arch.Return},
		{Asm: "ber %r14", Code: "078e", Flow: arch.Return, Conditional: true},
		{Asm: "cgibe %r2,0,0(%r14)", Code: "ec28 e000 00fc", Flow: arch.Return, Conditional: true},
		{Asm: "br %r1", Code: "07f1", Flow: arch.JumpIndirect, Via: "r1"},
		{Asm: "b 2(%r7)", Code: "47f0 7002", Flow: arch.JumpIndirect, Via: "r7"},
		{Asm: "bct %r3,8(%r12)", Code: "4630 c008", Flow: arch.JumpIndirect, Via: "r12", Conditional: true, Overwrites: "r3"},
		{Asm: "bctgr %r3,%r5", Code: "b946 0035", Flow: arch.JumpIndirect, Via: "r5", Conditional: true, Overwrites: "r3"},
		{Asm: "bctr %r3,%r0", Code: "0630", Overwrites: "r3"},
		{Asm: "bxh %r2,%r4,8(%r12)", Code: "8624 c008", Flow: arch.JumpIndirect, Via: "r12", Conditional: true, Overwrites: "r2"},
		{Asm: "bxle %r2,%r4,8(%r12)", Code: "8724 c008", Flow: arch.JumpIndirect, Via: "r12", Conditional: true, Overwrites: "r2"},
		{Asm: "bassm %r14,%r15", Code: "0cef", Flow: arch.Call, Via: "r15"},
		{Asm: "bsm %r0,%r14", Code: "0b0e", Flow: arch.Return},
		{Asm: "bsm %r3,%r15", Code: "0b3f", Flow: arch.JumpIndirect, Via: "r15", Overwrites: "r3"},
		{Asm: "bsm %r3,%r0", Code: "0b30", Overwrites: "r3"},
		// gcc traps by jumping into the jump's own displacement, which is no instruction.
		{Asm: "j .+2", Code: "a7f4 0001", Flow: arch.Halt},
		{Asm: "je .+2", Code: "a784 0001"},
		{Asm: ".short 0", Code: "0000", Flow: arch.Halt, Padding: true},
	})
}

func TestDecodeOtherInstructions(t *testing.T) {
	archtest.Decode(t, s390.Z64, []archtest.DecodeCase{
		{Asm: "nopr %r7", Code: "0707", Padding: true},
		{Asm: "brcl 0,.", Code: "c004 0000 0000", Padding: true},
		{Asm: "bcr 15,%r0", Code: "07f0"}, // with r0 it does not branch
		{Asm: "cghi %r10,1", Code: "a7af 0001"},
		{Asm: "st %r10,160(%r15)", Code: "50a0 f0a0"},
		{Asm: "mvc 0(8,%r2),0(%r3)", Code: "d207 2000 3000"},
		{Asm: "basr %r13,%r0", Code: "0dd0", Overwrites: "r13"},
		{Asm: "lr %r10,%r2", Code: "18a2", Overwrites: "r10"},
		{Asm: "ahi %r10,1", Code: "a7aa 0001", Overwrites: "r10"},
		{Asm: "lg %r10,0(%r1,%r2)", Code: "e3a1 2000 0004", Overwrites: "r10"},
		{Asm: "ag %r10,0(%r1,%r2)", Code: "e3a1 2000 0008", Overwrites: "r10"},
		{Asm: "lm %r15,%r1,0(%r2)", Code: "98f1 2000", Overwrites: "r15 r0 r1"},
		{Asm: "dsgr %r10,%r2", Code: "b90d 00a2", Overwrites: "r10 r11"},
		{Asm: "mvcle %r8,%r10,0", Code: "a88a 0000", Overwrites: "r8 r9 r10 r11"},
		{Asm: "mvst %r8,%r10", Code: "b255 008a", Overwrites: "r8 r10"},
		{Asm: "svc 4", Code: "0a04", Overwrites: "r2"},
		{Asm: ".short 0xffff, 0xffff, 0xffff", Code: "ffff ffff ffff", Refused: true},
	})
}

func TestDecode31Bit(t *testing.T) {
	archtest.Decode(t, s390.ESA31, []archtest.DecodeCase{
		{Asm: "stm %r14,%r15,56(%r15)", Code: "90ef f038", Does: "[r15+56] = r14, [r15+60] = r15"},
		{Asm: "lr %r1,%r15", Code: "181f", Does: "r1 = r15"},
		{Asm: "ahi %r15,-96", Code: "a7fa ffa0", Does: "r15 = r15-96"},
		{Asm: "st %r1,0(%r15)", Code: "5010 f000", Does: "[r15] = r1"},
		{Asm: "lhi %r1,96", Code: "a718 0060", Does: "r1 = 96"},
		{Asm: "sr %r15,%r1", Code: "1bf1", Does: "r15 = r15-r1"},
		{Asm: "ar %r15,%r1", Code: "1af1", Does: "r15 = r15+r1"},
		{Asm: "bras %r13,.+12", Code: "a7d5 0006", Flow: arch.Jump, Target: 0x1000c, Does: "r13 = 0x10004"}, // over a literal pool
		{Asm: "a %r15,4(%r13)", Code: "5af0 d004", Does: "r15 = r15+int32[r13+4]"},
		{Asm: "l %r4,152(%r15)", Code: "5840 f098", Does: "r4 = [r15+152]"},
		{Asm: "lm %r14,%r15,152(%r15)", Code: "98ef f098", Does: "r14 = [r15+152], r15 = [r15+156]"},
		{Asm: "balr %r14,%r15", Code: "05ef", Flow: arch.Call, Via: "r15"},
	})
}

func TestDescribe(t *testing.T) {
	archtest.Describe(t, s390.Z64, []archtest.DescribeCase{
		{Asm: "l %r1,8(%r2)", Code: "5810 2008", Uses: "read [r2+8]"},
		{Asm: "lg %r1,-8(%r3,%r2)", Code: "e313 2ff8 ff04", Uses: "read [r2+r3-8]"},
		{Asm: "st %r1,16", Code: "5010 0010", Uses: "write [16]"},
		{Asm: "stmg %r6,%r15,48(%r15)", Code: "eb6f f030 0024", Uses: "write [r15+48]"},
		{Asm: "mvi 0(%r2),1", Code: "9201 2000", Uses: "write [r2]"},
		{Asm: "cli 0(%r2),1", Code: "9501 2000", Uses: "read [r2]"},
		{Asm: "tm 3(%r2),1", Code: "9101 2003", Uses: "read [r2+3]"},
		{Asm: "mvc 8(4,%r2),16(%r3)", Code: "d203 2008 3010", Uses: "write [r2+8], read [r3+16]"},
		{Asm: "clc 8(4,%r2),16(%r3)", Code: "d503 2008 3010", Uses: "read [r2+8], read [r3+16]"},
		{Asm: "ap 0(4,%r2),8(2,%r3)", Code: "fa31 2000 3008", Uses: "write [r2], read [r3+8]"},
		{Asm: "cs %r1,%r3,0(%r2)", Code: "ba13 2000", Uses: "write [r2]"},
		{Asm: "sl %r1,4(%r2)", Code: "5f10 2004", Uses: "read [r2+4]"},
		{Asm: "mvcl %r2,%r4", Code: "0e24", Uses: "write [r2], read [r4]"},
		{Asm: "clst %r2,%r4", Code: "b25d 0024", Uses: "read [r2], read [r4]"},
		{Asm: "srst %r2,%r4", Code: "b25e 0024", Uses: "read [r4]"},
		// objdump shows the address that the assembler takes as .+0x100.
		{Asm: "lgrl %r1,0x10100", Code: "c418 0000 0080", Uses: "read [0x10100]"},
		{Asm: "brasl %r14,0x10100", Code: "c0e5 0000 0080"},
		{Asm: "la %r1,8(%r2)", Code: "4110 2008"},
		{Asm: "sllg %r1,%r2,3", Code: "eb12 0003 000d"},
		{Asm: "dr %r2,%r4", Code: "1d24"},
		{Asm: ".short 0", Code: "0000", Unspelled: true},
		{Asm: ".short 0xffff, 0xffff, 0xffff", Code: "ffff ffff ffff", Unspelled: true},
	})
}
