package flow

import (
	"corestack/internal/arch"
	"corestack/internal/core"
)

// All through this package, the address of an instruction is a code pointer (see arch.CodePointer). So on Arm the
// same bytes are two programs, A32 at the even addresses and Thumb at the odd ones, and a change of set is a plain jump.

// thumbView makes a Program answer for code pointers. For an odd one, all that it knows lies one byte higher.
type thumbView struct{ Program }

func (v thumbView) Code(pointer uint64) []byte   { return v.Program.Code(pointer &^ 1) }
func (v thumbView) Callee(pointer uint64) string { return v.Program.Callee(pointer &^ 1) }

func (v thumbView) Extent(pointer uint64) core.Extent {
	extent := v.Program.Extent(pointer &^ 1)
	if extent.Kind != core.NoFile {
		extent.Start += pointer & 1
		extent.End += pointer & 1
	}
	return extent
}

// pointToTargets turns the targets of an instruction into code pointers.
func pointToTargets(inst *arch.Inst) {
	inst.Target = inst.TargetPointer()
	for i, target := range inst.Cases {
		inst.Cases[i] = arch.CodePointer(target, inst.ToThumb)
	}
}

// inSameSet reports whether two code pointers are to the same instruction set.
func (a *Analyzer) inSameSet(first, second uint64) bool {
	return a.cpu.IsThumb(first) == a.cpu.IsThumb(second)
}

// inOtherSet returns the code pointer to the same place in the other instruction set, on a CPU that has one.
func inOtherSet(pointer uint64) uint64 { return pointer ^ 1 }

// isCalledInOtherSet reports whether anything looks like a call to a function of the other instruction set at this place.
func (a *Analyzer) isCalledInOtherSet(pointer uint64) bool {
	return a.cpu.HasThumb() && a.isCalled(inOtherSet(pointer))
}

// startAfter returns where code of the other instruction set can start at the earliest, given a region that starts with a function.
func (a *Analyzer) startAfter(r *region) uint64 {
	end := r.Start
	for f := r.functionAtStart(); f.hasInstructionAt(end); {
		end = addressAfter(end, a.decode(end))
	}
	return inOtherSet(end)
}

// SeemsThumb guesses the instruction set of the code at a plain address, for where neither a register nor a symbol gives it.
func (a *Analyzer) SeemsThumb(addr uint64) bool {
	if !a.cpu.HasThumb() {
		return false
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	return a.evidenceOfCode(arch.CodePointer(addr, true)) > a.evidenceOfCode(addr&^(a.cpu.CodeAlignAt(0)-1))
}

// evidenceOfCode ranks the hypothesis that a code pointer lies in code of its instruction set.
func (a *Analyzer) evidenceOfCode(pointer uint64) int {
	const none, nearFunction, inFunction, inSoundFunction, inCalledFunction = 0, 1, 2, 3, 4
	r := a.regionAround(pointer)
	if r == nil {
		return none
	}
	for _, f := range r.functions {
		isInside := f.hasInstructionAt(pointer) || f.hasInstructionAt(pointer-a.cpu.CodeAlign) || f.literals.Contains(pointer)
		switch {
		case !isInside || !f.isPlausible():
		case f == r.functionAtStart() && a.isCalled(r.Start):
			return inCalledFunction
		case f.confirmed:
			return inSoundFunction
		default:
			return inFunction
		}
	}
	if r.startsWithFunction && a.isCalled(r.Start) {
		return nearFunction
	}
	return none
}
