package s390

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// trampolines are one svc each, in the vDSO or on the stack. The kernel's frame starts with a save area.
func trampolines(word, saveArea int64, addressMask uint64) []arch.Trampoline {
	const sigreturn, rtSigreturn = "\x0a\x77", "\x0a\xad"
	// After the old signal mask comes a pointer to the registers. With a siginfo, they end the ucontext's head.
	pointerAt, registersAt := saveArea+8, saveArea+map[int64]int64{4: 160, 8: 176}[word]
	return []arch.Trampoline{
		{Code: []string{sigreturn}, Interrupted: func(regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
			saved, err := regs.Need(r15)
			if err == nil {
				saved, err = stack.At(saved, pointerAt)
			}
			if err != nil {
				return err
			}
			return readSigregs(stack, saved&addressMask, interrupted)
		}},
		{Code: []string{rtSigreturn}, Interrupted: func(regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
			frame, err := regs.Need(r15)
			if err != nil {
				return err
			}
			return readSigregs(stack, frame+uint64(registersAt), interrupted)
		}},
	}
}

// readSigregs reads the PSW, r0 to r15, and past the access registers and a control word, f0 to f15.
func readSigregs(stack *memory.Words, addr uint64, interrupted *arch.Context) (err error) {
	const accessAndControl, floatSize = 64 + 8, 8
	word := int64(stack.WordSize)
	interrupted.Regs.Load(stack, addr, 2*word, slices.Collect(arch.Span(0, r15).All)...)
	for i, reg := range floatRegs {
		interrupted.Regs.Load(stack, addr, 18*word+accessAndControl+int64(i+1)*floatSize-word, reg)
	}
	interrupted.PC, err = stack.At(addr, word)
	return err
}
