package walk

import (
	"fmt"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

// A dump can have all of a thread's registers but its stack pointer. Each return address on the thread's own stack then
// stands for one value of it. Most are stale, so a value is taken only if it alone gives a sound chain of calls.

const (
	// maxChains is how many sound chains are collected for one thread. With more, none is taken.
	maxChains = 16
	// maxThreadWork is the share of maxScanWork that one thread may have.
	maxThreadWork = maxScanWork / 8
)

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

// spFromChains returns the candidate whose chain of calls is live, if that can be told.
func (w *Walker) spFromChains(first *state, candidates []uint64, workLimit int) (foundSP, error) {
	chains, hasBroken, err := w.soundChains(first, candidates, leads, workLimit)
	switch {
	case err != nil:
		return foundSP{}, err
	case len(chains) > 1:
		return foundSP{}, ambiguous(first, chains)
	case len(chains) == 1 && chains[0].soundness == whole:
		return foundSP{sp: chains[0].sp, trust: report.Derived, how: "alone gives a sound chain of calls on its own stack"}, nil
	case len(chains) == 1:
		return guessedSP(chains[0]), nil
	case hasBroken:
		return foundSP{}, noSP("each chain of calls on its stack that leads to this frame is broken")
	}

	// The function may have been called through a pointer. Then any such call further out fits too, so the longest chain is taken.
	chains, _, err = w.soundChains(first, candidates, mayLead, workLimit)
	if err != nil {
		return foundSP{}, err
	}
	if len(chains) == 0 {
		return foundSP{}, noSP("no chain of calls on its stack leads to this frame")
	}
	longest := chains[0]
	for _, other := range chains[1:] {
		if isTail := slices.Contains(longest.callers, other.callers[0]); !isTail {
			return foundSP{}, ambiguous(first, chains)
		}
	}
	if w.hasOtherCallee(first, longest, candidates) {
		return foundSP{}, noSP("its stack has no call that is known to lead to this frame; it may be running on another")
	}
	return guessedSP(longest), nil
}

// hasOtherCallee reports whether the stack also has another function's frame under the innermost call of a chain.
func (w *Walker) hasOtherCallee(first *state, c chain, candidates []uint64) bool {
	firstSize := c.callers[0] - c.sp
	for _, sp := range candidates {
		otherSP := sp + firstSize
		if otherSP >= c.callers[0] {
			break
		}
		if other, fits := w.frameBetween(otherSP, c.callers[0]); fits && !w.inSameFunction(other, first.site) {
			return true
		}
	}
	return false
}

func guessedSP(c chain) foundSP {
	return foundSP{sp: c.sp, trust: report.Guessed, how: "gives the likeliest chain of calls on its own stack"}
}

func ambiguous(first *state, chains []chain) error {
	options := make([]string, len(chains))
	for i, c := range chains {
		options[i] = fmt.Sprintf("--sp %#x", c.sp)
	}
	return noSP("nothing shows which of %d chains of calls on its stack is live; see each with --thread, --pc %#x and %s",
		len(chains), first.PC, strings.Join(options, " or "))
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
	frame := w.analyzer.Before(first.site.pc)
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

// candidateSPs returns, lowest first, each stack pointer with which a frame of this size would return into code.
func (w *Walker) candidateSPs(stack core.Mapping, frameSize uint64, workLimit int) (candidates []uint64) {
	// These take about as long as a step of a walk.
	const blankBytesPerWork, usedBytesPerWork = 2048, 64
	w.scanWork += int(min((stack.End-stack.Start)/blankBytesPerWork, maxThreadWork))
	if w.scanWork >= workLimit {
		return nil
	}
	word := uint64(w.cpu.WordSize)
	stride := min(word, w.cpu.StackAlign)
	stack.Start -= stack.Start % stride
	for page := range w.survey(stack) {
		w.scanWork += len(page.Data) / usedBytesPerWork
		if w.scanWork >= workLimit {
			return nil
		}
		size := uint64(len(page.Data))
		for offset := uint64(0); offset < size; offset += stride {
			slot := page.Start + offset
			saved := w.cpu.UintAt(page.Data, offset, w.cpu.WordSize)
			if runsIntoNextPage := offset+word > size; runsIntoNextPage {
				saved = w.words.Field(slot, 0)
			}
			if w.canBeReturnAddress(saved) && !w.program.NotCode(saved) {
				candidates = append(candidates, slot-uint64(w.cpu.ReturnSlot)-frameSize)
			}
		}
	}
	return candidates
}

// soundChains returns the whole and the partial chains whose innermost call has this fit, lowest first.
func (w *Walker) soundChains(first *state, candidates []uint64, fit callFit, workLimit int) (chains []chain, hasBroken bool, err error) {
	for _, sp := range candidates {
		w.scanWork++
		switch c := w.followChain(w.withSP(first, sp), fit, workLimit); c.soundness {
		case whole, partial:
			chains = append(chains, c)
		case broken:
			hasBroken = true
		}
		if len(chains) > maxChains || w.scanWork >= workLimit {
			return nil, false, errTooMuchWork
		}
	}
	return chains, hasBroken, nil
}
