package walk

import "corestack/internal/core"

// origin is what the code before a return address shows.
type origin uint8

const (
	// afterCall is also left in a site that was stopped, unless that is in a trampoline.
	afterCall origin = iota
	afterNoCall
	codeUnavailable
)

// findCall looks for the call before a return address, and moves the lookup address back
// into it, since a call that never returns can be a function's last instruction.
func (w *Walker) findCall(s *site) {
	inCall := w.cpu.InsideCall(s.pc)
	call, found := w.cpu.CallBefore(s.pointer(), w.program.Code)
	switch {
	case found:
		s.origin = afterCall
		s.call = call
		w.program.ResolveTransfer(s.pc-call.LenWithSlot(), &s.call)
		s.lookup = inCall
	case !w.hasCodeAt(inCall):
		s.origin = codeUnavailable
		s.lookup = inCall
	default:
		// The lookup address stays. As at a signal trampoline, the bytes before may belong to another function.
		s.origin = afterNoCall
		if at, jump, isComputed := w.findComputedCall(s.pc, s.mode.InThumb); isComputed {
			s.origin = afterCall
			s.call = jump
			s.lookup = at
		}
	}
}

// followsDirectCall reports whether a call precedes s, and states its target.
func (s *site) followsDirectCall() bool { return s.origin == afterCall && s.call.Direct }

// followsNoCall reports whether no call can have left s, going by the code that is at hand.
func (s *site) followsNoCall() bool { return s.notCode || !s.stopped && s.origin == afterNoCall }

// calls reports whether the call at one site is known to enter the function of another.
func (w *Walker) calls(caller, callee *site) bool {
	extent := w.program.Extent(callee.lookup)
	if extent.Kind != core.Function {
		return false
	}
	return caller.followsDirectCall() && caller.call.Target == extent.Start
}

// CallFits reports whether the call in a stack's i'th frame may have led to the frame before it. Both must have activations.
func (w *Walker) CallFits(stack *Stack, i int) bool {
	caller, callee := stack.Frames[i], stack.Frames[i-1]
	if stack.Activations[i].Stopped || caller.MayFollowGap {
		return true
	}
	// Only code analysis can follow a tail call.
	if !w.cpu.CanAnalyze() {
		return true
	}
	if stack.Activations[i-1].Stopped {
		// After a trap, the pc may lie past the function's end.
		return w.canLeadTo(w.returnTo(caller.Pointer()), w.stoppedAt(callee.Lookup, stack.Activations[i-1].Mode))
	}
	return w.canLeadTo(w.returnTo(caller.Pointer()), w.returnTo(callee.Pointer()))
}

// canLeadTo reports whether the call at one site may have led to another, perhaps through tail calls.
func (w *Walker) canLeadTo(caller, callee *site) bool {
	// A call with no known target may have gone anywhere.
	if !caller.followsDirectCall() {
		return true
	}
	// No path through the code shows the way to a wild pc, or to a trampoline.
	if callee.notCode || callee.isTrampoline() {
		return true
	}
	return w.analyzer.Reaches(caller.call.TargetPointer(), callee.lookup)
}
