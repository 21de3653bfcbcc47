package x86_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/x86"
)

// The bytes are GNU as's, and the meanings are from Intel's Software Developer's Manual, volume 2.

// Many instructions write some of these without naming them, so the decoder may count them all.
const (
	scratch64 = "rax rcx rdx rsi rdi"
	scratch32 = "eax ecx edx"
)

func TestDecodeFrames(t *testing.T) {
	archtest.Decode(t, x86.AMD64, []archtest.DecodeCase{
		{Asm: "endbr64", Code: "f30f1efa"},
		{Asm: "push %rbp", Code: "55", Does: "rsp = rsp-8, [rsp-8] = rbp"},
		{Asm: "push %r15", Code: "4157", Does: "rsp = rsp-8, [rsp-8] = r15"},
		{Asm: "push $1", Code: "6a01", Does: "rsp = rsp-8, [rsp-8] = ?"},
		{Asm: "pushfq", Code: "9c", Does: "rsp = rsp-8, [rsp-8] = ?"},
		{Asm: "mov %rsp,%rbp", Code: "4889e5", Does: "rbp = rsp"},
		{Asm: "sub $40,%rsp", Code: "4883ec28", Does: "rsp = rsp-40"},
		{Asm: "sub $0x12340,%rsp", Code: "4881ec40230100", Does: "rsp = rsp-0x12340"},
		{Asm: "add $-128,%rsp", Code: "4883c480", Does: "rsp = rsp-128"},
		{Asm: "mov %rbx,8(%rsp)", Code: "48895c2408", Does: "[rsp+8] = rbx"},
		{Asm: "mov %r12,-512(%rbp)", Code: "4c89a500feffff", Does: "[rbp-512] = r12"},
		{Asm: "mov %ebx,8(%rsp)", Code: "895c2408", Does: "[rsp+8] = ?"},
		{Asm: "cmp %r11,%rsp", Code: "4c39dc", ComparesSP: "r11"},
		{Asm: "xor %ebp,%ebp", Code: "31ed", Does: "rbp = 0"},

		{Asm: "mov 8(%rsp),%rbx", Code: "488b5c2408", Does: "rbx = [rsp+8]"},
		{Asm: "lea -40(%rbp),%rsp", Code: "488d65d8", Does: "rsp = rbp-40"},
		{Asm: "pop %r12", Code: "415c", Does: "r12 = [rsp], rsp = rsp+8"},
		{Asm: "leave", Code: "c9", Does: "rbp = [rbp], rsp = rbp+8"},

		{Asm: "and $-32,%rsp", Code: "4883e4e0", Does: "rsp = rsp&-32"},
		{Asm: "sub %rax,%rsp", Code: "4829c4", Overwrites: "rsp", MayOverwrite: scratch64},
		{Asm: "enter $16,$0", Code: "c8100000", Overwrites: "rsp rbp"},
	})
}

func TestDecodeTransfers(t *testing.T) {
	archtest.Decode(t, x86.AMD64, []archtest.DecodeCase{
		{Asm: "call .+0x100", Code: "e8fb000000", Flow: arch.Call, Target: 0x10100, Far: true},
		{Asm: "call .-0x100", Code: "e8fbfeffff", Flow: arch.Call, Target: 0xff00, Far: true},
		{Asm: "call *%r11", Code: "41ffd3", Flow: arch.Call, Via: "r11"},
		{Asm: "call *16(%rax)", Code: "ff5010", Flow: arch.Call},
		{Asm: "call *0x200(%rip)", Code: "ff1500020000", Flow: arch.Call, Slot: 0x10206},
		{Asm: "jmp .+0x10", Code: "eb0e", Flow: arch.Jump, Target: 0x10010},
		{Asm: "jmp .+0x1000", Code: "e9fb0f0000", Flow: arch.Jump, Target: 0x11000, Far: true},
		{Asm: "jne .-0x10", Code: "75ee", Flow: arch.Branch, Target: 0xfff0},
		{Asm: "je .+0x1000", Code: "0f84fa0f0000", Flow: arch.Branch, Target: 0x11000, Far: true},
		{Asm: "notrack jmp *%rax", Code: "3effe0", Flow: arch.JumpIndirect, Via: "rax"},
		{Asm: "jmp *0x2000(,%rax,8)", Code: "ff24c500200000", Flow: arch.JumpIndirect},
		{Asm: "bnd jmp *-0x200(%rip)", Code: "f2ff2500feffff", Flow: arch.JumpIndirect, Slot: 0xfe07},
		{Asm: "ret", Code: "c3", Flow: arch.Return},
		{Asm: "rep ret", Code: "f3c3", Flow: arch.Return},
		{Asm: "ud2", Code: "0f0b", Flow: arch.Halt},
		{Asm: "hlt", Code: "f4", Flow: arch.Halt},
	})
}

