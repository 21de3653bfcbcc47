package m68k

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const trap0 = "\x4e\x40"

// trampolines lie in the kernel's frame, on the stack.
var trampolines = []arch.Trampoline{
	{Code: []string{"\x70\x77", trap0}, Interrupted: fromSigcontext},               // moveq #119, d0
	{Code: []string{"\x70\x52", "\x46\x00", trap0}, Interrupted: fromUcontext},     // moveq #82, d0; not.b d0
	{Code: []string{"\x20\x3c\x00\x00\x00\xad", trap0}, Interrupted: fromUcontext}, // move.l #173, d0
}

// contextOf returns a handler's third argument, which is still on the stack.
func contextOf(regs *arch.Regs, stack *memory.Words) (uint64, error) {
	arguments, err := regs.Need(sp)
	if err != nil {
		return 0, err
	}
	return stack.At(arguments, 8)
}

// fromSigcontext reads the few registers that the handler does not preserve by itself.
func fromSigcontext(regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
	const registersAt, pcAt = 4, 26
	context, err := contextOf(regs, stack)
	if err != nil {
		return err
	}
	interrupted.Regs = *regs
	interrupted.Regs.Load(stack, context, registersAt, sp, d0, d1, a0, a0+1)
	interrupted.PC, err = stack.At(context, pcAt)
	return err
}

func fromUcontext(regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
	const registersAt, pcAt = 24, 88
	context, err := contextOf(regs, stack)
	if err != nil {
		return err
	}
	interrupted.Regs.Load(stack, context, registersAt, slices.Collect(arch.Span(d0, sp).All)...)
	interrupted.PC, err = stack.At(context, pcAt)
	return err
}
