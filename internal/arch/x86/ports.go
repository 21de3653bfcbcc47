package x86

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const none = arch.NoReg

// record lists the pc among the registers, because the CFI of PLT stubs computes with it.
func record(pc arch.Reg, regs ...[]arch.Reg) arch.Record {
	all := slices.Concat(regs...)
	return arch.Record{Regs: all, PC: slices.Index(all, pc)}
}

// halved is a record of 64-bit registers as x32's words see it.
func halved(wide arch.Record) arch.Record {
	narrow := arch.Record{PC: 2 * wide.PC}
	for _, reg := range wide.Regs {
		narrow.Regs = append(narrow.Regs, reg, none)
	}
	return narrow
}

type regs = []arch.Reg

var (
	linuxThread  = record(rip, regs{15, 14, 13, 12, rbp, rbx, 11, 10, 9, 8, rax, rcx, rdx, rsi, rdi, none, rip, none, none, rsp})
	linuxContext = record(rip, arch.Sequence(8, 15), regs{rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip})
	// Solaris and FreeBSD differ only in the words that are of no use.
	descending = record(rip, regs{15, 14, 13, 12, 11, 10, 9, 8, rdi, rsi, rbp, rbx, rdx, rcx, rax, none, none, rip, none, none, rsp})
	ascending  = regs{rdi, rsi, rdx, rcx, 8, 9, 10, 11, 12, 13, 14, 15, rbp, rbx, rax}
	trapFrame  = record(rip, ascending, arch.Unused(6), regs{rip, none, none, rsp})

	// gregset is i386's, after four segment registers, in a System V or Linux signal context.
	gregset = record(eip, arch.Unused(4), regs{edi, esi, ebp, none, ebx, edx, ecx, eax, none, none, eip, none, none, esp})
)

const syscall, int80 = "\x0f\x05", "\xcd\x80"

// breakpoint is int3, or the operand of the longer `int $3`.
var breakpoint = []arch.Trap{{Signal: arch.SIGTRAP, Code: arch.FromKernel, Length: 1, FirstBytes: []byte{int3, 3}}}

// protectionFault is what a misaligned vector raises.
var protectionFault = arch.Raised{Signal: arch.SIGSEGV, Code: arch.FromKernel}

func stopsPast(instruction []byte, signal arch.Signal) bool {
	return signal == arch.SIGTRAP && instruction[0] == int3
}

var ports64 = map[arch.OS]arch.Port{
	arch.Linux: {
		Thread:      linuxThread,
		Calls:       linuxCalls64,
		Trampolines: []arch.Trampoline{{Code: []string{"\x48\xc7\xc0\x0f\x00\x00\x00", syscall}, Interrupted: linuxContext.At(rsp, 40)}}, // mov $15, %rax
		LinuxQuirks: arch.LinuxQuirks{
			Traps: breakpoint, Misalignment: protectionFault, Roots: []string{"/usr/x86_64-linux-gnu", "/etc/qemu-binfmt/x86_64"},
			FloatBank: arch.FloatBank{First: 17, Count: 16, Offset: 160, Size: 16},
			Status:    []arch.Status{{Name: "eflags", Word: 18}, {Name: "fs_base", Word: 21}},
		},
		QEMU: arch.Emulation{StatusSize: 336, IsSystemCall: arch.OneOf(syscall, int80), StopsPast: stopsPast},
	},
	// The ucontext follows the kernel's three words.
	arch.Solaris: solaris(descending, descending.At(rsp, 3*8+64)),
	arch.NetBSD: {
		Thread:      trapFrame,
		Trampolines: []arch.Trampoline{{Function: "__sigtramp_siginfo_2", Interrupted: trapFrame.At(15, 56)}},
	},
	arch.OpenBSD: {
		Thread: record(rip, ascending, regs{rsp, rip}),
		// mov %rsp, %rdi; push %rdi; mov $103, %rax
		Trampolines: []arch.Trampoline{{Code: []string{"\x48\x89\xe7\x57\x48\xc7\xc0\x67\x00\x00\x00" + syscall}, Interrupted: trapFrame.At(rsp, 0)}},
	},
	arch.FreeBSD: {
		Thread: descending,
		Trampolines: []arch.Trampoline{{
			// lea 16(%rsp), %rdi; push $0; mov $417, %rax
			Code:        []string{"\x48\x8d\x7c\x24\x10\x6a\x00\x48\xc7\xc0\xa1\x01\x00\x00" + syscall},
			Interrupted: record(rip, regs{rdi, rsi, rdx, rcx, 8, 9, rax, rbx, rbp, 10, 11, 12, 13, 14, 15}, arch.Unused(4), regs{rip, none, none, rsp}).At(rsp, 16+24),
		}},
	},
}

