package flow

import (
	"strings"

	"corestack/internal/arch"
)

// OnlyExits reports whether the code at pc is what a fiber's first function returns to: a few
// instructions that build no frame and never return, but exit unless they go on with another context.
func (a *Analyzer) OnlyExits(pc uint64) bool {
	const maxSize = 96 // bytes
	if !a.cpu.CanAnalyze() {
		return false
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	isNear := func(addr uint64) bool { return addr-pc < maxSize }
	exits := false
	seen := map[uint64]bool{}
	for pending := []uint64{pc}; len(pending) > 0; pending = pending[1:] {
		at := pending[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		inst := a.decode(at)
		if inst == nil || !isNear(at) || inst.Flow == arch.Return || a.savesForCaller(inst) {
			return false
		}
		leaves := inst.Flow == arch.Call || inst.Direct && !isNear(inst.Target)
		isExit := leaves && a.isExit(at, inst)
		exits = exits || isExit
		if inst.Direct && !leaves {
			pending = append(pending, inst.Target)
		}
		if inst.FallsThrough() && (!isExit || inst.Flow == arch.Branch) {
			pending = append(pending, addressAfter(at, inst))
		}
	}
	return exits
}

// savesForCaller reports whether an instruction saves what only a function with a caller would.
func (a *Analyzer) savesForCaller(inst *arch.Inst) bool {
	callers := a.cpu.Preserved | arch.SetOf(a.cpu.Link)
	for _, e := range inst.Effects {
		if e.Op == arch.SaveWindow || e.Op == arch.Store && callers.Has(e.Src) {
			return true
		}
	}
	return false
}

// isExit reports whether the call or jump at pc goes to a function like exit. Of one with no name, it asks only that it never returns.
func (a *Analyzer) isExit(pc uint64, inst *arch.Inst) bool {
	target := inst.Slot
	if inst.Direct {
		target = inst.Target
	}
	if name := a.program.Callee(target); name != "" {
		return strings.Contains(strings.ToLower(name), "exit") && (neverReturns(name) || !a.mayReturn(target, 0))
	}
	if inst.Flow == arch.Call && a.leadsNowhere(pc, inst) {
		return true
	}
	return inst.Direct && !a.mayReturn(target, 0)
}

// leadsNowhere reports whether a call is followed by a trap or by the end of its function. One
// instruction may come between, since on POWER the linker restores a register after a call of a stub.
func (a *Analyzer) leadsNowhere(pc uint64, call *arch.Inst) bool {
	after := addressAfter(pc, call)
	next := a.decode(after)
	if next == nil {
		return false
	}
	isLast := next.Flow == arch.Next && after+next.Len == a.program.Extent(pc).End
	return next.Flow == arch.Halt || isLast
}