func TestDecodeOtherInstructions(t *testing.T) {
	archtest.Decode(t, x86.AMD64, []archtest.DecodeCase{
		{Asm: "nop", Code: "90", Padding: true},
		{Asm: "nopw 0(%rax,%rax)", Code: "660f1f0400", Padding: true},
		{Asm: "int3", Code: "cc", Padding: true, MayOverwrite: scratch64},
		{Asm: "test %rbx,%rbx", Code: "4885db"},
		{Asm: "mov %eax,%ebx", Code: "89c3", Overwrites: "rbx", MayOverwrite: scratch64},
		{Asm: "mov $1,%bl", Code: "b301", Overwrites: "rbx", MayOverwrite: scratch64},
		{Asm: "mov $1,%bh", Code: "b701", Overwrites: "rbx", MayOverwrite: scratch64},
		{Asm: "sete %bpl", Code: "400f94c5", Overwrites: "rbp", MayOverwrite: scratch64},
		{Asm: "inc %r13w", Code: "6641ffc5", Overwrites: "r13", MayOverwrite: scratch64},
		{Asm: "mov (%rsp,%rcx,8),%r12", Code: "4c8b24cc", Overwrites: "r12", MayOverwrite: scratch64},
		{Asm: "mov %fs:(%rax),%r14", Code: "644c8b30", Overwrites: "r14", MayOverwrite: scratch64},
		{Asm: "xchg %rbx,%r12", Code: "4987dc", Overwrites: "rbx r12"},
		{Asm: "div %rbx", Code: "48f7f3", Overwrites: "rax rdx", MayOverwrite: scratch64 + " rbx"},
		{Asm: "cpuid", Code: "0fa2", Overwrites: "rax rbx rcx rdx", MayOverwrite: scratch64},
		{Asm: "syscall", Code: "0f05", Overwrites: "rax rcx r11", MayOverwrite: scratch64},
		{Asm: "rep movsq", Code: "f348a5", Overwrites: "rcx rsi rdi", MayOverwrite: scratch64},
		{Asm: "push %es, which 64-bit mode lacks", Code: "06", Refused: true},
	})
}

func TestDecodeI386(t *testing.T) {
	archtest.Decode(t, x86.I386, []archtest.DecodeCase{
		{Asm: "endbr32", Code: "f30f1efb"},
		{Asm: "push %ebp", Code: "55", Does: "esp = esp-4, [esp-4] = ebp"},
		{Asm: "mov %esp,%ebp", Code: "89e5", Does: "ebp = esp"},
		{Asm: "sub $28,%esp", Code: "83ec1c", Does: "esp = esp-28"},
		{Asm: "lea 4(%esp),%ecx", Code: "8d4c2404", Does: "ecx = esp+4"},
		{Asm: "pop %edi", Code: "5f", Does: "edi = [esp], esp = esp+4"},
		{Asm: "leave", Code: "c9", Does: "ebp = [ebp], esp = ebp+4"},
		{Asm: "call .+0x100", Code: "e8fb000000", Flow: arch.Call, Target: 0x10100, Far: true},
		{Asm: "call *%esi", Code: "ffd6", Flow: arch.Call, Via: "esi"},
		{Asm: "ret $4", Code: "c20400", Flow: arch.Return, Pops: 4},
		{Asm: "lea 0(%esi),%esi", Code: "8d36", Padding: true},
		{Asm: "rep movsl", Code: "f3a5", Overwrites: "ecx esi edi", MayOverwrite: scratch32},
		{Asm: "repne scasb", Code: "f2ae", Overwrites: "ecx edi", MayOverwrite: scratch32 + " esi"},
		{Asm: "repe cmpsl", Code: "f3a7", Overwrites: "ecx esi edi", MayOverwrite: scratch32},
		{Asm: "repe cmpsw", Code: "66f3a7", Overwrites: "ecx esi edi", MayOverwrite: scratch32},
		{Asm: "repne scasl", Code: "f2af", Overwrites: "ecx edi", MayOverwrite: scratch32 + " esi"},
		{Asm: "lodsl", Code: "ad", Overwrites: "eax esi", MayOverwrite: scratch32 + " edi"},
	})
}

