package m68k_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/m68k"
)

// The bytes are GNU as's, and the meanings are from the M68000 Family Programmer's Reference Manual.
// fp is a6, and DWARF numbers fp0 to fp7 from 16.

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, m68k.M68k, []archtest.DecodeCase{
		{Asm: "link.w %fp,#-16", Code: "4e56 fff0", Does: "[sp-4] = fp, fp = sp-4, sp = sp-20"},
		{Asm: "link.l %fp,#-0x12340", Code: "480e fffe dcc0", Does: "[sp-4] = fp, fp = sp-4, sp = sp-0x12344"},
		{Asm: "pea (%fp)", Code: "4856", Does: "[sp-4] = fp, sp = sp-4"},
		{Asm: "movea.l %sp,%fp", Code: "2c4f", Does: "fp = sp"},
		{Asm: "move.l %d2,-(%sp)", Code: "2f02", Does: "[sp-4] = d2, sp = sp-4"},
		{Asm: "movem.l %d2-%d3/%a2,-(%sp)", Code: "48e7 3020", Does: "[sp-12] = d2, [sp-8] = d3, [sp-4] = a2, sp = sp-12"},
		{Asm: "movem.l %d2/%a2,8(%sp)", Code: "48ef 0404 0008", Does: "[sp+8] = d2, [sp+12] = a2"},
		{Asm: "fmove.x %fp2,-(%sp)", Code: "f227 6900", Does: "[sp-12] = dwarf18, sp = sp-12"},
		{Asm: "fmovem.x %fp2-%fp3,-(%sp)", Code: "f227 e00c", Does: "[sp-24] = dwarf18, sp = sp-24"}, // only the lowest is noted
		{Asm: "subq.l #8,%sp", Code: "518f", Does: "sp = sp-8"},
		{Asm: "lea -200(%sp),%sp", Code: "4fef ff38", Does: "sp = sp-200"},
		{Asm: "lea (-0x12340,%sp),%sp", Code: "4ff7 0170 fffe dcc0", Does: "sp = sp-0x12340"},
		{Asm: "adda.l #-0x12340,%sp", Code: "dffc fffe dcc0", Does: "sp = sp-0x12340"},
		{Asm: "suba.w #200,%sp", Code: "9efc 00c8", Does: "sp = sp-200"},
		{Asm: "suba.l %d0,%sp", Code: "9fc0", Does: "sp = sp-d0"},
		{Asm: "moveq #-4,%d0", Code: "70fc", Does: "d0 = -4"},
		{Asm: "move.l #0x12340,%d0", Code: "203c 0001 2340", Does: "d0 = 0x12340"},
		{Asm: "movea.w #0,%fp", Code: "3c7c 0000", Does: "fp = 0"},

		{Asm: "pea 8(%fp)", Code: "486e 0008", Does: "[sp-4] = ?, sp = sp-4"},
		{Asm: "clr.l -(%sp)", Code: "42a7", Does: "[sp-4] = ?, sp = sp-4"},
		{Asm: "move.b %d0,-(%sp)", Code: "1f00", Does: "[sp-2] = ?, sp = sp-2"}, // the stack stays even
		{Asm: "move.l 8(%fp),-(%sp)", Code: "2f2e 0008", Does: "[sp-4] = ?, sp = sp-4"},
		{Asm: "fmove.d %fp0,-(%sp)", Code: "f227 7400", Does: "[sp-8] = ?, sp = sp-8"},
		{Asm: "fmove.l %fpcr,-(%sp)", Code: "f227 b000", Does: "[sp-4] = ?, sp = sp-4"},

		{Asm: "addq.w #4,%sp", Code: "584f", Does: "sp = sp+4"},
		{Asm: "move.l -4(%fp),%d2", Code: "242e fffc", Does: "d2 = [fp-4]"},
		{Asm: "movea.l (%sp)+,%a2", Code: "245f", Does: "a2 = [sp], sp = sp+4"},
		{Asm: "movem.l (%sp)+,%d2/%a2", Code: "4cdf 0404", Does: "d2 = [sp], a2 = [sp+4], sp = sp+8"},
		{Asm: "movem.l -8(%fp),%d2/%a2", Code: "4cee 0404 fff8", Does: "d2 = [fp-8], a2 = [fp-4]"},
		{Asm: "fmove.l (%sp)+,%fpcr", Code: "f21f 9000", Does: "sp = sp+4"},
		{Asm: "unlk %fp", Code: "4e5e", Does: "fp = [fp], sp = fp+4"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, m68k.M68k, []archtest.DecodeCase{
		{Asm: "bsr.s .+0x20", Code: "611e", Flow: arch.Call, Target: 0x10020},
		{Asm: "bsr.w .-0x200", Code: "6100 fdfe", Flow: arch.Call, Target: 0xfe00, Far: true},
		{Asm: "bsr.l .+0x20000", Code: "61ff 0001 fffe", Flow: arch.Call, Target: 0x30000, Far: true},
		{Asm: "jsr 0x80001234", Code: "4eb9 8000 1234", Flow: arch.Call, Target: 0x80001234, Far: true},
		{Asm: "jsr 0x100(%pc)", Code: "4eba 0100", Flow: arch.Call, Target: 0x10102, Far: true},
		{Asm: "jsr (%a2)", Code: "4e92", Flow: arch.Call, Via: "a2"},
		{Asm: "jsr ([8,%a5])", Code: "4eb5 0161 0008", Flow: arch.Call},
		{Asm: "bra.s .-8", Code: "60f6", Flow: arch.Jump, Target: 0xfff8},
		{Asm: "bra.l .+0x20000", Code: "60ff 0001 fffe", Flow: arch.Jump, Target: 0x30000, Far: true},
		{Asm: "beq.w .+0x200", Code: "6700 01fe", Flow: arch.Branch, Target: 0x10200},
		{Asm: "bne.l .-0x200", Code: "66ff ffff fdfe", Flow: arch.Branch, Target: 0xfe00, Far: true},
		{Asm: "dbra %d2,.-8", Code: "51ca fff6", Flow: arch.Branch, Target: 0xfff8, Overwrites: "d2"},
		{Asm: "fbeq .+0x20", Code: "f281 001e", Flow: arch.Branch, Target: 0x10020},
		{Asm: "jsr 8(%a2), whose target is not the register's value", Code: "4eaa 0008", Flow: arch.Call},
		{Asm: "jmp (%a1)", Code: "4ed1", Flow: arch.JumpIndirect, Via: "a1"},
		{Asm: "jmp 2(%pc,%d0.w)", Code: "4efb 0002", Then: "0006 0004 7000", Flow: arch.JumpIndirect, Cases: []uint64{0x1000a, 0x10008}, TableSize: 4}, // then .short 6, 4; moveq #0,%d0
		{Asm: "rts", Code: "4e75", Flow: arch.Return},
		{Asm: "rtd #8", Code: "4e74 0008", Flow: arch.Return, Pops: 8},
		{Asm: "illegal", Code: "4afc", Flow: arch.Halt},
		{Asm: "trap #7", Code: "4e47", Flow: arch.Halt},
		{Asm: "jsr %d0, which is no address", Code: "4e80", Refused: true},
		{Asm: "jmp (%a0)+, which is no control mode", Code: "4ed8", Refused: true},
	})
}

