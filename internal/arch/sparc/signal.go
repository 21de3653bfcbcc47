package sparc

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// trampolines are the C library's stubs. At their stack pointer lie a bare frame, a siginfo if the call is rt_sigreturn, and the registers.
func trampolines(a *arch.Arch) []arch.Trampoline {
	const (
		rtSigreturn, sigreturn = "\x82\x10\x20\x65", "\x82\x10\x20\xd8" // mov NUMBER, %g1
		trapV9, trapV8         = "\x91\xd0\x20\x6d", "\x91\xd0\x20\x10"
		frameV9, frameV8       = 192, 96
		siginfo                = 128
	)
	if a.WordSize == 8 {
		// g0 to o7, tstate, pc
		return []arch.Trampoline{{Code: []string{rtSigreturn, trapV9}, Interrupted: savedAt(a, frameV9+siginfo, frameV9+siginfo+17*8)}}
	}
	// psr, pc, npc, y, g0 to o7
	return []arch.Trampoline{
		{Code: []string{rtSigreturn, trapV8}, Interrupted: savedAt(a, frameV8+siginfo+16, frameV8+siginfo+4)},
		{Code: []string{sigreturn, trapV8}, Interrupted: savedAt(a, frameV8+16, frameV8+4)},
	}
}

func savedAt(a *arch.Arch, registersAt, pcAt int64) func(*arch.Regs, *memory.Words, *arch.Context) error {
	return func(regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
		frame, err := regs.Need(sp)
		if err != nil {
			return err
		}
		frame = a.StackAddress(frame)
		if interrupted.PC, err = stack.At(frame, pcAt); err != nil {
			return err
		}
		interrupted.Regs.Load(stack, frame, registersAt, slices.Collect(arch.Span(g0, o7).All)...)
		window, err := interrupted.Regs.Need(sp)
		interrupted.Regs.Load(stack, a.StackAddress(window), 0, slices.Collect(arch.Span(l0, i7).All)...)
		return err
	}
}
