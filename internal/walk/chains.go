package walk

import (
	"fmt"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/report"
)

// Each return address on a thread's own stack stands for one value of the stack pointer that the dump lacks.
// Most are stale, so a value is taken only if it alone gives a sound chain of calls.

const (
	// maxChains is how many sound chains are collected for one thread. With more, none is taken.
	maxChains = 16
	// maxThreadWork is the share of maxScanWork that one thread may have.
	maxThreadWork = maxScanWork / 8
)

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
