package flow

import (
	"corestack/internal/arch"
	"corestack/internal/core"
)

// decode returns the instruction at pc, or nil.
func (a *Analyzer) decode(pc uint64) *arch.Inst {
	inst, cached := a.decoded[pc]
	if !cached {
		inst = a.decodeUncached(pc)
		a.decoded[pc] = inst
	}
	return inst
}

func (a *Analyzer) decodeUncached(pc uint64) *arch.Inst {
	inst, ok := a.cpu.Decode(a.program.Code(pc), pc)
	if !ok {
		return nil
	}
	pointToTargets(&inst)
	a.program.ResolveTransfer(pc, &inst)
	if inst.Cases != nil {
		// A decoder can read past the end of a switch table. A target outside the function shows that it did.
		bounds := a.program.Extent(pc)
		trimTable(&inst, func(_, target uint64) bool {
			return bounds.Kind != core.NoFile && !bounds.Contains(target)
		})
	}
	return &inst
}

// trimTable ends a switch table before the first entry that isPastEnd rejects, and reports whether there was one.
// isPastEnd is given the entry's offset in the table, and its target. The first entry always stays.
func trimTable(inst *arch.Inst, isPastEnd func(offset, target uint64) bool) bool {
	for i := 1; i < len(inst.Cases); i++ {
		entrySize := inst.TableSize / uint64(len(inst.Cases))
		offset := entrySize * uint64(i)
		if isPastEnd(offset, inst.Cases[i]) {
			inst.Cases = inst.Cases[:i]
			inst.TableSize = offset
			return true
		}
	}
	return false
}

// addressAfter returns the address after an instruction and its delay slot or switch table.
func addressAfter(pc uint64, inst *arch.Inst) uint64 {
	if inst.Delay != arch.NoDelay {
		return pc + 2*inst.Len
	}
	return pc + inst.Len + inst.TableSize
}

// skipPadding returns the first address from pc on that is not padding.
func (a *Analyzer) skipPadding(pc uint64) uint64 {
	const maxPadding = 128
	limit := pc + maxPadding
	for pc < limit {
		size := a.paddingAt(pc)
		if size == 0 {
			break
		}
		pc += size
	}
	return pc
}

// paddingAt returns the size of the no-op or the pair of zero bytes at pc, or zero if there is neither.
func (a *Analyzer) paddingAt(pc uint64) uint64 {
	const pair = 2
	if inst := a.decode(pc); inst != nil && inst.Padding {
		return inst.Len + inst.TableSize
	}
	code := a.program.Code(pc)
	isZeroPair := len(code) >= pair && code[0] == 0 && code[1] == 0
	if isZeroPair && a.cpu.CodeAlignAt(pc) <= pair {
		return pair
	}
	return 0
}

// endOfBlock returns the first address after addr that control cannot fall into.
func (a *Analyzer) endOfBlock(addr uint64, bounds core.Extent) uint64 {
	for addr < bounds.End {
		inst := a.decode(addr)
		a.queryBudget--
		if inst == nil || a.queryBudget < 0 {
			return addr + a.cpu.CodeAlign
		}
		isLast := a.endsBlock(addr, inst, bounds)
		addr = addressAfter(addr, inst)
		if isLast {
			break
		}
	}
	return addr
}

// endsBlock reports whether control never passes from an instruction to the one after it.
func (a *Analyzer) endsBlock(pc uint64, inst *arch.Inst, bounds core.Extent) bool {
	if !inst.FallsThrough() || a.isTailCall(pc, inst) {
		return true
	}
	return inst.Flow == arch.Call && !inst.Conditional && !a.callReturns(pc, inst, bounds)
}
