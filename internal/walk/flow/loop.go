package flow

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// LoopThrough reports whether the instruction that holds addr can run again before its function returns. It also returns the
// instructions on the shortest way round. Execution goes on at pc. When in doubt, it says yes, with no instructions.
func (a *Analyzer) LoopThrough(addr, pc uint64) (instructions []uint64, mayLoop bool) {
	if !a.cpu.CanAnalyze() {
		return nil, true
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	// A delay slot runs as part of the transfer before it.
	if before := a.decode(pc - a.cpu.CodeAlign); before != nil && before.Delay != arch.NoDelay {
		pc -= a.cpu.CodeAlign
	}
	pc = a.startOfWhole(pc)
	addr = arch.CodePointer(a.cpu.CodeAddress(addr), a.cpu.IsThumb(pc))
	bounds := a.program.Extent(addr)
	cameFrom := map[uint64]uint64{pc: pc}
	hasSwitched := false
	for queue := []uint64{pc}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		inst := a.decode(at)
		a.queryBudget--
		if inst == nil || a.queryBudget < 0 {
			return nil, true
		}
		following := a.successors(at, inst, bounds)
		if a.maySwitch(inst) && !hasSwitched {
			if bounds.Kind != core.Function {
				return nil, true
			}
			hasSwitched = true
			following = append(following, a.indirectTargets(bounds)...)
		}
		for _, next := range following {
			if a.holds(next, addr) {
				return a.plainAddresses(append(pathTo(at, cameFrom), next)), true
			}
			if _, isSeen := cameFrom[next]; !isSeen {
				cameFrom[next] = at
				queue = append(queue, next)
			}
		}
	}
	return nil, false
}

// holds reports whether addr lies in the instruction at pc, or in its delay slot.
func (a *Analyzer) holds(pc, addr uint64) bool {
	inst := a.decode(pc)
	return inst != nil && pc <= addr && addr < addressAfter(pc, inst)
}

func (a *Analyzer) plainAddresses(pointers []uint64) []uint64 {
	for i, pointer := range pointers {
		pointers[i] = a.cpu.CodeAddress(pointer)
	}
	return pointers
}

func pathTo(last uint64, cameFrom map[uint64]uint64) []uint64 {
	path := []uint64{last}
	for cameFrom[last] != last {
		last = cameFrom[last]
		path = append(path, last)
	}
	slices.Reverse(path)
	return path
}

// successors returns where an instruction is known to lead, within its function.
func (a *Analyzer) successors(pc uint64, inst *arch.Inst, bounds core.Extent) []uint64 {
	following := slices.Clone(inst.Cases)
	if !a.endsBlock(pc, inst, bounds) {
		following = append(following, addressAfter(pc, inst))
	}
	isJump := inst.Flow == arch.Jump || inst.Flow == arch.Branch
	if isJump && !a.isOtherFunction(inst.Target, bounds) {
		following = append(following, inst.Target)
	}
	return following
}

// maySwitch reports whether an instruction may jump to a place in its own function that it does not name.
func (a *Analyzer) maySwitch(inst *arch.Inst) bool {
	isReturn := a.cpu.Link != arch.NoReg && inst.Via.Has(a.cpu.Link)
	return inst.Flow == arch.JumpIndirect && inst.Cases == nil && inst.Slot == 0 && !isReturn
}

// indirectTargets returns the instructions of a function that no direct path from its start reaches, as those of a switch's cases.
func (a *Analyzer) indirectTargets(bounds core.Extent) (targets []uint64) {
	isReached := map[uint64]bool{}
	for queue := []uint64{bounds.Start}; len(queue) > 0 && a.queryBudget > 0; queue = queue[1:] {
		at := queue[0]
		if inst := a.decode(at); inst != nil && !isReached[at] {
			a.queryBudget--
			isReached[at] = true
			queue = append(queue, a.successors(at, inst, bounds)...)
		}
	}
	for at := bounds.Start; at < bounds.End && a.queryBudget > 0; a.queryBudget-- {
		inst := a.decode(at)
		if inst == nil {
			at += a.cpu.CodeAlign
			continue
		}
		if !isReached[at] && !inst.Padding {
			targets = append(targets, at)
		}
		at = addressAfter(at, inst)
	}
	return targets
}
