package walk

import (
	"corestack/internal/arch"
	"corestack/internal/report"
)

// SavedContext is where a stack goes on, as the runtime that left it has saved that.
type SavedContext struct {
	arch.Context
	// IsPlaceholder says that the function at the pc never runs. It only stands for the frame that left the stack.
	IsPlaceholder bool
	// IsReturn says that the pc is a return address, and not the next instruction of a function that was stopped.
	IsReturn bool
	// FollowsGap says that the frames between are lost.
	FollowsGap bool
}

// ContextFinder is given the registers of a frame at addr that has switched stacks. Its error ends the walk.
type ContextFinder func(addr uint64, regs *arch.Regs) (SavedContext, error)

// bySavedContext steps out of a function that a runtime switches stacks with.
func (w *Walker) bySavedContext(callee, caller *state) error {
	// Called on the stack that it would switch to, it stays there, and has a caller like any function.
	if w.stepByRow(callee.site.row, report.ByCFI, callee, caller) == nil && w.calls(caller.site, callee.site) {
		return nil
	}
	saved, err := w.FindSavedContext(callee.site.lookup, &callee.Regs)
	if err != nil {
		return err
	}
	resumed := state{Context: saved.Context}
	if err := w.acceptSavedContext(callee, &resumed); err != nil {
		return err
	}
	if saved.IsReturn {
		resumed.site = w.returnTo(resumed.PC)
	}
	*caller = resumed
	if saved.IsPlaceholder && resumed.site.row != nil {
		err = w.stepByRow(resumed.site.row, report.ByCFI, &resumed, caller)
	}
	caller.mayFollowGap = saved.FollowsGap
	return err
}

// acceptSavedContext is accept for a frame that a runtime has supplied. Such a frame follows no call, and is on another stack.
func (w *Walker) acceptSavedContext(callee, caller *state) error {
	caller.method = report.ByChain
	caller.trust = callee.trust.Weakest(report.Derived)

	isPossiblePC := caller.PC >= pageZeroEnd && caller.PC <= w.cpu.AddressMask && caller.PC%w.cpu.CodeAlign == 0
	if !isPossiblePC {
		return report.BadFrame.Because("the runtime's saved pc %#x cannot be an instruction's", caller.PC)
	}
	caller.site = w.stoppedAt(caller.PC, caller.Mode)
	if caller.site.notCode {
		return report.BadFrame.Because("the runtime's saved pc %#x is not in code", caller.PC)
	}

	pointer, err := caller.Regs.Need(w.cpu.SP)
	if err != nil {
		return err
	}
	caller.sp = w.cpu.StackAddress(pointer)
	if caller.sp%w.cpu.StackAlign != 0 {
		return report.BadFrame.Because("the runtime's saved stack pointer %#x is misaligned", pointer)
	}
	caller.stack = w.stackAround(caller.sp)
	if caller.isOffStack() {
		return report.BadFrame.Because("the runtime's saved stack pointer %#x is outside any stack", pointer)
	}
	caller.switches = callee.switches
	return countStackSwitch(caller)
}
