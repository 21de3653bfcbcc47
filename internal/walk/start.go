package walk

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

// restart puts first where the user says that the stack goes on. Without a pc, it searches from the stack pointer.
func (w *Walker) restart(request Request, first *state) error {
	if first.trust = report.Derived; request.SP != nil {
		first.Regs = arch.Regs{}
		first.Regs.Set(w.cpu.SP, *request.SP)
		if w.cpu.Window != nil {
			w.cpu.Window.Fill(w.words, w.cpu.StackAddress(*request.SP), &first.Regs)
		}
	}
	w.placeOnStack(first)
	switch {
	case request.SP != nil && first.stack.End == 0:
		return report.BadFrame.Because("--sp %#x is not in writable memory; `corestack read` shows what an address lies in", *request.SP)
	case request.PC == nil:
		if !w.scanFrom(first.sp, &state{site: w.stoppedAt(0), stack: first.stack}, first) {
			return report.NoUnwindRule.Because("no return address was found above --sp %#x; add --pc", *request.SP)
		}
		return nil
	}
	first.PC = *request.PC & w.cpu.AddressMask
	if first.site = w.returnTo(first.PC); first.site.origin == afterNoCall {
		first.site = w.stoppedAt(first.PC)
	}
	return nil
}

func (w *Walker) start(thread *core.Thread, request Request, first *state) error {
	switch {
	case thread.PCLost && thread.Regs.Known == 0:
		return report.NoUnwindRule.Because("this CPU is not supported")
	case request.SP != nil || request.PC != nil:
		return w.restart(request, first)
	case !thread.PCLost:
		first.site = w.stoppedAt(thread.PC - thread.Overshoot)
		w.placeOnStack(first)
	case !w.scanLostStack(thread, first):
		return report.UnreadableMemory.Because("the dump holds no pc for this thread")
	}
	return nil
}

func (w *Walker) placeOnStack(s *state) {
	if sp, ok := s.Regs.Get(w.cpu.SP); ok {
		s.sp = w.cpu.StackAddress(sp)
		s.stack = w.stackAround(s.sp)
	}
}
