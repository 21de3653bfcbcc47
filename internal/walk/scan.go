package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

const (
	// maxScanDistance bounds one search, and maxScanned the words of all searches and their trials together.
	maxScanDistance = 64 << 10
	maxScanned      = 4 << 20
	maxTrialSteps   = 64
)

// scan is the last resort, when no rule applies: it searches the stack for the
// callee's return address. Stale ones abound, so a candidate must follow a call
// that can lead to the callee, and the frames beyond it must hold together.
func (w *Walker) scan(callee, caller *state) bool {
	return callee.sp != 0 && w.scanFrom(callee.sp, callee, caller)
}

// scanLostStack serves a thread whose stack pointer ran off its stack, and whose pc the kernel then lost.
func (w *Walker) scanLostStack(thread *core.Thread, first *state) bool {
	const maxOverrun = 16 << 20
	pointer, known := thread.Regs.Get(w.cpu.SP)
	sp := w.cpu.StackAddress(pointer)
	above, _ := w.mappings.Index(sp)
	for above++; known && above < len(w.mappings) && w.mappings[above].Start-sp < maxOverrun; above++ {
		if stack := w.stackAround(w.mappings[above].Start); stack.End != 0 {
			return w.scanFrom(stack.Start, &state{site: w.stoppedAt(0), stack: stack}, first)
		}
	}
	return false
}

// scanFrom takes the first candidate that holds. If only missing code lies beyond
// that, and its address turns up again with frames to confirm it, the first was a copy.
func (w *Walker) scanFrom(start uint64, callee, caller *state) bool {
	stride, found := min(uint64(w.cpu.WordSize), w.cpu.StackAlign), false
	for slot := start; slot < min(callee.stack.End, start+maxScanDistance) && w.scanned < maxScanned; slot += stride {
		w.scanned++
		saved, err := w.words.At(slot, 0)
		if err != nil {
			break
		}
		if w.cpu.Window != nil {
			saved ^= w.cpu.Window.Cookie
		}
		if saved &= w.returnMask; w.program.NotCode(saved) || found && saved+w.cpu.ReturnOffset != caller.PC {
			continue
		}
		for _, context := range w.registersAt(slot, callee) {
			candidate := state{Context: context}
			candidate.PC = saved
			if w.accept(callee, &candidate, report.ByScan) != nil || candidate.site.origin != afterCall || !w.leadsTo(&candidate, callee) {
				break
			}
			holds, confirmed := w.holdsTogether(candidate)
			if candidate.mayFollowGap = true; holds && confirmed {
				*caller = candidate
				return true
			} else if holds && !found {
				*caller, found = candidate, true
			}
		}
	}
	return found
}

// registersAt returns what the caller's registers may be, if its callee saved the return address at slot.
func (w *Walker) registersAt(slot uint64, callee *state) []arch.Context {
	word := int64(w.cpu.WordSize)
	var regs arch.Regs
	if window := w.cpu.Window; window != nil {
		// The slot is i7, which follows the caller's stack pointer.
		var ins arch.Regs
		ins.Load(w.words, slot, -word, w.cpu.FP)
		saveArea := w.cpu.StackAddress(ins.Value[w.cpu.FP])
		if saveArea <= slot {
			return nil
		}
		window.Unwind(&ins, w.words, saveArea, &regs)
		return []arch.Context{{Regs: regs}}
	}
	sp := slot - uint64(w.cpu.ReturnSlot)
	regs.Set(w.cpu.SP, sp)
	if savedSP, _ := w.words.At(slot, word); w.cpu.SavesSP && savedSP != sp {
		return nil
	}
	bare := arch.Context{Regs: regs, SPIsFloor: w.cpu.ReturnSlot == 0}
	if w.cpu.FP == arch.NoReg {
		return []arch.Context{bare}
	}
	// If the caller needs its frame pointer, the callee pushed it first or left it alone.
	pushed, kept := bare, bare
	pushed.Regs.Load(w.words, slot, min(w.cpu.ReturnSlot, -word), w.cpu.FP)
	kept.Regs.Copy(w.cpu.FP, &callee.Regs, w.cpu.FP)
	return []arch.Context{bare, pushed, kept}
}

// leadsTo reports whether the call that a caller is in can be the one that its callee runs under.
func (w *Walker) leadsTo(caller, callee *state) bool {
	call := caller.site.call
	return caller.site.origin != afterCall || !call.Direct || callee.site.notCode || callee.site.isTrampoline() ||
		w.code.Reaches(call.Target, callee.site.lookup)
}

// holdsTogether walks on from a candidate. A stale frame's callers soon turn out
// to be damaged, or to be in the middle of a call to something else.
func (w *Walker) holdsTogether(callee state) (holds, confirmed bool) {
	var caller state
	for steps := range maxTrialSteps {
		w.scanned++
		if err := w.step(&callee, &caller); err != nil {
			kind, _ := w.explain(&callee, err)
			if kind == report.Outermost {
				return true, true
			}
			return steps > 0 && kind != report.BadFrame && !errors.Is(err, arch.ErrUnknownReg), confirmed
		}
		if !w.leadsTo(&caller, &callee) {
			return false, false
		}
		confirmed = confirmed || caller.site.origin == afterCall
		callee, caller = caller, callee
	}
	return true, true
}
