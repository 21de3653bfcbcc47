package x86_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/x86"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpell(t *testing.T) {
	archtest.Spell(t, x86.AMD64, []archtest.SpellCase{
		{Code: "e8 19000000", Text: "call 0x1001e", Target: 0x1001e},
		{Code: "eb fe", Text: "jmp 0x10000", Target: 0x10000},
		{Code: "c3", Text: "ret"},
		{Code: "ff25 10000000", Text: "jmp *0x10(%rip)", Target: 0x10016},
		{Code: "ff30", Text: "push (%rax)"},
		{Code: "c9", Text: "leave"},
		{Code: "4898", Text: "cltq"},
		{Code: "48630482", Text: "movslq (%rdx,%rax,4),%rax"},
		{Code: "6690", Text: "xchg %ax,%ax"},
		{Code: "f30f1efa", Text: "endbr64"},
		{Code: "66662e0f1f840000000000", Text: "data16 cs nopw 0x0(%rax,%rax,1)"},
		{Code: "3effe0", Text: "notrack jmp *%rax"},
		{Code: "f3c3", Text: "repz ret"},
		{Code: "f3a6", Text: "repz cmpsb %es:(%rdi),%ds:(%rsi)"},
		{Code: "f348a5", Text: "rep movsq %ds:(%rsi),%es:(%rdi)"},
		{Code: "49bbf8bffffffffff7ff", Text: "movabs $0xfff7ffffffffbff8,%r11"},
		{Code: "4883e0f0", Text: "and $0xfffffffffffffff0,%rax"},
		{Code: "83f8ff", Text: "cmp $0xffffffff,%eax"},
		{Code: "6683f8ff", Text: "cmp $0xffff,%ax"},
		{Code: "6aff", Text: "push $0xffffffffffffffff"},
		{Code: "498b3c24", Text: "mov (%r12),%rdi"},
		{Code: "4c2b7500", Text: "sub 0x0(%rbp),%r14"},
		{Code: "488b040e", Text: "mov (%rsi,%rcx,1),%rax"},
		{Code: "0fb6042500000000", Text: "movzbl 0x0,%eax"},
		{Code: "64488b042528000000", Text: "mov %fs:0x28,%rax"},
		{Code: "ddd8", Text: "fstp %st(0)"},
		{Code: "d8c8", Text: "fmul %st(0),%st"},
		{Code: "dcc8", Text: "fmul %st,%st(0)"},
		{Code: "666648e8 10000000", Text: "data16 data16 rex.W call 0x10018", Target: 0x10018},
		{Code: "c5f877", Text: "vzeroupper"},
		{Code: "c5fc77", Text: "vzeroall"},
		{Code: "c57d6f15 00010000", Text: "vmovdqa 0x100(%rip),%ymm10", Target: 0x10108},
		{Code: "c4e2653b6761", Text: "vpminud 0x61(%rdi),%ymm3,%ymm4"},
		{Code: "62f17fc96f0f", Text: "vmovdqu8 (%rdi),%zmm1{%k1}{z}"},
		{Code: "c4e242f7c0", Text: "sarx %edi,%eax,%eax"},
	})
}

func TestSpellOnI386(t *testing.T) {
	archtest.Spell(t, x86.I386, []archtest.SpellCase{
		{Code: "e800000000", Text: "call 0x10005", Target: 0x10005},
		{Code: "ffb304000000", Text: "push 0x4(%ebx)"},
		{Code: "8d7600", Text: "lea 0x0(%esi),%esi"},
		{Code: "8db42600000000", Text: "lea 0x0(%esi,%eiz,1),%esi"},
		{Code: "66250080", Text: "and $0x8000,%ax"},
		{Code: "a100000000", Text: "mov 0x0,%eax"},
		{Code: "f30f1efb", Text: "endbr32"},
		{Code: "c501", Text: "lds (%ecx),%eax"},
	})
}

// The lengths are objdump's.
func TestUnknownInstructionsKeepTheirLength(t *testing.T) {
	archtest.Spell(t, x86.AMD64, []archtest.SpellCase{
		{Code: "c4e3596b3cf270", Text: ".byte 0xc4,0xe3,0x59,0x6b,0x3c,0xf2,0x70"}, // AMD's vfmaddsd
		{Code: "0f01ee", Text: ".byte 0x0f,0x01,0xee"},                             // rdpkru
		{Code: "0fc7fa", Text: ".byte 0x0f,0xc7,0xfa"},                             // rdseed
		{Code: "f3480faee8", Text: ".byte 0xf3,0x48,0x0f,0xae,0xe8"},               // incsspq, which x86asm takes for lfence
		{Code: "62e27e4838c1", Text: ".byte 0x62,0xe2,0x7e,0x48,0x38,0xc1"},        // vpmovm2d, whose source it loses
		{Code: "06", Text: ".byte 0x06"},                                           // no instruction in 64-bit mode
	})
}

// x86asm takes the first for an absolute address, and the second for one in the segment gs.
func TestOperandsOfVectorInstructions(t *testing.T) {
	archtest.Operands(t, x86.AMD64, archtest.PC, []archtest.OperandCase{
		{Asm: "vmovdqu 0x100(%rip),%ymm10", Code: "c57e6f1500010000", Uses: "read [0x10108]"},
		{Asm: "vpminud 0x61(%rdi),%ymm3,%ymm4", Code: "c4e2653b6761", Uses: "read [rdi+97]"},
	})
}
