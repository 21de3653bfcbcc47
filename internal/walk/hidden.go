package walk

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// qemu-user leaves its vDSO out of a core, and no file has that code. Its frames are told by what it is known to do:
// it makes system calls, and never calls a function.

// trampolineByPlace returns a trampoline for a return address in the hidden vDSO, or nil. No call can have left one there.
func (w *Walker) trampolineByPlace(key siteKey) *arch.Trampoline {
	if key.stopped || !w.hiddenVDSO.Contains(key.pc) {
		return nil
	}
	return &arch.Trampoline{Interrupted: w.fromAnySignalFrame}
}

// fromAnySignalFrame serves where the code cannot say which kind of frame the kernel built. Exactly one kind must fit.
func (w *Walker) fromAnySignalFrame(cpu *arch.Arch, regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
	var fitting []arch.Context
	for _, trampoline := range w.trampolines {
		var state arch.Context
		isRead := trampoline.Interrupted(cpu, regs, stack, &state) == nil
		if isRead && w.canBeInterrupted(&state, regs) && !slices.Contains(fitting, state) {
			fitting = append(fitting, state)
		}
	}
	if len(fitting) != 1 {
		return errNotApplicable
	}
	*interrupted = fitting[0]
	return nil
}

// canBeInterrupted judges the state that a signal frame seems to hold, given the trampoline's registers.
func (w *Walker) canBeInterrupted(state *arch.Context, trampoline *arch.Regs) bool {
	// maxSignalFrame is well above the largest, which holds aarch64's vector registers.
	const maxSignalFrame = 128 << 10
	sp := w.cpu.StackAddress(state.Regs.Value[w.cpu.SP])
	frame := w.cpu.StackAddress(trampoline.Value[w.cpu.SP])
	if sp%w.cpu.StackAlign != 0 {
		return false
	}
	// The frame is built right below the interrupted one, whose pc may be wild.
	if sp > frame && sp-frame < maxSignalFrame {
		return true
	}
	// Or it is on a stack of its own, as after an overflow.
	return sp >= pageZeroEnd && !w.program.NotCode(state.PC&w.cpu.AddressMask)
}

// byHiddenVDSO finds who called a function there. On i386 every system call goes through one, which pushes nothing.
func (w *Walker) byHiddenVDSO(callee, caller *state) error {
	s := callee.site
	// A link register would not show whether the function has moved the stack pointer.
	pushesReturn := w.cpu.Link == arch.NoReg
	if !s.stopped || !pushesReturn || !w.hiddenVDSO.Contains(s.pc) {
		return errNotApplicable
	}
	return w.tryRow(w.rowAtEntry, report.ByPrologue, callee, caller)
}