func TestDecodeOtherInstructions(t *testing.T) {
	archtest.Decode(t, m68k.M68k, []archtest.DecodeCase{
		{Asm: "nop", Code: "4e71", Padding: true},
		{Asm: "tst.l 8(%fp)", Code: "4aae 0008"},
		{Asm: "cmpi.l #0x12345,%d2", Code: "0c82 0001 2345"},
		{Asm: "cmpa.w #1,%a2", Code: "b4fc 0001"},
		{Asm: "btst #3,%d2", Code: "0802 0003"},
		{Asm: "cmp.b (%a2)+,%d2", Code: "b41a", Does: "a2 = a2+1"},
		{Asm: "move.l ([0x12345,%a0,%d0.l*4],0x12345),([0x12345,%a1],0x12345)", Code: "23b0 0d33 0001 2345 0001 2345 0173 0001 2345 0001 2345"}, // the longest of all
		{Asm: "move.w %d0,%d2", Code: "3400", Overwrites: "d2"},
		{Asm: "move.l 0x12345678,%d2", Code: "2439 1234 5678", Overwrites: "d2"},
		{Asm: "movem.w (%a0),%d2-%d3", Code: "4c90 000c", Overwrites: "d2 d3"},
		{Asm: "movem.l (%a2),%d2/%a2", Code: "4cd2 0404", Does: "d2 = [a2]", Overwrites: "a2"},
		{Asm: "lea 4(%a0,%d0.l),%a2", Code: "45f0 0804", Overwrites: "a2"},
		{Asm: "adda.w %d0,%a2", Code: "d4c0", Overwrites: "a2"},
		{Asm: "andi.w #15,%d3", Code: "0243 000f", Overwrites: "d3"},
		{Asm: "addq.l #1,%d3", Code: "5283", Overwrites: "d3"},
		{Asm: "add.l 8(%fp),%d3", Code: "d6ae 0008", Overwrites: "d3"},
		{Asm: "bset #3,%d3", Code: "08c3 0003", Overwrites: "d3"},
		{Asm: "lsl.l #2,%d4", Code: "e58c", Overwrites: "d4"},
		{Asm: "extb.l %d4", Code: "49c4", Overwrites: "d4"},
		{Asm: "seq %d4", Code: "57c4", Overwrites: "d4"},
		{Asm: "divsl.l %d0,%d2:%d3", Code: "4c40 3802", Overwrites: "d2 d3"},
		{Asm: "bfextu (%a0){#1:#3},%d5", Code: "e9d0 5043", Overwrites: "d5", MayOverwrite: "d3"},
		{Asm: "exg %d2,%a3", Code: "c58b", Overwrites: "d2 a3"},
		{Asm: "cmpm.b (%a2)+,(%a3)+", Code: "b70a", Overwrites: "a2 a3"},
		{Asm: "fadd.x %fp0,%fp2", Code: "f200 0122", Overwrites: "dwarf18"},
		{Asm: "fmove.d #0r1.5,%fp2", Code: "f23c 5500 3ff8 0000 0000 0000", Overwrites: "dwarf18"},
		{Asm: "fmove.l %fp0,%d2", Code: "f202 6000", Overwrites: "d2"},
		{Asm: "trap #0", Code: "4e40", Overwrites: "d0"}, // a system call, with its result
		{Asm: "line A, which is unassigned", Code: "a000", Refused: true},
		{Asm: "tst.l with mode 7 and register 5", Code: "4abd", Refused: true},
	})
}

