package sparc

import (
	"bytes"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

var (
	// withWindow is g, o, l and i, then psr or tstate, pc and npc.
	withWindow = arch.Record{Regs: arch.Sequence(g0, i7), PC: 33}
	// afterStatus is psr or tstate, pc, npc and y, then g and o.
	afterStatus = arch.Record{Regs: slices.Concat(arch.Unused(4), arch.Sequence(g0, o7)), PC: 1}
	// gregset is the same without g0, as a System V ucontext has it.
	gregset = arch.Record{Regs: slices.Concat(arch.Unused(4), arch.Sequence(g0+1, o7)), PC: 1}
)

// At the stack pointer of Linux's stubs lie a bare frame, a siginfo if the call is rt_sigreturn, and the registers.
const (
	rtSigreturn, sigreturn = "\x82\x10\x20\x65", "\x82\x10\x20\xd8" // mov NUMBER, %g1
	trapV9, trapV8         = "\x91\xd0\x20\x6d", "\x91\xd0\x20\x10"
	siginfoSize            = 128
)

// Where a ucontext has its gregset, on Solaris and NetBSD alike.
const gregsetAt32, gregsetAt64 = 40, 64

var ports32 = map[arch.OS]arch.Port{
	arch.Linux: linux(4, arch.Emulation{StatusSize: 228, Reorder: statusLast, IsSystemCall: arch.OneOf(trapV8)},
		arch.Trampoline{Code: []string{rtSigreturn, trapV8}, Interrupted: inSameWindow(afterStatus.At(sp, 96+siginfoSize))},
		arch.Trampoline{Code: []string{sigreturn, trapV8}, Interrupted: inSameWindow(afterStatus.At(sp, 96))},
	),
	arch.Solaris: solaris(gregsetAt32, 19),
	arch.NetBSD:  netBSD(96 + siginfoSize + gregsetAt32),
}

var ports64 = map[arch.OS]arch.Port{
	arch.Linux: linux(8, arch.Emulation{StatusSize: 408, IsSystemCall: arch.OneOf(trapV9)},
		arch.Trampoline{Code: []string{rtSigreturn, trapV9}, Interrupted: inSameWindow(arch.Record{Regs: arch.Sequence(g0, o7), PC: 17}.At(sp, 192+siginfoSize))},
	),
	arch.Solaris: solaris(gregsetAt64, 21),
	arch.NetBSD:  netBSD(176 + siginfoSize + gregsetAt64),
	arch.OpenBSD: {Thread: arch.Record{Regs: slices.Concat(arch.Unused(4), arch.Sequence(g0, i7)), PC: 1}},
}

func linux(word int, qemu arch.Emulation, trampolines ...arch.Trampoline) arch.Port {
	return arch.Port{Thread: withWindow, Trampolines: trampolines, Calls: linuxCalls(word), QEMU: qemu, LinuxQuirks: arch.LinuxQuirks{
		Signals:   &arch.BSDSignals,
		FloatBank: arch.FloatBank{First: 32, Count: 32, Size: 4},
		Status:    []arch.Status{{Name: "npc", Word: 34}, {Name: "y", Word: 35}},
		// The kernel takes l and i from the stack. When sp is past the stack's limit
		// it gives up there, and leaves zeros. A real jump to zero has npc 4.
		LacksPC: func(registers []byte) bool {
			return bytes.HasPrefix(registers[withWindow.PC*word:], make([]byte, 2*word))
		},
		Roots: []string{"/usr/sparc64-linux-gnu", "/etc/qemu-binfmt/sparc64", "/etc/qemu-binfmt/sparc32plus", "/etc/qemu-binfmt/sparc"},
	}}
}

// statusLast moves psr, pc, npc and y behind the other registers. qemu-user has them first in a 32-bit core.
func statusLast(registers []byte) []byte {
	const statusEnd, windowEnd = 4 * 4, 36 * 4
	if len(registers) < windowEnd {
		return registers
	}
	return slices.Concat(registers[statusEnd:windowEnd], registers[:statusEnd], registers[windowEnd:])
}

// inSameWindow takes the interrupted frame's locals and ins from the trampoline's, since Linux enters a handler in the same
// window. The copy at the interrupted stack pointer is not always there: qemu-user leaves it stale.
func inSameWindow(saved arch.Step) arch.Step {
	return func(cpu *arch.Arch, regs *arch.Regs, stack *memory.Words, state *arch.Context) error {
		err := saved(cpu, regs, stack, state)
		for reg := range (regs.Known & arch.Span(cpu.Window.Local, i7)).All {
			state.Regs.Set(reg, regs.Value[reg])
		}
		return err
	}
}

func netBSD(registersAt int64) arch.Port {
	return arch.Port{Thread: afterStatus, Trampolines: []arch.Trampoline{{Function: "__sigtramp_siginfo_2", Interrupted: gregset.At(sp, registersAt)}}}
}

// solaris has the C library call the handler, from functions whose third argument is the ucontext.
func solaris(registersAt, registers int64) arch.Port {
	saved := gregset.At(i0+2, registersAt)
	interrupted := func(cpu *arch.Arch, regs *arch.Regs, stack *memory.Words, state *arch.Context) error {
		if windows, _ := stack.At(regs.Value[i0+2], registersAt+registers*int64(cpu.WordSize)); windows != 0 {
			stack.Patches = slices.Concat(cpu.UnspilledWindows(stack, windows), stack.Patches)
		}
		return saved(cpu, regs, stack, state)
	}
	return arch.Port{Thread: withWindow, Trampolines: []arch.Trampoline{
		{Function: "__sighndlr", Interrupted: interrupted},
		{Function: "sigacthandler", Interrupted: interrupted},
		{Function: "ucbsigvechandler", Interrupted: interrupted},
	}}
}
