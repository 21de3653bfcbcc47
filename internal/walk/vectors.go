package walk

import (
	"corestack/internal/arch"
	"corestack/internal/format/expr"
	"corestack/internal/report"
)

// A frame that holds scalable vectors has a size that its CFI computes from theirs.

// vectorRegister returns the register that gives that size, if it is known.
func (w *Walker) vectorRegister() expr.Register {
	if w.vectorSize == 0 || w.cpu.Vectors == nil {
		return expr.Register{}
	}
	return expr.Register{Number: w.cpu.Vectors.Column, Value: uint64(w.vectorSize) / w.cpu.Vectors.Unit}
}

// stepByAnyVectorSize is a step by CFI where the dump does not give the size, as qemu-user's does not. It tries each
// size, and takes the one with which the next frames fit together. That size then serves for the rest of the walk.
func (w *Walker) stepByAnyVectorSize(callee, caller *state) error {
	if w.vectorSize != 0 {
		return arch.ErrUnknownReg
	}
	var fitting []uint16
	for size := w.cpu.Vectors.SizeStep; size <= w.cpu.Vectors.MaxSize; size += w.cpu.Vectors.SizeStep {
		w.vectorSize = size
		if w.tablesFit(*callee) {
			fitting = append(fitting, size)
		}
	}
	if len(fitting) == 0 {
		w.vectorSize = 0
		return arch.ErrUnknownReg
	}

	// Too large a size can fit a recursion, by passing over some of its frames. Too small a one would need a stale stack.
	w.vectorSize = fitting[0]
	err := w.stepByRow(callee.site.row, report.ByCFI, callee, caller)
	caller.markDerived()
	if len(fitting) > 1 {
		caller.trust = report.Guessed
	}
	return err
}

// tablesFit reports whether the tables lead from a frame through several callers, each in a call that can lead to its callee.
func (w *Walker) tablesFit(callee state) bool {
	const enough = 8
	for steps := range enough {
		row := callee.site.row
		// Where the tables end, or another rule takes over, the steps so far have to do.
		if steps > 0 && (!leadsToCaller(row) || callee.site.outermost || callee.site.isTrampoline()) {
			break
		}
		var caller state
		if err := w.stepByRow(row, report.ByCFI, &callee, &caller); err != nil {
			return steps > 0 && !isBadFrame(err)
		}
		if !caller.site.isConfirmed() || !w.canLeadTo(caller.site, callee.site) {
			return false
		}
		callee = caller
	}
	return true
}
