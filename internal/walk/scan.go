package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

const (
	// maxScanDistance is how many bytes one search covers.
	maxScanDistance = 64 << 10
	// maxScanWork bounds the words searched and the trial steps taken, in all searches together.
	maxScanWork = 4 << 20
	// maxTrialSteps is how far a trial walk must go to confirm a candidate without reaching the outermost frame.
	maxTrialSteps = 64
)

// verdict is what a trial walk says of a candidate for the caller.
type verdict uint8

const (
	// rejected says that the walk failed at once, or led to a bad frame or to a call of something else.
	rejected verdict = iota
	// plausible says that the walk went on, but through no return address that is known to follow a call.
	plausible
	// confirmed says that the walk reached such an address, the outermost frame, or maxTrialSteps.
	confirmed
)

// scan is the last resort, when no rule applies: it searches the stack for the
// callee's return address. Stale ones abound, so a candidate must follow a call
// that can lead to the callee, and a trial walk from it must go well.
func (w *Walker) scan(callee, caller *state) bool {
	return callee.sp != 0 && (w.guessByLinkRegister(callee, caller) || w.scanFrom(callee.sp, callee, caller))
}

// guessByLinkRegister takes a stopped function whose code is missing for one with no frame, if a trial walk confirms that.
func (w *Walker) guessByLinkRegister(callee, caller *state) bool {
	if !callee.site.stopped || w.cpu.Link == arch.NoReg || w.cpu.PrologueRenamesLink || w.hasCodeAt(callee.site.lookup) {
		return false
	}
	candidate := &state{}
	if w.applyRow(w.rowAtEntry, 0, &callee.Regs, &candidate.Context) != nil {
		return false
	}
	if !w.acceptCandidate(callee, candidate) || w.trialWalk(*candidate) != confirmed {
		return false
	}
	candidate.mayFollowGap = true
	*caller = *candidate
	return true
}

// unknownCallee stands in for the callee in a search for a first frame. Its pc is wild, so any call can lead to it.
func (w *Walker) unknownCallee(stack core.Mapping) *state {
	return &state{site: w.stoppedAt(0, arch.Mode{}), stack: stack}
}

// scanFrom searches upwards from start, and takes the first candidate that is not rejected. If that is only
// plausible, and the same return address is confirmed further up, the first was a copy and the later one is taken.
func (w *Walker) scanFrom(start uint64, callee, caller *state) bool {
	stride := min(uint64(w.cpu.WordSize), w.cpu.StackAlign)
	end := min(callee.stack.End, start+maxScanDistance)
	found := false
	for slot := start; slot < end && w.scanWork < maxScanWork; slot += stride {
		w.scanWork++
		saved, err := w.returnAddressAt(slot)
		if err != nil {
			break
		}
		if w.program.NotCode(saved) {
			continue
		}
		if found && saved+w.cpu.ReturnOffset != caller.site.pointer() {
			continue
		}
		candidate, result := w.bestCandidate(slot, saved, callee)
		if result == confirmed {
			*caller = *candidate
			return true
		}
		if result == plausible && !found {
			*caller = *candidate
			found = true
		}
	}
	return found
}

// returnAddressAt reads a word of the stack as a saved return address.
func (w *Walker) returnAddressAt(slot uint64) (uint64, error) {
	saved, err := w.words.At(slot, 0)
	if err != nil {
		return 0, err
	}
	if w.cpu.Window != nil {
		saved ^= w.cpu.Window.Cookie
	}
	return saved & w.returnMask, nil
}

// bestCandidate tries each set of registers that the caller may have, if its callee saved this
// return address at slot. It returns the first that is confirmed, or else the first that is plausible.
func (w *Walker) bestCandidate(slot, saved uint64, callee *state) (*state, verdict) {
	var best *state
	bestResult := rejected
	for _, context := range w.possibleContexts(slot, callee) {
		candidate := &state{Context: context}
		candidate.PC = saved
		// The contexts differ only in the frame pointer, so the others would fail here too.
		if !w.acceptCandidate(callee, candidate) {
			break
		}
		result := w.trialWalk(*candidate)
		candidate.mayFollowGap = true
		if result == confirmed {
			return candidate, confirmed
		}
		if result == plausible && best == nil {
			best = candidate
			bestResult = plausible
		}
	}
	return best, bestResult
}

