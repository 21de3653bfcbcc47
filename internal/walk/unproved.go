package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// These strategies serve when neither a table nor the code says how a frame is built.

// byLinkRegister believes the register only if the call before it went to the stopped function. Any later call would have changed it.
func (w *Walker) byLinkRegister(callee, caller *state) error {
	if !callee.site.stopped || w.cpu.PrologueRenamesLink {
		return errNotApplicable
	}
	link, known := callee.Regs.Get(w.cpu.Link)
	if !known {
		return errNotApplicable
	}

	// If the chain gives the same return address, the frame is built, and to take both would show the caller twice.
	isOnChain := w.stepByChain(callee, caller) == nil && caller.site.pointer() == link&w.returnMask
	if isOnChain && w.calls(caller.site, callee.site) {
		caller.markDerived()
		return nil
	}

	// The function may have moved the stack pointer, but is taken to have left the frame pointer alone.
	caller.Context = arch.Context{PC: link, SPIsFloor: true}
	caller.Regs.Copy(w.cpu.SP, &callee.Regs, w.cpu.SP)
	if w.cpu.FP != arch.NoReg {
		caller.Regs.Copy(w.cpu.FP, &callee.Regs, w.cpu.FP)
	}
	if w.accept(callee, caller, report.ByPrologue) != nil {
		return errNotApplicable
	}
	if !w.calls(caller.site, callee.site) {
		return errNotApplicable
	}
	return nil
}

// byUnconfirmedChain follows the chain although the code did not show that this frame is on it.
func (w *Walker) byUnconfirmedChain(callee, caller *state) error {
	// Without a stack pointer, nothing would tie the chain to this thread's stack.
	if callee.sp == 0 {
		return arch.ErrUnknownReg
	}
	if err := w.stepByChain(callee, caller); err != nil {
		if isBadFrame(err) {
			return errNotApplicable // most likely the register is no frame pointer
		}
		return err
	}
	if w.needsSecondLink(callee, caller) && w.stepByChain(caller, &state{}) != nil {
		return report.NoUnwindRule.Because("the code before %#x is not at hand, so nothing confirms it as a return address", caller.PC)
	}
	caller.markDerived()
	caller.mayFollowGap = true
	if callee.site.followsNoCall() || w.IsGenerated(callee.site.lookup) {
		caller.mayFollowGap = w.mayHideFrame(callee, caller)
	}
	if w.cpu.Chained == arch.NoFrames && w.IsGenerated(caller.site.lookup) {
		w.doubtStackPointer(caller)
	}
	return nil
}

// isBadFrame reports whether a step led to a frame that cannot be, and did not just lack a register or a part of the dump.
func isBadFrame(err error) bool {
	if errors.Is(err, memory.ErrUnmapped) {
		return true
	}
	reason, ok := errors.AsType[*report.StopError](err)
	return ok && reason.Stop == report.BadFrame
}

// needsSecondLink reports whether the link to caller proves nothing alone. Two links in a row are hardly chance.
func (w *Walker) needsSecondLink(callee, caller *state) bool {
	// Where the code is at hand, the return address has been checked against it.
	if caller.site.origin != codeUnavailable {
		return false
	}
	// Where the ABI guarantees a chain, the register cannot hold anything else.
	if w.cpu.Chained != arch.NoFrames {
		return false
	}
	// If a link led to the callee, this one is the second already.
	return callee.method != report.ByChain
}