func TestDescribe(t *testing.T) {
	archtest.Describe(t, m68k.M68k, []archtest.DescribeCase{
		{Asm: "movel %a0@,%d0", Code: "2010", Uses: "read [a0]"},
		{Asm: "moveal %fp@(-8),%a1", Code: "226e fff8", Uses: "read [fp-8]"},
		{Asm: "moveb %a0@+,%a1@+", Code: "12d8", Uses: "read [a0], write [a1]"},
		{Asm: "movew #1,%a1@-", Code: "333c 0001", Uses: "write [a1-2]"},
		{Asm: "movel %a0@(4,%d1:l:4),%d0", Code: "2030 1c04", Uses: "read [a0+int32(d1)*4+4]"},
		{Asm: "movel %a0@(1234,%a1:w:2),%d0", Code: "2030 9320 1234", Uses: "read [a0+int16(a1)*2+0x1234]"},
		{Asm: "clrl 0x12345678", Code: "42b9 1234 5678", Uses: "write [0x12345678]"},
		{Asm: "tstb %a0@", Code: "4a10", Uses: "read [a0]"},
		{Asm: "addql #8,%a0@", Code: "5090", Uses: "write [a0]"},
		{Asm: "cmpiw #5,%a0@", Code: "0c50 0005", Uses: "read [a0]"},
		{Asm: "orib #1,%a0@(3)", Code: "0028 0001 0003", Uses: "write [a0+3]"},
		{Asm: "addl %a0@,%d1", Code: "d290", Uses: "read [a0]"},
		{Asm: "eorl %d1,%a0@", Code: "b390", Uses: "write [a0]"},
		{Asm: "cmpal %a0@,%a1", Code: "b3d0", Uses: "read [a0]"},
		{Asm: "btst #3,%a0@", Code: "0810 0003", Uses: "read [a0]"},
		{Asm: "bclr #3,%a0@", Code: "0890 0003", Uses: "write [a0]"},
		{Asm: "bset #3,%a0@", Code: "08d0 0003", Uses: "write [a0]"},
		{Asm: "casl %d0,%d1,%a0@", Code: "0ed0 0040", Uses: "write [a0]"},
		{Asm: "divuw %a0@,%d1", Code: "82d0", Uses: "read [a0]"},
		{Asm: "divsll %d1,%d0,%d0", Code: "4c41 0800"},
		{Asm: "divsll %fp@(12),%d1,%d0", Code: "4c6e 0801 000c", Uses: "read [fp+12]"},
		{Asm: "mulul %d2,%d1,%d0", Code: "4c02 0401"},
		{Asm: "fmoved %a0@,%fp0", Code: "f210 5400", Uses: "read [a0]"},
		{Asm: "fmoves %fp1,%a0@(4)", Code: "f228 6480 0004", Uses: "write [a0+4]"},
		{Asm: "linkw %fp,#-16", Code: "4e56 fff0", Uses: "write [sp-4]"},
		{Asm: "moveml %d2-%d3/%a2,%sp@-", Code: "48e7 3020", Uses: "write [sp-12]"}, // the first word that it stores
		{Asm: "moveml %sp@+,%d2-%d3/%a2", Code: "4cdf 040c", Uses: "read [sp]"},
		{Asm: "pea %a0@(8)", Code: "4868 0008", Uses: "write [sp-4]"},
		{Asm: "jsr %a0@", Code: "4e90", Uses: "write [sp-4]"},
		{Asm: "bsrw 0x10200", Code: "6100 01fe", Uses: "write [sp-4]"},
		{Asm: "unlk %fp", Code: "4e5e", Uses: "read [fp]"},
		{Asm: "rts", Code: "4e75", Uses: "read [sp]"},
		{Asm: "jmp %a0@", Code: "4ed0"},
		{Asm: "trap #7", Code: "4e47"},
		{Asm: "illegal", Code: "4afc"},
		{Asm: "lea %a0@(8),%a1", Code: "43e8 0008"},
		{Asm: "addxl %d0,%d1", Code: "d380"},
		{Asm: "line A, which is unassigned", Code: "a000", Refused: true},
	})
}
