package sparc_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/sparc"
)

// The bytes are GNU as's, and the meanings are from the SPARC Architecture Manual, version 9, appendix A.

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, sparc.V9, []archtest.DecodeCase{
		// The caller's stack pointer becomes fp, so the frame's size does not matter.
		{Asm: "save %sp, -176, %sp", Code: "9de3bf50", Does: "save window"},
		{Asm: "save %sp, %g1, %sp", Code: "9de38001", Does: "save window"},
		{Asm: "add %sp, -144, %sp", Code: "9c03bf70", Does: "sp = sp-144"},
		{Asm: "sethi %hi(0x12400), %g1", Code: "03000049", Does: "g1 = 0x12400"},
		{Asm: "or %g1, 0x150, %g1", Code: "82106150", Does: "g1 = g1|336"},
		{Asm: "xor %g1, -336, %g1", Code: "82187eb0", Does: "g1 = g1^-336"},
		{Asm: "add %sp, %g1, %sp", Code: "9c038001", Does: "sp = sp+g1"},
		{Asm: "sub %sp, %g1, %sp", Code: "9c238001", Does: "sp = sp-g1"},
		{Asm: "mov %o7, %g1", Code: "8210000f", Does: "g1 = o7"},
		{Asm: "mov -5, %o0", Code: "90103ffb", Does: "o0 = -5"},
		{Asm: "clr %fp", Code: "bc100000", Does: "fp = 0"},

		{Asm: "sub %sp, -144, %sp", Code: "9c23bf70", Does: "sp = sp+144"},
		{Asm: "restore", Code: "81e80000", Does: "restore window"},
		{Asm: "restore %g0, 1, %o0", Code: "91e82001", Does: "restore window", Overwrites: "o0"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, sparc.V9, []archtest.DecodeCase{
		{Asm: "call .+0x100", Code: "40000040", Flow: arch.Call, Delay: arch.DelayAlways, Target: 0x10100, Far: true},
		{Asm: "call .-0x100", Code: "7fffffc0", Flow: arch.Call, Delay: arch.DelayAlways, Target: 0xff00, Far: true},
		{Asm: "call %g1", Code: "9fc04000", Flow: arch.Call, Delay: arch.DelayAlways, Via: "g1"},
		{Asm: "jmp %g1", Code: "81c04000", Flow: arch.JumpIndirect, Delay: arch.DelayAlways, Via: "g1"},
		{Asm: "jmpl %g1, %g2", Code: "85c04000", Flow: arch.JumpIndirect, Delay: arch.DelayAlways, Via: "g1", Overwrites: "g2"},
		{Asm: "ret", Code: "81c7e008", Flow: arch.Return, Delay: arch.DelayAlways},
		{Asm: "retl", Code: "81c3e008", Flow: arch.Return, Delay: arch.DelayAlways},
		{Asm: "return %i7+8", Code: "81cfe008", Flow: arch.Return, Delay: arch.DelayAlways, Does: "restore window"},
		{Asm: "ta 5", Code: "91d02005", Flow: arch.Halt},
		{Asm: "illtrap 0", Code: "00000000", Flow: arch.Halt, Padding: true},
	})
}

// The annul bit, written ",a", skips the delay slot of a branch that is not taken, and of any that is unconditional.
func TestDecodeDelaySlots(t *testing.T) {
	archtest.Decode(t, sparc.V9, []archtest.DecodeCase{
		{Asm: "ba .+0x20", Code: "10800008", Flow: arch.Jump, Delay: arch.DelayAlways, Target: 0x10020},
		{Asm: "ba,a .+0x24", Code: "30800009", Flow: arch.Jump, Target: 0x10024},
		{Asm: "bn .+0x20", Code: "00800008"},
		{Asm: "bn,a .+0x20", Code: "20800008", Flow: arch.Jump, Target: 0x10008},
		{Asm: "bne .-0x20", Code: "12bffff8", Flow: arch.Branch, Delay: arch.DelayAlways, Target: 0xffe0},
		{Asm: "bne,a .-0x20", Code: "32bffff8", Flow: arch.Branch, Delay: arch.DelayIfTaken, Target: 0xffe0},
		{Asm: "be,pn %xcc, .-0x20", Code: "0267fff8", Flow: arch.Branch, Delay: arch.DelayAlways, Target: 0xffe0},
		{Asm: "fbl,a,pt %fcc1, .+0x20", Code: "29580008", Flow: arch.Branch, Delay: arch.DelayIfTaken, Target: 0x10020},
		{Asm: "brz %o0, .-0x20", Code: "02fa3ff8", Flow: arch.Branch, Delay: arch.DelayAlways, Target: 0xffe0},
		{Asm: "brnz,a %o0, .+0x10020", Code: "2ada0008", Flow: arch.Branch, Delay: arch.DelayIfTaken, Target: 0x20020},
		{Asm: "cwbe %o0, 0, .+0x420", Code: "12ca2100", Flow: arch.Branch, Target: 0x10420}, // a compare-and-branch has no delay slot
		{Asm: "cxbne %o0, %o1, .-0x20", Code: "32fa1f09", Flow: arch.Branch, Target: 0xffe0},
		{Asm: "ba,a,pt %xcc, .+16", Code: "30680004", Then: "01000000 01000000 01000000", Flow: arch.Jump, Target: 0x10010, Padding: true}, // then nop; nop; nop
		{Asm: "ba,a,pt %xcc, .+16", Code: "30680004", Then: "01000000 90100000 01000000", Flow: arch.Jump, Target: 0x10010},                // then nop; clr %o0; nop
	})
}

