package walk

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

// A dump can have all of a thread's registers but its stack pointer. That is then worked out from another register, or from the stack.

// StackFinder returns the memory that a thread was given for its stack.
type StackFinder func(*core.Thread) (core.Mapping, bool)

// foundSP is a stack pointer that was worked out.
type foundSP struct {
	sp    uint64
	trust report.Trust
	// how completes "with the stack pointer that".
	how string
}

// lacksSP reports whether a first frame has no stack pointer, and cannot do without.
func (w *Walker) lacksSP(first *state) bool {
	// Only where a call pushes the return address does that show where the frame ends.
	if first.Regs.Known.Has(w.cpu.SP) || w.cpu.Link != arch.NoReg {
		return false
	}
	return w.step(first, &state{}) != nil
}

// walkWithoutSP is walkFrom for such a frame.
func (w *Walker) walkWithoutSP(thread *core.Thread, first *state, request Request) Stack {
	found, err := w.findSP(thread, first)
	if err != nil {
		stack := w.walkFrom(first, request)
		stack.Stop, stack.Detail = w.stopReason(first, err)
		return stack
	}
	// The first frame's pc is as the dump has it. Only its callers rest on what was found.
	innermost := first.frame()
	start := w.withSP(first, found.sp)
	start.trust = found.trust
	stack := w.walkFrom(start, request)
	stack.Frames[0] = innermost
	if request.Explain && len(stack.Activations) > 0 {
		stack.Activations[0].How = "the thread's registers, with the stack pointer that " + found.how
	}
	return stack
}

func (w *Walker) withSP(first *state, sp uint64) *state {
	start := *first
	start.Regs.Set(w.cpu.SP, sp)
	w.placeOnStack(&start)
	return &start
}

// noSP ends the walk of a thread whose stack pointer was not found.
func noSP(format string, args ...any) error {
	return report.NoUnwindRule.Because("the dump lacks this thread's stack pointer, and "+format, args...)
}

var errTooMuchWork = noSP("the search for it has met a limit")

func (w *Walker) findSP(thread *core.Thread, first *state) (foundSP, error) {
	if !w.hasCodeAt(first.site.lookup) {
		return foundSP{}, noSP("the file that holds its code is not at hand")
	}
	size, isKnown := w.frameSize(first.site)
	if !isKnown {
		return foundSP{}, noSP("nothing gives the size of its frame")
	}
	if found, ok := w.spFromRegister(first, size); ok {
		return found, nil
	}
	stack, isKnown := w.FindStack(thread)
	if !isKnown {
		return foundSP{}, noSP("nothing shows which stack is its own")
	}
	workLimit := min(w.scanWork+maxThreadWork, maxScanWork)
	candidates := w.candidateSPs(stack, size, workLimit)
	if w.scanWork >= workLimit {
		return foundSP{}, errTooMuchWork
	}
	return w.spFromChains(first, candidates, workLimit)
}

// frameSize returns how far the caller's stack pointer lies above that of a frame at s, if that is always the same.
func (w *Walker) frameSize(s *site) (uint64, bool) {
	rows := []*cfi.Row{s.row}
	// A table's row can be stale where a frame was stopped.
	if s.stopped || !w.countsFromSP(s.row) {
		w.codeRowAt(s)
		rows = []*cfi.Row{s.codeRowBySP, s.row}
	}
	i := slices.IndexFunc(rows, w.countsFromSP)
	if i < 0 {
		return 0, false
	}
	return uint64(rows[i].CFA.Offset - w.cpu.CFAOffset), true
}

func (w *Walker) countsFromSP(row *cfi.Row) bool {
	return leadsToCaller(row) && row.CFA.Kind == cfi.RegOffset && row.CFA.Source == w.cpu.SP
}

// spFromRegister uses a register that the code has pointed into its own frame, as at a system call's argument.
func (w *Walker) spFromRegister(first *state, frameSize uint64) (foundSP, bool) {
	frame := w.analyzer.Before(first.site.pc, first.site.mode)
	if frame == nil {
		return foundSP{}, false
	}
	for reg := range first.Regs.Known.All {
		offset, isKnown := frame.CFAFrom(reg)
		if !isKnown {
			continue
		}
		sp := first.Regs.Value[reg] + uint64(offset-w.cpu.CFAOffset) - frameSize
		if w.step(w.withSP(first, sp), &state{}) == nil {
			return foundSP{sp: sp, trust: report.Derived, how: "follows from " + w.registerName(reg)}, true
		}
	}
	return foundSP{}, false
}