// An i386 program reads its pc by calling the next instruction, which then pops it.
func TestCallOfTheNextInstructionIsAPushOnI386(t *testing.T) {
	inst, ok := x86.I386.Decode(archtest.Bytes(t, "e800000000"), archtest.PC) // call .+5
	if !ok || inst.Flow != arch.Next {
		t.Errorf("got %+v, %v", inst, ok)
	}
	archtest.Effects(t, x86.I386, inst.Effects, "esp = esp-4, [esp-4] = ?")
}

func TestDecodeX32(t *testing.T) {
	archtest.Decode(t, x86.X32, []archtest.DecodeCase{
		{Asm: "push %rbp", Code: "55", Does: "rsp = rsp-8, [rsp-8] = rbp"},
		{Asm: "mov %esp,%ebp", Code: "89e5", Does: "rbp = rsp"},
		{Asm: "sub $24,%esp", Code: "83ec18", Does: "rsp = rsp-24"},
	})
}

func TestDescribe(t *testing.T) {
	archtest.Describe(t, x86.AMD64, []archtest.DescribeCase{
		{Asm: "mov (%rax),%rbx", Code: "488b18", Uses: "read [rax]"},
		{Asm: "movl $0x1,0x10(%rdi)", Code: "c7471001000000", Uses: "write [rdi+16]"},
		{Asm: "mov -0x200(%rbp,%rcx,8),%rax", Code: "488b84cd00feffff", Uses: "read [rbp+rcx*8-512]"},
		{Asm: "mov 0x200(%rip),%eax", Code: "8b0500020000", Uses: "read [0x10206]"},
		{Asm: "mov %eax,0x2000", Code: "89042500200000", Uses: "write [0x2000]"},
		{Asm: "add %eax,(%rdx)", Code: "0102", Uses: "write [rdx]"},
		{Asm: "cmp %eax,(%rdx)", Code: "3902", Uses: "read [rdx]"},
		{Asm: "lock cmpxchg %ecx,(%rdx)", Code: "f00fb10a", Uses: "write [rdx]"},
		{Asm: "idivl 0x4(%rsi)", Code: "f77e04", Uses: "read [rsi+4]"},
		{Asm: "movaps %xmm0,(%rsp)", Code: "0f290424", Uses: "write [rsp]"},
		{Asm: "fldl (%rax)", Code: "dd00", Uses: "read [rax]"},
		{Asm: "fstpl (%rax)", Code: "dd18", Uses: "write [rax]"},
		{Asm: "rep movsb %ds:(%rsi),%es:(%rdi)", Code: "f3a4", Uses: "read [rsi], write [rdi]"},
		{Asm: "push %rbp", Code: "55", Uses: "write [rsp-8]"},
		{Asm: "pop %rbp", Code: "5d", Uses: "read [rsp]"},
		{Asm: "call *0x10(%rax)", Code: "ff5010", Uses: "read [rax+16], write [rsp-8]"},
		{Asm: "call 0x10100", Code: "e8fb000000", Uses: "write [rsp-8]"},
		{Asm: "leave", Code: "c9", Uses: "read [rbp]"},
		{Asm: "ret", Code: "c3", Uses: "read [rsp]"},
		{Asm: "lea 0x8(%rax),%rbx", Code: "488d5808"},
		{Asm: "mov %fs:0x28,%rax", Code: "64488b042528000000"}, // no general register has the segment's base
		{Asm: "ud2", Code: "0f0b"},
		{Asm: "push %es, which 64-bit mode lacks", Code: "06", Refused: true},
	})
	archtest.Describe(t, x86.I386, []archtest.DescribeCase{
		{Asm: "mov 0x8(%ebp),%eax", Code: "8b4508", Uses: "read [ebp+8]"},
		{Asm: "push (%ebx,%esi,4)", Code: "ff34b3", Uses: "read [ebx+esi*4], write [esp-4]"},
	})
}
