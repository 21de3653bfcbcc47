package walk

import (
	"cmp"
	"errors"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

// Calls that have returned leave their frames behind, below the stack pointer and in the room that later frames never write.

// soundness is what a walk along a chain of calls has shown.
type soundness uint8

const (
	// refuted says that the chain is stale, or is none at all.
	refuted soundness = iota
	// broken says that it leads to a bad frame. Most stale chains do, but so does a live one if a function's code is misread.
	broken
	// partial says that it ends where the dump or the files give no way on.
	partial
	// whole says that it reaches the outermost frame.
	whole
)

// chain is the calls that one value of the stack pointer leads to.
type chain struct {
	sp uint64
	// callers has each caller's stack pointer, which tells its frame from all others.
	callers   []uint64
	soundness soundness
}

// followChain walks on from start. It takes the chain for refuted unless its first call has this fit.
func (w *Walker) followChain(start *state, firstFit callFit, workLimit int) chain {
	c := chain{sp: start.sp, soundness: refuted}
	callee := start
	caller := &state{}
	for ; w.scanWork < workLimit; w.scanWork++ {
		isFirst := len(c.callers) == 0
		if err := w.step(callee, caller); err != nil {
			if !isFirst {
				c.soundness = w.soundnessOfEnd(callee, err)
			}
			break
		}
		fit := w.fitOfCall(caller, callee.site)
		if isFirst && fit != firstFit {
			break
		}
		if fit == cannotLead || w.isStale(callee, caller) {
			break
		}
		c.callers = append(c.callers, caller.sp)
		callee, caller = caller, callee
	}
	return c
}

func (w *Walker) soundnessOfEnd(last *state, err error) soundness {
	stop, _ := w.stopReason(last, err)
	switch {
	case stop == report.Outermost:
		return whole
	case stop == report.BadFrame, errors.Is(err, arch.ErrUnknownReg):
		return broken
	}
	return partial
}

// isStale reports whether the stack shows that a frame is not running under this caller.
func (w *Walker) isStale(frame, caller *state) bool {
	// The kernel, and no call, has built what lies between these.
	if caller.method == report.BySignal {
		return false
	}
	if caller.site.origin == afterNoCall && !caller.site.isTrampoline() {
		return true
	}
	size, isFixed := w.frameSize(frame.site)
	if !isFixed {
		return false
	}
	// A frame pointer leads a stale frame to the caller of a live one.
	if frame.sp+size != caller.sp {
		return true
	}
	return !frame.site.stopped && w.hasLaterCall(frame, caller.sp)
}

// hasLaterCall reports whether a frame, which ends at callerSP, has made another call with fewer arguments on the stack. That
// call is the later one, since the arguments of the frame's own call would have overwritten its return address.
func (w *Walker) hasLaterCall(frame *state, callerSP uint64) bool {
	const maxArguments = 256 // bytes
	const bytesPerWork = 32
	// Arguments are pushed below the saved registers. Above those lies room that may never be written.
	size := callerSP - frame.sp
	pushed := min(size-min(size, savedDepth(frame.site)), maxArguments)
	w.scanWork += int(pushed) / bytesPerWork
	for otherSP := frame.sp + w.cpu.StackAlign; otherSP <= frame.sp+pushed; otherSP += w.cpu.StackAlign {
		if other, fits := w.frameBetween(otherSP, callerSP); fits && w.inSameFunction(frame.site, other) {
			return true
		}
	}
	return false
}

// frameBetween returns the site of a frame that has made a call with the stack pointer at sp, if its caller's is then callerSP.
func (w *Walker) frameBetween(sp, callerSP uint64) (*site, bool) {
	saved, err := w.returnAddressAt(sp + uint64(w.cpu.ReturnSlot))
	if err != nil || !w.canBeReturnAddress(saved) || w.program.NotCode(saved) {
		return nil, false
	}
	s := w.returnTo(saved)
	if s.origin != afterCall {
		return nil, false
	}
	size, isFixed := w.frameSize(s)
	return s, isFixed && sp+size == callerSP
}

// savedDepth returns how far below the CFA the lowest saved register of a frame at s lies. The frame must have a row.
func savedDepth(s *site) uint64 {
	lowest := int64(0)
	for _, saved := range cmp.Or(s.row, s.codeRow).Saved {
		if saved.Kind == cfi.AtCFA {
			lowest = min(lowest, saved.Offset)
		}
	}
	return uint64(-lowest)
}

// inSameFunction takes a return address first. It goes by the symbols and tables where it can, since code analysis can take a tail call for a jump within one function.
func (w *Walker) inSameFunction(first, second *site) bool {
	if extent := w.program.Extent(first.lookup); extent.Kind == core.Function {
		return extent.Contains(second.lookup)
	}
	return w.analyzer.InSameFunction(first.pointer(), second.lookup)
}
