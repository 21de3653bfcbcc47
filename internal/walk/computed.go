package walk

import (
	"corestack/internal/arch"
	"corestack/internal/core"
)

// findComputedCall returns the jump that serves as the call before a return address, if the function has aimed its own link
// register at a table of continuations after that jump. libffi does so on s390, to choose how it stores the result.
func (w *Walker) findComputedCall(pc uint64, inThumb bool) (at uint64, call arch.Inst, found bool) {
	const farthest = 256
	if w.cpu.Link == arch.NoReg {
		return 0, call, false
	}
	function := w.program.Extent(pc)
	isOneFunction := function.Kind == core.Function || function.Kind == core.Part
	if !isOneFunction || pc-function.Start > farthest {
		return 0, call, false
	}
	var table uint64
	for at = function.Start; at < pc; at += call.Len {
		var isDecoded bool
		call, isDecoded = w.cpu.DecodeAt(arch.CodePointer(at, inThumb), w.program.Code)
		switch {
		case !isDecoded, call.Flow == arch.Call:
			return 0, call, false
		case call.Flow == arch.JumpIndirect && !call.Via.Has(w.cpu.Link):
			call.Flow = arch.Call
			return at, call, at < table && table <= pc
		}
		for _, effect := range call.Effects {
			isConstant := effect.Op == arch.Add && effect.Src == arch.NoReg && effect.Other == arch.NoReg
			if isConstant && effect.Dst == w.cpu.Link {
				table = w.cpu.CodeAddress(uint64(effect.Imm))
			}
		}
	}
	return 0, call, false
}
