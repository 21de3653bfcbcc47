package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// These strategies serve when neither a table nor the code says how a frame is built.

// byLinkRegister believes the register only if the call before it went to the stopped function. Any later call would have changed it.
func (w *Walker) byLinkRegister(callee, caller *state) error {
	link, known := callee.Regs.Get(w.cpu.Link)
	if !known || !callee.site.stopped || w.cpu.PrologueRenamesLink {
		return errNotApplicable
	}
	// If the chain agrees, the frame is built, and to take both would show the caller twice.
	if w.stepByChain(callee, caller) == nil && caller.PC == link&w.returnMask && w.calls(caller.site, callee.site) {
		caller.trust = caller.trust.Weakest(report.Derived)
		return nil
	}
	caller.Context = arch.Context{PC: link, SPIsFloor: true}
	caller.Regs.Copy(w.cpu.SP, &callee.Regs, w.cpu.SP)
	if w.cpu.FP != arch.NoReg {
		caller.Regs.Copy(w.cpu.FP, &callee.Regs, w.cpu.FP)
	}
	if w.accept(callee, caller, report.ByPrologue) != nil || !w.calls(caller.site, callee.site) {
		return errNotApplicable
	}
	return nil
}

// calls reports whether the call at one site is known to enter the function of another.
func (w *Walker) calls(caller, callee *site) bool {
	extent := w.program.Extent(callee.lookup)
	return caller.origin == afterCall && caller.call.Direct && extent.Kind == core.Function && extent.Start == caller.call.Target
}

// byUnconfirmedChain follows the chain although the code did not show that this frame is on it.
func (w *Walker) byUnconfirmedChain(callee, caller *state) error {
	if callee.sp == 0 {
		return arch.ErrUnknownReg // nothing would tie the chain to this thread's stack
	}
	if err := w.stepByChain(callee, caller); err != nil {
		if reason, ok := errors.AsType[*report.StopError](err); ok && reason.Stop == report.BadFrame || errors.Is(err, memory.ErrUnmapped) {
			return errNotApplicable // most likely the register is no frame pointer
		}
		return err
	}
	// Where no call can be checked, one link proves nothing, but two in a row are hardly chance.
	if caller.site.origin == codeUnavailable && w.cpu.Chained == arch.NoFrames && callee.method != report.ByChain && w.stepByChain(caller, &state{}) != nil {
		return report.NoUnwindRule.Because("the code before %#x is not at hand, so nothing confirms it as a return address", caller.PC)
	}
	caller.trust, caller.mayFollowGap = caller.trust.Weakest(report.Derived), true
	return nil
}
