package flow

import (
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// neverReturns knows by name the functions whose code cannot show that they never
// return, because they lie in another file or leave by an indirect jump.
func neverReturns(name string) bool {
	name, _, _ = strings.Cut(name, "@") // a version or "plt" may follow
	switch name {
	case "abort", "exit", "_exit", "_Exit", "quick_exit", "thrd_exit", "pthread_exit",
		"err", "errx", "verr", "verrx",
		"longjmp", "_longjmp", "siglongjmp", "__longjmp", "__longjmp_chk", "____longjmp_chk",
		"__libc_longjmp", "__libc_siglongjmp",
		"__assert", "__assert_fail", "__assert_perror_fail",
		"__stack_chk_fail", "__stack_chk_fail_local", "__chk_fail", "__fortify_fail",
		"__libc_start_main", "__libc_fatal", "__pthread_unwind", "__pthread_unwind_next",
		"_dl_signal_error", "_dl_signal_exception", "_dl_fatal_printf",
		"runtime.morestack", "runtime.morestack_noctxt", "runtime.morestack.abi0", "runtime.morestack_noctxt.abi0",
		"_Unwind_Resume", "__cxa_end_cleanup", "__cxa_throw", "__cxa_rethrow",
		"__cxa_bad_cast", "__cxa_bad_typeid", "__cxa_throw_bad_array_new_length",
		"__cxa_call_unexpected", "__cxa_call_terminate", "__cxa_pure_virtual", "__cxa_deleted_virtual",
		"_ZSt9terminatev", "_ZSt10unexpectedv", "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE":
		return true
	}
	return isStdFailure(name)
}

// isStdFailure recognises the mangled names of libstdc++'s std::__throw_* and std::__glibcxx_assert_fail.
func isStdFailure(mangled string) bool {
	name := strings.TrimPrefix(mangled, "_ZSt") // std::
	name = strings.TrimLeft(name, "0123456789") // the length of the name
	if name == mangled {
		return false
	}
	return strings.HasPrefix(name, "__throw_") || strings.HasPrefix(name, "__glibcxx_assert_fail")
}

// callReturns reports whether control can reach the instruction after the call at pc.
func (a *Analyzer) callReturns(pc uint64, inst *arch.Inst, bounds core.Extent) bool {
	return a.nestedCallReturns(pc, inst, bounds, 0)
}

// nestedCallReturns is callReturns for a call that was met this many calls deep in a search for a return.
func (a *Analyzer) nestedCallReturns(pc uint64, inst *arch.Inst, bounds core.Extent, nesting int) bool {
	if !bounds.Contains(pc) {
		bounds = a.program.Extent(pc)
	}
	following := a.skipPadding(addressAfter(pc, inst))
	if a.isPastFunction(following, bounds) {
		return false
	}
	if inst.Direct {
		return a.mayReturn(inst.Target, nesting)
	}
	return a.indirectTargetMayReturn(inst)
}

// isPastFunction reports whether addr, which follows a call within bounds, lies beyond the function that makes the call.
func (a *Analyzer) isPastFunction(addr uint64, bounds core.Extent) bool {
	if bounds.Kind != core.NoFile && addr >= bounds.End {
		return true
	}
	if bounds.Kind == core.Gap && (a.isCalled(addr) || a.isCalledInOtherSet(addr)) {
		return true
	}
	return bounds.Kind != core.Function && a.startsPrologue(addr)
}

// startsPrologue recognises the instructions that open a function, and make no sense after a call.
func (a *Analyzer) startsPrologue(addr uint64) bool {
	inst := a.decode(addr)
	if inst == nil {
		return false
	}
	s := a.entry.after(a.cpu, inst.Effects, inst.Clobbers)
	takesWindow := s.windows > 0
	setsFramePointer := !a.cpu.BuildsFrameAtOnce && s.hasFramePointer(a.cpu)
	// A store of the link register alone does not count: on s390, r14 may be a variable that is spilled.
	doesMore := len(s.slots) > 1 || s.regs[a.cpu.SP] != initialValue(a.cpu.SP)
	savesLinkAndMore := doesMore && s.savedRegs().Has(a.cpu.Link)
	return takesWindow || setsFramePointer || savesLinkAndMore
}

// isOtherFunction reports whether addr lies outside bounds, and calls are known to enter there.
func (a *Analyzer) isOtherFunction(addr uint64, bounds core.Extent) bool {
	if bounds.Contains(addr) {
		return false
	}
	extent := a.program.Extent(addr)
	if extent.Kind == core.Function {
		return extent.Start == addr
	}
	return a.isCalled(addr)
}

// indirectTargetMayReturn is false only for a call or jump through the GOT slot of a function that never returns.
func (a *Analyzer) indirectTargetMayReturn(inst *arch.Inst) bool {
	return inst.Slot == 0 || !neverReturns(a.program.Callee(inst.Slot))
}

// argumentsPoppedBy returns how many bytes of its caller's arguments the function at start takes off the stack.
func (a *Analyzer) argumentsPoppedBy(start uint64) int64 {
	if !a.cpu.PushesArguments || !a.mayReturn(start, 0) {
		return 0
	}
	return a.pops[start] // the search in mayReturn has noted it
}

// mayReturn reports whether the function at start has a path to a return. When in doubt, it says yes.
func (a *Analyzer) mayReturn(start uint64, nesting int) bool {
	const maxNesting = 8
	if result, cached := a.returns[start]; cached {
		return result
	}
	if nesting == maxNesting {
		return true
	}
	a.returns[start] = true // a recursive call gets this answer during the search
	result := !neverReturns(a.program.Callee(start)) && !a.abandonsStack(start) && a.searchForReturn(start, nesting)
	a.returns[start] = result
	return result
}

// abandonsStack recognizes a routine that goes straight on to another context, as the one does that Arm's unwinder
// ends with. Its last instruction looks like a return, but it has replaced the stack pointer and kept no way back.
func (a *Analyzer) abandonsStack(start uint64) bool {
	const maxLength = 32
	s := a.entry
	pc := start
	for range maxLength {
		inst := a.decode(pc)
		if inst == nil || inst.Delay != arch.NoDelay || inst.Parts != nil || s.storesContext(a.cpu, inst) {
			return false
		}
		s = s.after(a.cpu, inst.Effects, inst.Clobbers)
		if inst.Flow != arch.Next {
			return inst.Flow == arch.Return && s.regs[a.cpu.SP] == unknown && !s.canRecover(a.cpu, a.cpu.Preserved.First())
		}
		pc += inst.Len
	}
	return false
}

// storesContext reports whether an instruction stores an address on the stack, or a value that the caller will need again.
func (s *state) storesContext(cpu *arch.Arch, inst *arch.Inst) bool {
	context := cpu.Preserved | arch.SetOf(cpu.SP, cpu.Link)
	return slices.ContainsFunc(inst.Effects, func(e arch.Effect) bool {
		return e.Op == arch.Store && context.Has(s.operand(e.Src).base)
	})
}

// searchForReturn is the search behind mayReturn. It tries the paths without calls first, since each call is another search.
func (a *Analyzer) searchForReturn(start uint64, nesting int) bool {
	const maxSearched = 2000
	bounds := a.program.Extent(start)
	seen := map[uint64]bool{}
	stack := []uint64{start}
	var calls []uint64
	jumpsAway := false
	for len(stack) > 0 || len(calls) > 0 {
		if len(stack) == 0 {
			pc := calls[0]
			calls = calls[1:]
			inst := a.decode(pc)
			if a.nestedCallReturns(pc, inst, bounds, nesting+1) {
				stack = append(stack, addressAfter(pc, inst))
			}
			continue
		}

		pc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		inst := a.decode(pc)
		a.queryBudget--
		if inst == nil || len(seen) > maxSearched || a.queryBudget < 0 {
			return true
		}

		switch {
		case inst.Flow == arch.Return:
			a.pops[start] = inst.Pops
			return true
		case inst.Flow == arch.JumpIndirect && inst.Cases == nil:
			jumpsAway = jumpsAway || a.indirectTargetMayReturn(inst)
			// It may be a switch, and only a return says what the function pops.
			if jumpsAway && a.cpu.ResultPopAlign == 0 {
				return true
			}
		case a.isTailCall(pc, inst):
			if !inst.Direct || a.mayReturn(inst.Target, nesting+1) {
				return true
			}
		case inst.Flow == arch.Call && inst.Conditional:
			stack = append(stack, addressAfter(pc, inst))
		case inst.Flow == arch.Call:
			calls = append(calls, pc)
		default:
			stack = a.appendSuccessors(stack, pc, inst, bounds)
		}
	}
	return jumpsAway
}

// appendSuccessors adds the addresses that an instruction leads to, except for a jump to a function that never returns.
func (a *Analyzer) appendSuccessors(stack []uint64, pc uint64, inst *arch.Inst, bounds core.Extent) []uint64 {
	stack = append(stack, inst.Cases...)
	if inst.Direct {
		isDeadEnd := !bounds.Contains(inst.Target) && neverReturns(a.program.Callee(inst.Target))
		if !isDeadEnd {
			stack = append(stack, inst.Target)
		}
	}
	if inst.FallsThrough() {
		stack = append(stack, addressAfter(pc, inst))
	}
	return stack
}
