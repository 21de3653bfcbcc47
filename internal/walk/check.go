package walk

import (
	"errors"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

const (
	// pageZeroEnd is below any code; small integers are the commonest false return addresses.
	pageZeroEnd = 4096
	// maxStackSwitches ends a loop that hops between stacks.
	maxStackSwitches = 256
)

// accept judges the registers and saved return address that method has put in
// caller, and completes the frame. Every step passes through here.
func (w *Walker) accept(callee, caller *state, method report.Method) error {
	caller.method = method
	caller.trust = w.trustOfStep(callee, method)
	caller.mayFollowGap = false

	if method == report.BySignal {
		// The pc is not checked, since a wild one may be what raised the signal.
		caller.PC &= w.cpu.AddressMask
		caller.site = w.stoppedAt(caller.PC, caller.Mode)
	} else if err := w.checkReturnAddress(caller); err != nil {
		if w.isLastFunction(callee, caller) || w.marksEndByRegister(callee, caller) {
			return errOutermost
		}
		return err
	}

	err := w.checkStackPointer(callee, caller)
	// A floor serves for the checks, but is not the register's value.
	if caller.SPIsFloor {
		caller.Regs.Forget(arch.SetOf(w.cpu.SP))
	}
	return err
}

// trustOfStep returns the most trust that a caller found by method can have. It is never more than its callee's.
func (w *Walker) trustOfStep(callee *state, method report.Method) report.Trust {
	// A scan can take a stale return address for a live one.
	if method == report.ByScan {
		return report.Guessed
	}
	// Another build's tables may describe another frame. A chain that the ABI guarantees needs none.
	isGuaranteed := method == report.ByChain && w.cpu.Chained != arch.NoFrames && !callee.site.stopped
	mayBeOtherBuild := callee.site.forced || callee.site.codeDiffers
	if mayBeOtherBuild && !isGuaranteed {
		return report.Guessed
	}
	// Code analysis rests on hypotheses.
	if method == report.ByPrologue {
		return callee.trust.Weakest(report.Derived)
	}
	// A chain that the ABI does not guarantee can skip a function.
	if method == report.ByChain && w.cpu.Chained == arch.NoFrames {
		return callee.trust.Weakest(report.Derived)
	}
	return callee.trust
}

// isLastFunction reports whether callee is the CPU's LastFunction. The null return
// address that the entry point gives it must be told from one that was overwritten.
func (w *Walker) isLastFunction(callee, caller *state) bool {
	if w.cpu.LastFunction == "" {
		return false
	}
	if caller.PC != 0 {
		return false
	}
	// The entry point's own frame ends the chain.
	err := w.cpu.Chain(w.cpu, &caller.Regs, w.words, &arch.Context{})
	if !errors.Is(err, arch.ErrChainEnd) {
		return false
	}
	// Without a symbol, the two nulls have to do.
	name := w.functionAt(callee.site.lookup)
	return name == "" || strings.HasPrefix(name, w.cpu.LastFunction)
}

// marksEndByRegister spots CFI that ends a stack by putting the return address in a
// frame pointer that is null. glibc on RISC-V does that under a fiber.
func (w *Walker) marksEndByRegister(callee, caller *state) bool {
	row := callee.site.row
	if row == nil || caller.method != report.ByCFI || caller.PC != 0 {
		return false
	}
	return row.Return.Kind == cfi.RegOffset && row.Return.Source == w.cpu.FP
}

// checkReturnAddress turns the saved return address in caller.PC into the caller's pc and site, and judges them.
func (w *Walker) checkReturnAddress(caller *state) error {
	saved := caller.PC & w.returnMask
	caller.PC = w.cpu.CodeAddress(saved) + w.cpu.ReturnOffset
	if !w.canBeReturnAddress(saved) {
		// A variant may have shorter instructions.
		if err := w.unsupportedAt(saved); err != nil {
			return err
		}
		return report.BadFrame.Because("%#x cannot be a return address", saved)
	}
	caller.site = w.returnTo(saved + w.cpu.ReturnOffset)
	caller.Mode = caller.site.mode
	// The link register holds this frame's own pc, not its return address.
	caller.Regs.Forget(arch.SetOf(w.cpu.Link))
	return w.checkReturnSite(caller)
}

// canBeReturnAddress judges a saved return address by its value alone.
func (w *Walker) canBeReturnAddress(saved uint64) bool {
	// No system maps code in page zero.
	if saved < pageZeroEnd {
		return false
	}
	// The pc that it stands for must lie within the address space.
	pc := saved + w.cpu.ReturnOffset
	if pc < saved || pc > w.cpu.AddressMask {
		return false
	}
	return w.cpu.CanBeInstruction(saved)
}

// checkReturnSite judges a return address by the code that it leads to.
func (w *Walker) checkReturnSite(caller *state) error {
	s := caller.site
	// The system puts these two on a stack without a call.
	if s.trampoline != nil || s.isBottom {
		return nil
	}
	// Another build's code proves nothing either way.
	if s.forced {
		return nil
	}
	// A runtime may plant an outermost frame that never made a call, as Go does with goexit.
	byCFI := caller.method == report.ByCFI
	if byCFI && marksOutermost(s.row) {
		return nil
	}
	if s.followsNoCall() && w.chainBearsOut(caller) {
		s.codeDiffers = w.cpu.Chained != arch.NoFrames
		caller.markDerived()
		return nil
	}
	if s.notCode {
		return report.BadFrame.Because("the return address %#x is not in code", caller.PC)
	}

	switch s.origin {
	case afterNoCall:
		// Only CFI is believed without a call to confirm it.
		if !byCFI {
			return report.BadFrame.Because("the return address %#x does not follow a call", caller.PC)
		}
		// The kernel or a runtime may have put it there, but so may an overflow.
		if !s.isTrampoline() {
			caller.markDerived()
			s.codeDiffers = leadsToCaller(s.row)
		}
	case codeUnavailable:
		// The call can be neither confirmed nor ruled out.
		if !byCFI {
			caller.markDerived()
		}
	}
	return nil
}

// checkStackPointer places the caller on its stack, and judges where it lies.
func (w *Walker) checkStackPointer(callee, caller *state) error {
	pointer, err := caller.Regs.Need(w.cpu.SP)
	if err != nil {
		return err
	}
	sp := w.cpu.StackAddress(pointer)

	// A signal can arrive with any stack pointer, and its handler may run on a stack of its own.
	if caller.method == report.BySignal {
		w.placeCaller(callee, caller, sp)
		if w.liesAbove(callee, caller) {
			return nil
		}
		return countStackSwitch(caller)
	}

	if sp%w.cpu.StackAlign != 0 {
		return report.BadFrame.Because("the next frame's stack pointer %#x is misaligned", pointer)
	}
	w.placeCaller(callee, caller, sp)
	if caller.isOffStack() && !w.callerMayBeOffStack(callee) {
		return report.BadFrame.Because("the next frame's stack pointer %#x is outside any stack", pointer)
	}
	if w.liesAbove(callee, caller) {
		return nil
	}
	return checkStackSwitch(callee, caller)
}

// placeCaller notes that the caller's stack pointer stands for sp, and which stack that lies in.
func (w *Walker) placeCaller(callee, caller *state, sp uint64) {
	caller.sp = sp
	caller.madeProgress = sp > callee.sp || callee.site.stopped
	caller.switches = callee.switches
	caller.stack = callee.stack
	if sp < callee.stack.Start || sp > callee.stack.End {
		caller.stack = w.stackAround(sp)
	}
}

// callerMayBeOffStack reports whether a stack overflow can have taken this frame's caller past the stack's limit.
func (w *Walker) callerMayBeOffStack(callee *state) bool {
	// The callee would be further past it still.
	if !callee.isOffStack() {
		return false
	}
	// The function that faulted may have a caller that had not yet touched its own frame.
	if callee.site.stopped {
		return true
	}
	// Any number of frames can lie there if their registers were never spilled.
	return len(w.words.Patches) > 0
}

// liesAbove reports whether the caller is further up its callee's stack, as it is in an ordinary step.
func (w *Walker) liesAbove(callee, caller *state) bool {
	// A callee that has overflowed has no stack to compare with.
	if !callee.isOffStack() && caller.stack != callee.stack {
		return false
	}
	// An outlined epilogue takes down its caller's frame.
	if callee.site.stopped && caller.site.call.OtherLink != 0 {
		return true
	}
	if caller.sp == callee.sp {
		return w.mayBeFrameless(callee, caller)
	}
	return caller.sp > callee.sp
}

// mayBeFrameless reports whether the callee can have the same stack pointer as its caller.
func (w *Walker) mayBeFrameless(callee, caller *state) bool {
	// A function that was stopped may be a leaf, or not have built its frame yet.
	if callee.site.stopped {
		return true
	}
	// This one has made a call, and on some CPUs that always takes stack.
	if !w.cpu.CanCallWithoutFrame() {
		return false
	}
	// Two steps in a row that make no progress could be the start of a loop.
	if !callee.madeProgress {
		return false
	}
	// So could the same frame over again.
	return caller.PC != callee.PC
}

// checkStackSwitch judges a caller that is not above its callee, which only a change of stacks can explain.
func checkStackSwitch(callee, caller *state) error {
	// A callee that has overflowed counts as being on its caller's stack.
	onSameStack := callee.isOffStack() || caller.stack.End == callee.stack.End
	if onSameStack {
		return report.BadFrame.Because("the next frame, at %#x, does not lie above the last one", caller.sp)
	}
	// A coroutine runs on a stack of its own, but only CFI is believed when it says so.
	if caller.method != report.ByCFI {
		return report.BadFrame.Because("the next frame, at %#x, is not on this stack", caller.sp)
	}
	if err := countStackSwitch(caller); err != nil {
		return err
	}
	caller.markDerived()
	return nil
}

// countStackSwitch notes that the walk has moved to another stack, unless it has done that too often.
func countStackSwitch(caller *state) error {
	if caller.switches == maxStackSwitches {
		return report.Limit.Because("the walk changed stacks more than %d times", maxStackSwitches)
	}
	caller.switches++
	return nil
}
