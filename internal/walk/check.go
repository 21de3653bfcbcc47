package walk

import (
	"errors"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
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
	caller.method, caller.trust, caller.mayFollowGap = method, callee.trust, false
	if method == report.ByScan || callee.site.forced {
		caller.trust = report.Guessed
	} else if method == report.ByPrologue || method == report.ByChain && w.cpu.Chained == arch.NoFrames {
		caller.trust = caller.trust.Weakest(report.Derived)
	}
	if method == report.BySignal {
		caller.PC &= w.cpu.AddressMask
		caller.site = w.stoppedAt(caller.PC) // it may well be wild
	} else if err := w.checkReturnAddress(caller); err != nil {
		return w.unlessLast(callee, caller, err)
	}
	err := w.checkStackPointer(callee, caller)
	if caller.SPIsFloor {
		caller.Regs.Forget(arch.SetOf(w.cpu.SP))
	}
	return err
}

// unlessLast tells the null return address that the entry point leaves from one that was overwritten.
func (w *Walker) unlessLast(callee, caller *state, err error) error {
	if caller.PC != 0 || w.cpu.LastFunction == "" || !errors.Is(w.cpu.Chain(w.cpu, &caller.Regs, w.words, &arch.Context{}), arch.ErrChainEnd) {
		return err
	}
	if name := w.functionAt(callee.site.lookup); name != "" && !strings.HasPrefix(name, w.cpu.LastFunction) {
		return err
	}
	return errOutermost
}

func (w *Walker) checkReturnAddress(caller *state) error {
	saved := caller.PC & w.returnMask
	caller.PC = saved + w.cpu.ReturnOffset
	if saved < pageZeroEnd || caller.PC < saved || caller.PC > w.cpu.AddressMask || saved%w.cpu.CodeAlign != 0 {
		return report.BadFrame.Because("%#x cannot be a return address", saved)
	}
	caller.site = w.returnTo(caller.PC)
	// The link register now holds this frame's own pc, not its return address.
	caller.Regs.Forget(arch.SetOf(w.cpu.Link))

	byCFI := caller.method == report.ByCFI
	switch s := caller.site; {
	case s.trampoline != nil, s.isBottom, s.forced:
	case byCFI && s.row != nil && s.row.Return.Kind == cfi.Undefined: // as Go's goexit, which never called
	case s.notCode:
		return report.BadFrame.Because("the return address %#x is not in code", caller.PC)
	case s.origin == afterNoCall && !byCFI:
		return report.BadFrame.Because("the return address %#x does not follow a call", caller.PC)
	case s.origin == afterNoCall && !s.isTrampoline():
		// The kernel or a runtime may have put it there, but so may an overflow.
		caller.trust = caller.trust.Weakest(report.Derived)
	case s.origin == codeUnavailable && !byCFI:
		caller.trust = caller.trust.Weakest(report.Derived)
	}
	return nil
}

func (w *Walker) checkStackPointer(callee, caller *state) error {
	pointer, err := caller.Regs.Need(w.cpu.SP)
	if err != nil {
		return err
	}
	sp := w.cpu.StackAddress(pointer)
	signal := caller.method == report.BySignal
	if sp%w.cpu.StackAlign != 0 && !signal {
		return report.BadFrame.Because("the next frame's stack pointer %#x is misaligned", pointer)
	}

	// A function that was stopped may have no frame. One that called has, unless a link register lets it do without, once.
	mayLackFrame := callee.site.stopped || w.cpu.CanCallWithoutFrame() && callee.hasRisen && caller.PC != callee.PC
	rises := sp > callee.sp || sp == callee.sp && mayLackFrame
	caller.sp, caller.hasRisen = sp, sp > callee.sp || callee.site.stopped
	caller.stack, caller.switches = callee.stack, callee.switches
	if sp < callee.stack.Start || sp > callee.stack.End {
		caller.stack = w.stackAround(sp)
	}
	calleeOffStack, callerOffStack := callee.stack.End == 0, caller.stack.End == 0

	switch {
	case callerOffStack && !signal && (!calleeOffStack || !callee.site.stopped && len(w.words.Patches) == 0):
		// Only in an overflow, where the caller too can have moved past the limit; or several, whose windows were never spilled.
		return report.BadFrame.Because("the next frame's stack pointer %#x is outside any stack", pointer)
	case rises && (calleeOffStack || caller.stack == callee.stack):
		return nil
	case !signal && (calleeOffStack || caller.stack.End == callee.stack.End):
		return report.BadFrame.Because("the next frame, at %#x, does not lie above the last one", sp)
	case !signal && caller.method != report.ByCFI:
		return report.BadFrame.Because("the next frame, at %#x, is not on this stack", sp)
	case caller.switches == maxStackSwitches:
		return report.Limit.Because("the walk changed stacks more than %d times", maxStackSwitches)
	}
	// Signal handlers and coroutines run on stacks of their own.
	if caller.switches++; !signal {
		caller.trust = caller.trust.Weakest(report.Derived)
	}
	return nil
}

// stackAround returns the writable memory that sp lies in or at the top of; empty if there is none.
func (w *Walker) stackAround(sp uint64) core.Mapping {
	stack, ok := w.mappings.WritableRun(sp)
	if !ok {
		stack, _ = w.mappings.WritableRun(sp - 1)
	}
	return stack
}
