package m68k

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	trap0 = "\x4e\x40"
	// contextAt is where a handler's third argument still lies, from the trampoline's stack pointer.
	contextAt = 8
)

// gregset is d0 to a7 and the pc, as a ucontext has them.
var gregset = arch.Record{Regs: arch.Sequence(d0, sp), PC: 16}

var ports = map[arch.OS]arch.Port{
	arch.Linux: {
		Thread: arch.Record{Regs: slices.Concat(arch.Sequence(d1, a6), []arch.Reg{d0, sp}), PC: 18},
		Calls:  linuxCalls,
		// They lie in the kernel's frame, on the stack.
		Trampolines: []arch.Trampoline{
			{Code: []string{"\x70\x77", trap0}, Interrupted: fromSigcontext},                                // moveq #119, d0
			{Code: []string{"\x70\x52", "\x46\x00", trap0}, Interrupted: gregset.At(sp, contextAt, 24)},     // moveq #82, d0; not.b d0
			{Code: []string{"\x20\x3c\x00\x00\x00\xad", trap0}, Interrupted: gregset.At(sp, contextAt, 24)}, // move.l #173, d0
		},
		LinuxQuirks: arch.LinuxQuirks{
			PackedStatus: true,
			FloatBank:    arch.FloatBank{First: 16, Count: 8, Size: 12, Widens: true},
			SharedSP:     true,
			Traps: []arch.Trap{
				{Signal: arch.SIGILL, Code: arch.IllegalTrap, Length: 2}, // trap #1 to #14; __builtin_trap is #7
				{Signal: arch.SIGTRAP, Code: arch.Breakpoint, Length: 2}, // trap #15
			},
			Roots: []string{"/usr/m68k-linux-gnu", "/etc/qemu-binfmt/m68k"},
		},
		QEMU: arch.Emulation{StatusSize: 154, IsSystemCall: arch.OneOf(trap0), StopsPast: stopsPast},
	},
	arch.NetBSD: {
		Thread:      arch.Record{Regs: arch.Sequence(d0, sp), PC: 17},
		Trampolines: []arch.Trampoline{{Function: "__sigtramp_siginfo_2", Interrupted: gregset.At(sp, contextAt, 36)}},
	},
}

// stopsPast holds for the traps, the divides and the bounds checks. An illegal instruction leaves the pc at itself.
func stopsPast(instruction []byte, signal arch.Signal) bool {
	const firstTrap, lastTrap, overflowTrap = 0x4e40, 0x4e4f, 0x4e76
	opcode := layout.Order.Uint16(instruction)
	switch signal {
	case arch.SIGILL:
		return opcode > firstTrap && opcode < lastTrap
	case arch.SIGTRAP:
		return opcode == lastTrap
	case arch.SIGFPE:
		isDivide := opcode&0xf0c0 == 0x80c0 || opcode&0xffc0 == 0x4c40
		isBoundsCheck := opcode&0xf140 == 0x4100
		isConditionalTrap := opcode&0xf0f8 == 0x50f8 && opcode&7 >= 2
		return isDivide || isBoundsCheck || isConditionalTrap || opcode == overflowTrap
	}
	return false
}

// fromSigcontext reads the few registers that the handler does not preserve by itself.
func fromSigcontext(_ *arch.Arch, regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
	const registersAt, pcAt = 4, 26
	context, err := regs.Need(sp)
	if err == nil {
		context, err = stack.At(context, contextAt)
	}
	if err != nil {
		return err
	}
	interrupted.Regs = *regs
	interrupted.Regs.Load(stack, context, registersAt, sp, d0, d1, a0, a0+1)
	interrupted.PC, err = stack.At(context, pcAt)
	return err
}
