package mips_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/mips"
)

// The bytes are GNU as's, and the meanings are from the MIPS64 manual, volume II.

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, mips.MIPS, []archtest.DecodeCase{
		{Asm: "addiu sp,sp,-32", Code: "27bdffe0", Does: "sp = sp-32"},
		{Asm: "sw ra,28(sp)", Code: "afbf001c", Does: "[sp+28] = ra"},
		{Asm: "lw ra,28(sp)", Code: "8fbf001c", Does: "ra = [sp+28]"},
		{Asm: "move s8,sp", Code: "03a0f025", Does: "s8 = sp"},
		{Asm: "li v1,0x91a0", Code: "340391a0", Does: "v1 = 0x91a0"},
		{Asm: "lui t0,0xffff", Code: "3c08ffff", Does: "t0 = -0x10000"},
		{Asm: "subu sp,sp,v1", Code: "03a3e823", Does: "sp = sp-v1"},
		{Asm: "addu sp,sp,t0", Code: "03a8e821", Does: "sp = sp+t0"},
		{Asm: "sb v0,17(sp)", Code: "a3a20011", Does: "[sp+17] = ?"},
		{Asm: "sdc1 $f20,16(sp)", Code: "f7b40010", Does: "[sp+16] = ?"},
		{Asm: "and sp,sp,at", Code: "03a1e824", Overwrites: "sp"},
		{Asm: "movn s0,v0,v1", Code: "0043800b", Overwrites: "s0"},
		{Asm: "ext s1,a0,8,8", Code: "7c913a00", Overwrites: "s1"},
		{Asm: "mfc1 s2,$f12", Code: "44126000", Overwrites: "s2"},
		{Asm: "rdhwr v1,$29", Code: "7c03e83b", Overwrites: "v1"},
		{Asm: "sc at,0(s1)", Code: "e2210000", Does: "[s1] = ?", Overwrites: "at"},
		{Asm: "syscall", Code: "0000000c", Overwrites: "v0 v1 a3"},
		{Asm: "mult a0,a1", Code: "00850018"},
		{Asm: "nop", Code: "00000000", Padding: true},
		{Asm: "sd ra,8(sp), which needs 64 bits", Code: "ffbf0008", Refused: true},
		{Asm: "jalx, which enters MIPS16", Code: "74000100", Refused: true},
	})
	archtest.Decode(t, mips.MIPS64EL, []archtest.DecodeCase{
		{Asm: "daddiu sp,sp,-48", Code: "d0ffbd67", Does: "sp = sp-48"},
		{Asm: "sd gp,24(sp)", Code: "1800bcff", Does: "[sp+24] = gp"},
		{Asm: "ld ra,40(sp)", Code: "2800bfdf", Does: "ra = [sp+40]"},
		{Asm: "dsubu sp,sp,a4", Code: "2fe8a803", Does: "sp = sp-a4"},
		{Asm: "sw s0,8(sp)", Code: "0800b0af", Does: "[sp+8] = ?"},
		{Asm: "lw s0,8(sp)", Code: "0800b08f", Overwrites: "s0"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, mips.MIPS, []archtest.DecodeCase{
		{Asm: "bal .+0x100", Code: "0411003f", Flow: arch.Call, Delay: arch.DelayAlways, Target: 0x10100, Far: true},
		{Asm: "jalr t9", Code: "0320f809", Flow: arch.Call, Delay: arch.DelayAlways, Via: "t9"},
		{Asm: "jr t9", Code: "03200008", Flow: arch.JumpIndirect, Delay: arch.DelayAlways, Via: "t9"},
		{Asm: "jr ra", Code: "03e00008", Flow: arch.Return, Delay: arch.DelayAlways},
		{Asm: "b .-0x20", Code: "1000fff7", Flow: arch.Jump, Delay: arch.DelayAlways, Target: 0xffe0},
		{Asm: "bgez zero,.+0x20", Code: "04010007", Flow: arch.Jump, Delay: arch.DelayAlways, Target: 0x10020},
		{Asm: "bne a0,a1,.+0x20", Code: "14850007", Flow: arch.Branch, Delay: arch.DelayAlways, Target: 0x10020},
		{Asm: "bltz a0,.+0x20", Code: "04800007", Flow: arch.Branch, Delay: arch.DelayAlways, Target: 0x10020},
		{Asm: "bc1t .+0x20", Code: "45010007", Flow: arch.Branch, Delay: arch.DelayAlways, Target: 0x10020},
		{Asm: "beql a0,a1,.+0x20", Code: "50850007", Flow: arch.Branch, Delay: arch.DelayIfTaken, Target: 0x10020},
		{Asm: "bgezl a0,.+0x20", Code: "04830007", Flow: arch.Branch, Delay: arch.DelayIfTaken, Target: 0x10020},
		{Asm: "bc1fl .+0x20", Code: "45020007", Flow: arch.Branch, Delay: arch.DelayIfTaken, Target: 0x10020},
		{Asm: "bal .+8", Code: "04110001", Then: "00000000 3c1c0002 279c8374 039fe021", Overwrites: "ra"}, // addu gp,gp,ra
		{Asm: "bal .+8, the next function", Code: "04110001", Then: "00000000 27bdffe0 afbf001c", Flow: arch.Call, Delay: arch.DelayAlways, Target: 0x10008, Far: true},
		{Asm: "bltzal zero,.+4", Code: "04100000", Overwrites: "ra"},
		{Asm: "break 255", Code: "00ff000d", Flow: arch.Halt},
		{Asm: "teq zero,zero", Code: "00000034", Flow: arch.Halt},
		{Asm: "teq a0,zero,7", Code: "008001f4"},
		{Asm: "jal 0x20400400", Code: "0c100100", At: 0x20000000, Flow: arch.Call, Delay: arch.DelayAlways, Target: 0x20400400, Far: true},
		{Asm: "j 0x400400", Code: "08100100", Flow: arch.Jump, Delay: arch.DelayAlways, Target: 0x400400},
	})
}

func TestOperands(t *testing.T) {
	archtest.Operands(t, mips.MIPS64EL, archtest.PC, []archtest.OperandCase{
		{Asm: "lw v0,-8(a0)", Code: "f8ff828c", Uses: "read [a0-8] size 4 align 4"},
		{Asm: "sd v0,16(s1)", Code: "100022fe", Uses: "write [s1+16] size 8 align 8"},
		{Asm: "ldl a7,7(v0)", Code: "07004b68", Uses: "read [v0+7] size 1"},
		{Asm: "ldxc1 $f1,v1(a1)", Code: "4100a34c", Uses: "read [a1+v1] size 8 align 8"},
		{Asm: "pref 4,0(a1)", Code: "0000a4cc"},
	})
}

// The texts are objdump's.
func TestSpell(t *testing.T) {
	archtest.Spell(t, mips.MIPS, []archtest.SpellCase{
		{Text: "move t0,a0", Code: "00804025"},
		{Text: "li v0,-1", Code: "2402ffff"},
		{Text: "lui gp,0x2", Code: "3c1c0002"},
		{Text: "lw t9,-32684(gp)", Code: "8f998054"},
		{Text: "teq a0,zero,0x7", Code: "008001f4"},
		{Text: "break 0x7", Code: "0007000d"},
		{Text: "ins v1,v0,0x4,0x16", Code: "7c43c904"},
		{Text: "c.ult.d $fcc2,$f24,$f0", Code: "4620c235"},
		{Text: "cfc1 v0,c1_fcsr", Code: "4442f800"},
		{Text: "beqzl v0,0x10014", Code: "50400004", Target: 0x10014},
		{Text: ".long 0x42000018", Code: "42000018"}, // eret, which only a kernel runs
	})
	archtest.Spell(t, mips.MIPS64EL, []archtest.SpellCase{
		{Text: "move a4,t0", Code: "25408001"},
		{Text: "dext s8,s8,0x0,0x28", Code: "0138de7f"},
		{Text: "dins s7,s6,0x24,0x8", Code: "0659d77e"},
		{Text: "madd.s $f0,$f2,$f4,$f6", Code: "2020464c"},
	})
}
