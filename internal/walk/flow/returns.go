package flow

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// neverReturns knows the functions whose code cannot show it: they lie in another file, or leave by an indirect jump.
func neverReturns(name string) bool {
	name, _, _ = strings.Cut(name, "@")
	switch name {
	case "abort", "exit", "_exit", "_Exit", "quick_exit", "thrd_exit", "pthread_exit", "err", "errx", "verr", "verrx",
		"longjmp", "_longjmp", "siglongjmp", "__longjmp", "__longjmp_chk", "____longjmp_chk", "__libc_longjmp", "__libc_siglongjmp",
		"__assert", "__assert_fail", "__assert_perror_fail", "__stack_chk_fail", "__stack_chk_fail_local", "__chk_fail", "__fortify_fail",
		"__libc_start_main", "__libc_fatal", "__pthread_unwind", "__pthread_unwind_next", "_dl_signal_error", "_dl_signal_exception", "_dl_fatal_printf",
		"_Unwind_Resume", "__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid", "__cxa_throw_bad_array_new_length",
		"__cxa_call_unexpected", "__cxa_call_terminate", "__cxa_pure_virtual", "__cxa_deleted_virtual",
		"_ZSt9terminatev", "_ZSt10unexpectedv", "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE":
		return true
	}
	inStd, _ := strings.CutPrefix(name, "_ZSt")
	inStd = strings.TrimLeft(inStd, "0123456789")
	return inStd != name && (strings.HasPrefix(inStd, "__throw_") || strings.HasPrefix(inStd, "__glibcxx_assert_fail"))
}

// continuesAfter reports whether control can reach the instruction after a call in home.
func (a *Analyzer) continuesAfter(pc uint64, inst *arch.Inst, home core.Extent) bool {
	return a.continuesWithin(pc, inst, home, 0)
}

func (a *Analyzer) continuesWithin(pc uint64, inst *arch.Inst, home core.Extent, nesting int) bool {
	if !home.Contains(pc) {
		home = a.program.Extent(pc)
	}
	if following := a.skipPadding(a.next(pc, inst)); home.Kind != core.NoFile && following >= home.End ||
		home.Kind == core.Gap && a.isCalled(following) || home.Kind != core.Function && a.startsPrologue(following) {
		return false
	}
	if inst.Direct {
		return a.mayReturn(inst.Target, nesting)
	}
	return inst.Slot == 0 || !neverReturns(a.program.Callee(inst.Slot))
}

// startsPrologue recognises instructions that make no sense after a call.
func (a *Analyzer) startsPrologue(addr uint64) bool {
	inst := a.decode(addr)
	if inst == nil {
		return false
	}
	entered := a.entry.after(a.cpu, inst.Effects, inst.Clobbers)
	// On s390, r14 alone may be a variable that is spilled.
	return entered.windows > 0 || a.cpu.Window == nil && entered.framePointer(a.cpu) != 0 || len(entered.slots) > 1 && entered.savedRegs().Has(a.cpu.Link)
}

// isOtherFunction reports whether calls are known to enter at addr, and it is not in the middle of home.
func (a *Analyzer) isOtherFunction(addr uint64, home core.Extent) bool {
	if home.Contains(addr) {
		return false
	}
	extent := a.program.Extent(addr)
	return extent.Kind == core.Function && extent.Start == addr || extent.Kind != core.Function && a.isCalled(addr)
}

// mayReturn searches a function for a way out. When in doubt, it says yes.
func (a *Analyzer) mayReturn(start uint64, nesting int) bool {
	const maxNesting = 8
	result, known := a.returns[start]
	if known || nesting == maxNesting {
		return result || !known
	}
	a.returns[start] = true // for a recursion
	a.returns[start] = !neverReturns(a.program.Callee(start)) && a.findsReturn(start, nesting)
	return a.returns[start]
}

// findsReturn tries the paths without calls first, since each call is another search.
func (a *Analyzer) findsReturn(start uint64, nesting int) bool {
	const maxSearched = 2000
	home, seen := a.program.Extent(start), map[uint64]bool{}
	pending, calls := []uint64{start}, []uint64(nil)
	for len(pending)+len(calls) > 0 {
		if len(pending) == 0 {
			pc := calls[0]
			inst := a.decode(pc)
			if calls = calls[1:]; a.continuesWithin(pc, inst, home, nesting+1) {
				pending = append(pending, a.next(pc, inst))
			}
			continue
		}
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		inst := a.decode(pc)
		switch a.allowance--; {
		case inst == nil || len(seen) > maxSearched || a.allowance < 0:
			return true
		case inst.Flow == arch.Return:
			a.pops[start] = inst.Pops
			return true
		case inst.Flow == arch.JumpIndirect && inst.Cases == nil:
			if inst.Slot == 0 || !neverReturns(a.program.Callee(inst.Slot)) {
				return true
			}
		case a.isTailCall(pc, inst):
			if !inst.Direct || a.mayReturn(inst.Target, nesting+1) {
				return true
			}
		case inst.Flow == arch.Call:
			calls = append(calls, pc)
		default:
			pending = append(pending, inst.Cases...)
			if inst.Direct && (home.Contains(inst.Target) || !neverReturns(a.program.Callee(inst.Target))) {
				pending = append(pending, inst.Target)
			}
			if inst.FallsThrough() {
				pending = append(pending, a.next(pc, inst))
			}
		}
	}
	return false
}