// acceptCandidate asks more than accept does: the call before the return address must be seen, and able to lead to the callee.
func (w *Walker) acceptCandidate(callee, candidate *state) bool {
	if w.accept(callee, candidate, report.ByScan) != nil {
		return false
	}
	return candidate.site.origin == afterCall && w.canLeadTo(candidate.site, callee.site)
}

// possibleContexts returns what the caller's registers may be, if its callee saved the return address at slot.
func (w *Walker) possibleContexts(slot uint64, callee *state) []arch.Context {
	if w.cpu.Window != nil {
		return w.contextFromWindow(slot)
	}
	word := int64(w.cpu.WordSize)
	sp := slot - uint64(w.cpu.ReturnSlot)
	// Where a function saves its caller's stack pointer too, the two must agree.
	nextWord, _ := w.words.At(slot, word)
	if w.cpu.SavesSP && nextWord != sp {
		return nil
	}

	// Where the slot's place in a frame varies, it gives only the least that the stack pointer can be.
	withoutFP := arch.Context{SPIsFloor: w.cpu.ReturnSlot == 0}
	withoutFP.Regs.Set(w.cpu.SP, sp)
	if w.cpu.FP == arch.NoReg {
		return []arch.Context{withoutFP}
	}
	// If the caller needs its frame pointer, the callee saved it just below the return address, or left it alone.
	withSavedFP := withoutFP
	withSavedFP.Regs.Load(w.words, slot, min(w.cpu.ReturnSlot, -word), w.cpu.FP)
	withCalleeFP := withoutFP
	withCalleeFP.Regs.Copy(w.cpu.FP, &callee.Regs, w.cpu.FP)
	return []arch.Context{withoutFP, withSavedFP, withCalleeFP}
}

// contextFromWindow is possibleContexts for a slot in a saved register window. The word
// before the slot is then the callee's frame pointer, which is the caller's stack pointer.
func (w *Walker) contextFromWindow(slot uint64) []arch.Context {
	var callee arch.Regs
	callee.Load(w.words, slot, -int64(w.cpu.WordSize), w.cpu.FP)
	callerWindow := w.cpu.StackAddress(callee.Value[w.cpu.FP])
	if callerWindow <= slot {
		return nil
	}
	var caller arch.Context
	w.cpu.Window.Unwind(&callee, w.words, callerWindow, &caller.Regs)
	return []arch.Context{caller}
}

// trialWalk walks on from a candidate. A stale frame's callers soon turn out
// to be damaged, or to be in the middle of a call to something else.
func (w *Walker) trialWalk(callee state) verdict {
	var caller state
	soFar := rejected // until one step has worked
	for range maxTrialSteps {
		w.scanWork++
		if err := w.step(&callee, &caller); err != nil {
			return w.endTrial(&callee, err, soFar)
		}
		if !w.canLeadTo(caller.site, callee.site) {
			return rejected
		}
		if caller.site.origin == afterCall {
			soFar = confirmed
		} else if soFar == rejected {
			soFar = plausible
		}
		callee, caller = caller, callee
	}
	return confirmed
}

// endTrial returns the verdict of a trial walk that ended at last with err, given what its steps had shown.
func (w *Walker) endTrial(last *state, err error, soFar verdict) verdict {
	stop, _ := w.stopReason(last, err)
	switch {
	case stop == report.Outermost:
		return confirmed
	case stop == report.BadFrame:
		return rejected
	case errors.Is(err, arch.ErrUnknownReg):
		return rejected // another of the possible contexts may have the register
	}
	return soFar
}
