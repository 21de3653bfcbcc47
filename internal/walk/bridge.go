package walk

import (
	"corestack/internal/arch"
)

// A return address can be true although no call precedes it. An interpreter or a JIT may have pushed it, or its
// library may have been overwritten since the call. The frame chain then bears it out, by leading on to one that follows a call.

// link is where a frame is on the chain.
type link struct{ pc, sp, fp uint64 }

// isLeftToChain reports whether a frame must be stepped by the chain, since no table can be believed of it.
func (w *Walker) isLeftToChain(frame *state) bool {
	s := frame.site
	if s.forced && !s.stopped && !s.isTrampoline() {
		return w.cpu.Chained != arch.NoFrames
	}
	return s.followsNoCall() && w.chainBearsOut(frame)
}

// chainBearsOut reports whether the chain leads from a frame whose pc follows no call, up its stack, to one whose pc does.
func (w *Walker) chainBearsOut(frame *state) bool {
	var passed []link
	leadsOn := false
	for context, s := frame.Context, frame.site; w.mayBeBridged(s); {
		here := link{pc: s.pc, sp: context.Regs.Value[w.cpu.SP]}
		here.fp, _ = context.Regs.Get(w.cpu.FP)
		// Each link is followed once, however many frames lie below it.
		if known, ok := w.linksLeadOn[here]; ok {
			leadsOn = known
			break
		}
		passed = append(passed, here)
		context, s = w.nextLink(&context)
		if s == nil {
			break
		}
		leadsOn = s.origin == afterCall && !s.notCode || s.isTrampoline()
	}
	for _, l := range passed {
		w.linksLeadOn[l] = leadsOn
	}
	return leadsOn
}

// mayBeBridged reports whether s follows no call, and lies where a true return address of that kind can.
func (w *Walker) mayBeBridged(s *site) bool {
	if s.stopped || s.isConfirmed() {
		return false
	}
	// The file's bytes and tables may all be another build's, so only the mapping counts.
	if w.cpu.Chained != arch.NoFrames {
		mapping, _ := w.mappings.At(s.pc)
		return mapping.IsExecutable()
	}
	// A chain that is not guaranteed proves less, and serves only for code that no compiler has described.
	return !s.notCode && s.row == nil
}

// nextLink follows the chain by one frame. The site is nil unless that frame lies further up the same stack.
func (w *Walker) nextLink(from *arch.Context) (next arch.Context, _ *site) {
	if w.cpu.Chain(w.cpu, &from.Regs, w.words, &next) != nil {
		return next, nil
	}
	sp := w.cpu.StackAddress(from.Regs.Value[w.cpu.SP])
	nextSP := w.cpu.StackAddress(next.Regs.Value[w.cpu.SP])
	isAbove := nextSP > sp && nextSP <= w.stackAround(sp).End && nextSP%w.cpu.StackAlign == 0
	saved := next.PC & w.returnMask
	if !isAbove || !w.canBeReturnAddress(saved) {
		return next, nil
	}
	return next, w.returnTo(saved + w.cpu.ReturnOffset)
}