func TestDecodeOtherInstructions(t *testing.T) {
	archtest.Decode(t, sparc.V9, []archtest.DecodeCase{
		{Asm: "nop", Code: "01000000", Padding: true},
		{Asm: "cmp %l0, 1", Code: "80a42001"},
		{Asm: "stx %i0, [%fp+2175]", Code: "f077a87f"},
		{Asm: "ldd [%o0], %f16", Code: "e11a0000"},
		{Asm: "faddd %f0, %f2, %f16", Code: "a1a00842"},
		{Asm: "fzero %f16", Code: "a1b00c00"},
		{Asm: "wr %o0, %g0, %asi", Code: "87820000"},
		{Asm: "or %o0, %o1, %l0", Code: "a0120009", Overwrites: "l0"},
		{Asm: "sllx %o0, 3, %l1", Code: "a32a3003", Overwrites: "l1"},
		{Asm: "rd %pc, %o7", Code: "9f414000", Overwrites: "o7"},
		{Asm: "alignaddr %o0, %g0, %l2", Code: "a5b20300", Overwrites: "l2"},
		{Asm: "movdtox %f0, %l2", Code: "a5b02200", Overwrites: "l2"},
		{Asm: "ldx [%sp+2047], %l0", Code: "e05ba7ff", Overwrites: "l0"},
		{Asm: "ldd [%o0], %l2", Code: "e41a0000", Overwrites: "l2 l3"},
		{Asm: "ldstub [%o0], %l4", Code: "e86a0000", Overwrites: "l4"},
		{Asm: "swap [%o0], %l4", Code: "e87a0000", Overwrites: "l4"},
		{Asm: "casx [%o0], %o1, %l5", Code: "ebf21009", Overwrites: "l5"},
		{Asm: "ta 0x6d", Code: "91d0206d", Overwrites: "o0 o1"}, // a system call, with its results
	})
}

// A V8 caller puts the size of a struct result after the delay slot, and the callee returns past it.
func TestDecodeStructReturn(t *testing.T) {
	archtest.Decode(t, sparc.V8, []archtest.DecodeCase{
		{Asm: "unimp 24", Code: "00000018"},
		{Asm: "jmp %i7+12", Code: "81c7e00c", Flow: arch.Return, Delay: arch.DelayAlways},
		{Asm: "jmp %o7+12", Code: "81c3e00c", Flow: arch.Return, Delay: arch.DelayAlways},
	})
}

func TestDescribe(t *testing.T) {
	archtest.Describe(t, sparc.V9, []archtest.DescribeCase{
		{Asm: "ld [ %o0 ], %g1", Code: "c2020000", Uses: "read [o0]"},
		{Asm: "ldx [ %fp + -8 ], %o1", Code: "d25fbff8", Uses: "read [fp-8]"},
		{Asm: "ldub [ %o0 + %o1 ], %l0", Code: "e00a0009", Uses: "read [o0+o1]"},
		{Asm: "stx %i0, [ %sp + 0x87f ]", Code: "f073a87f", Uses: "write [sp+2175]"},
		{Asm: "clr [ %g0 ]", Code: "c0200000", Uses: "write [0]"},
		{Asm: "ldstub [ %o0 ], %g1", Code: "c26a0000", Uses: "write [o0]"},
		{Asm: "casx [ %o0 ], %o1, %o2", Code: "d5f21009", Uses: "write [o0]"},
		{Asm: "ld [ %o0 ], %f3", Code: "c7020000", Uses: "read [o0]"},
		{Asm: "std %f34, [ %o0 + 8 ]", Code: "c73a2008", Uses: "write [o0+8]"},
		{Asm: "stx %fsr, [ %o0 ]", Code: "c32a0000", Uses: "write [o0]"},
		{Asm: "ldxa [ %o0 ] #ASI_P_L, %o1", Code: "d2da1100", Uses: "read [o0]"},
		{Asm: "stba %o1, [ %o0 + 1 ] %asi", Code: "d2aa2001", Uses: "write [o0+1]"},
		{Asm: "call 0x10100", Code: "40000040"},
		{Asm: "call %g1", Code: "9fc04000"},
		{Asm: "ret", Code: "81c7e008"},
		{Asm: "sdivx %o0, %o1, %o2", Code: "956a0009"},
		{Asm: "udiv %o0, 0xa, %o2", Code: "9472200a"},
		{Asm: "ta 5", Code: "91d02005"},
		{Asm: "illtrap 0x18", Code: "00000018"},
		{Asm: "prefetch [ %o0 ], #n_reads", Code: "c16a0000"},
		{Asm: "inc %o0", Code: "90022001"},
		{Asm: "nop", Code: "01000000"},
	})
}
