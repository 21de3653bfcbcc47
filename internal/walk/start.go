package walk

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

// start completes the first frame, which comes with the thread's own registers.
func (w *Walker) start(thread *core.Thread, request Request, first *state) error {
	// A thread of an unknown CPU comes with no registers at all.
	if thread.PCLost && thread.Regs.Known == 0 {
		return report.NoUnwindRule.Because("this CPU is not supported")
	}
	if request.SP != nil || request.PC != nil {
		return w.startAsRequested(request, first)
	}
	if thread.PCLost {
		if !w.startAfterOverflow(thread, first) {
			return report.UnreadableMemory.Because("the dump holds no pc for this thread")
		}
		return nil
	}
	first.site = w.stoppedAt(thread.PC-thread.Overshoot, thread.Mode)
	w.placeOnStack(first)
	return nil
}

// startAsRequested puts first where the user says that the stack goes on. Without a pc, it searches from the stack pointer.
func (w *Walker) startAsRequested(request Request, first *state) error {
	first.trust = report.Derived
	if request.SP != nil {
		first.Regs = w.registersFromSP(*request.SP)
	}
	w.placeOnStack(first)
	if request.SP != nil && first.isOffStack() {
		return report.BadFrame.Because("--sp %#x is not in writable memory; `corestack read` shows what an address lies in", *request.SP)
	}

	if request.PC == nil {
		if !w.scanFrom(first.sp, w.unknownCallee(first.stack), first) {
			return report.NoUnwindRule.Because("no return address was found above --sp %#x; add --pc", *request.SP)
		}
		return nil
	}
	// The pc is taken for a return address, unless the code shows that it is none.
	first.PC = *request.PC & w.cpu.AddressMask
	// Reports show a pc without its instruction set, so the code has to show that too.
	first.Mode = arch.Mode{InThumb: w.cpu.IsThumb(*request.PC) || w.analyzer.SeemsThumb(first.PC)}
	first.site = w.returnTo(arch.CodePointer(first.PC, first.InThumb))
	if first.site.origin == afterNoCall {
		first.site = w.stoppedAt(first.PC, first.Mode)
	}
	return nil
}

// registersFromSP returns the registers that a stack pointer alone gives: itself, and any window that is saved there.
func (w *Walker) registersFromSP(sp uint64) arch.Regs {
	var regs arch.Regs
	regs.Set(w.cpu.SP, sp)
	if w.cpu.Window != nil {
		w.cpu.Window.Fill(w.words, w.cpu.StackAddress(sp), &regs)
	}
	return regs
}

// placeOnStack notes where a first frame's stack pointer lies, if it is known.
func (w *Walker) placeOnStack(first *state) {
	if pointer, ok := first.Regs.Get(w.cpu.SP); ok {
		first.sp = w.cpu.StackAddress(pointer)
		first.stack = w.stackAround(first.sp)
	}
}