var portsX32 = map[arch.OS]arch.Port{
	arch.Linux: {Thread: halved(linuxThread), LinuxQuirks: arch.LinuxQuirks{Traps: breakpoint, Misalignment: protectionFault, Roots: []string{"/usr/x86_64-linux-gnux32"}}},
}

var ports32 = map[arch.OS]arch.Port{
	arch.Linux: {
		Thread: record(eip, regs{ebx, ecx, edx, esi, edi, ebp, eax}, arch.Unused(5), regs{eip, none, none, esp}),
		Calls:  linuxCalls32,
		Trampolines: []arch.Trampoline{
			{Code: []string{"\x58\xb8\x77\x00\x00\x00" + int80}, Interrupted: gregset.At(esp, 4)}, // pop %eax; mov $119, %eax
			{Code: []string{"\xb8\xad\x00\x00\x00", int80}, Interrupted: gregset.At(esp, 8, 20)},  // mov $173, %eax
		},
		LinuxQuirks: arch.LinuxQuirks{Traps: breakpoint, Misalignment: protectionFault, Status: []arch.Status{{Name: "eflags", Word: 14}}, Roots: []string{"/usr/i686-linux-gnu", "/etc/qemu-binfmt/i386"}},
		QEMU:        arch.Emulation{StatusSize: 144, IsSystemCall: arch.OneOf(int80), StopsPast: stopsPast},
	},
	// The kernel's fourth word points to the ucontext.
	arch.Solaris: solaris(gregset, gregset.At(esp, 3*4, 36)),
	arch.FreeBSD: {
		Thread: record(eip, arch.Unused(3), gregset.Regs[4:]),
		// lea 32(%esp), %eax; push %eax. The kernel's own and amd64's go on differently.
		Trampolines: []arch.Trampoline{
			{Code: []string{"\x8d\x44\x24\x20\x50\xb8\xa1\x01\x00\x00"}, Interrupted: gregset.At(esp, 32+20)},
			{Code: []string{"\x8d\x44\x24\x20\x50\xf7\x40\x54\x00\x00\x02\x00"}, Interrupted: gregset.At(esp, 32+20)},
		},
	},
}

// solaris has the C library call the handler. The kernel enters the library
// with a return address of -1, and fromEntry finds the registers from that word.
func solaris(thread arch.Record, fromEntry arch.Step) arch.Port {
	interrupted := func(cpu *arch.Arch, regs *arch.Regs, stack *memory.Words, state *arch.Context) error {
		const maxLibraryFrames = 4
		frame := arch.Context{Regs: *regs}
		for range maxLibraryFrames {
			callee := frame.Regs
			if err := cpu.Chain(cpu, &callee, stack, &frame); err != nil {
				return err
			}
			if frame.PC == cpu.WordMask() {
				frame.Regs.Value[cpu.SP] -= uint64(cpu.WordSize)
				return fromEntry(cpu, &frame.Regs, stack, state)
			}
		}
		return arch.ErrNoChain
	}
	return arch.Port{Thread: thread, Trampolines: []arch.Trampoline{
		{Function: "__sighndlr", Interrupted: interrupted},
		{Function: "sigacthandler", Interrupted: interrupted},
	}}
}
