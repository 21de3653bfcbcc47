package lang

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// Argument returns what a frame passed as argument n of the call that it is in, counting from 0 up to 3.
// It returns zero unless the code or the stack shows what that was.
func (p *Process) Argument(caller Frame, n int) uint64 {
	if caller.Stopped || caller.MayFollowGap || caller.Call.Flow != arch.Call {
		return 0
	}
	if p.CPU.Arguments == nil {
		return p.Words.Field(caller.SP, n)
	}
	regs := p.run(p.pathToCall(caller), caller.Regs)
	if value, isKnown := regs.Get(p.CPU.Arguments[n]); isKnown {
		return value
	}
	return 0
}

// TextArgument returns the string that an Argument points at, or nothing.
func (p *Process) TextArgument(caller Frame, n int) string {
	if text := p.CString(p.Argument(caller, n)); IsText(text) {
		return text
	}
	return ""
}

// pathToCall returns the instructions that run before a frame's callee on every path: those since the last call, or the last place where paths join.
func (p *Process) pathToCall(caller Frame) (path []arch.Inst) {
	const longestPath = 64
	code, predecessors := p.decodeFunction(caller)
	callAt := caller.PC - caller.Call.LenWithSlot()
	call, isDecoded := code[callAt]
	if !isDecoded {
		return nil
	}
	if call.Delay != arch.NoDelay {
		path = append(path, code[callAt+call.Len])
	}
	for at := callAt; len(predecessors[at]) == 1 && len(path) < longestPath; {
		at = predecessors[at][0]
		if code[at].Flow == arch.Call {
			break
		}
		path = append(path, code[at])
	}
	slices.Reverse(path)
	return path
}

// decodeFunction returns the instructions of a frame's function by address, and for each address those that can run just before it.
// The frame's callee is taken not to return, wherever it is called.
func (p *Process) decodeFunction(caller Frame) (code map[uint64]arch.Inst, predecessors map[uint64][]uint64) {
	const longestFunction = 256 << 10
	function := p.Modules.Extent(caller.Lookup)
	if !p.CPU.CanAnalyze() || function.Kind != core.Function || function.End-function.Start > longestFunction {
		return nil, nil
	}
	code = map[uint64]arch.Inst{}
	predecessors = map[uint64][]uint64{}
	link := func(from, to uint64) { predecessors[to] = append(predecessors[to], from) }
	isDelaySlot := false
	pools := arch.Pools{}
	for at := function.Start; at < function.End; at += max(code[at].Len+code[at].TableSize, p.CPU.CodeAlign) {
		if pools.Contains(at) {
			continue
		}
		inst, ok := p.CPU.DecodeAt(arch.CodePointer(at, caller.InThumb), p.Modules.Code)
		if !ok {
			return nil, nil
		}
		code[at] = inst
		pools.Add(&inst)
		if isDelaySlot {
			isDelaySlot = false
			continue
		}
		// last is what runs last before control moves on.
		last := at
		next := at + inst.Len
		isDelaySlot = inst.Delay != arch.NoDelay
		if isDelaySlot {
			link(at, next)
			last = next
			next += inst.Len
		}
		for _, target := range jumpTargets(inst) {
			link(last, target)
		}
		callsSame := inst.Flow == arch.Call && inst.Direct && inst.Target == caller.Call.Target
		switch {
		case !inst.FallsThrough() || callsSame:
		case inst.Flow == arch.Call || inst.Delay == arch.DelayIfTaken:
			link(at, next)
		default:
			link(last, next)
		}
	}
	return code, predecessors
}

func jumpTargets(inst arch.Inst) []uint64 {
	if inst.Flow == arch.Jump || inst.Flow == arch.Branch {
		return []uint64{inst.Target}
	}
	return inst.Cases
}

// run returns the registers at the end of a path. kept are those that the frame still has, which hold from the start unless the path changes them.
func (p *Process) run(path []arch.Inst, kept arch.Regs) arch.Regs {
	regs := kept
	for _, inst := range path {
		regs.Forget(inst.Writes())
	}
	for _, inst := range path {
		for _, effect := range inst.Effects {
			p.apply(effect, &regs)
		}
		if inst.HasConstant {
			regs.Set(inst.ConstantIn, inst.Constant)
		} else {
			regs.Forget(inst.Clobbers)
		}
	}
	return regs
}

func (p *Process) apply(effect arch.Effect, regs *arch.Regs) {
	if effect.Op == arch.SaveWindow || effect.Op == arch.RestoreWindow {
		*regs = arch.Regs{}
	}
	if effect.Op == arch.Store || effect.Dst == arch.NoReg {
		return
	}
	source, _ := regs.Get(effect.Src)
	other, _ := regs.Get(effect.Other)
	needed := arch.SetOf(effect.Src, effect.Other)
	isKnown := regs.Known&needed == needed
	var result uint64
	switch effect.Op {
	case arch.Add:
		result = source + other + uint64(effect.Imm)
	case arch.Or:
		result = source | uint64(effect.Imm)
	case arch.Xor:
		result = source ^ uint64(effect.Imm)
	default:
		// What was loaded may have changed since.
		isKnown = false
	}
	regs.Forget(arch.SetOf(effect.Dst))
	if isKnown {
		regs.Set(effect.Dst, result&p.CPU.WordMask())
	}
}
