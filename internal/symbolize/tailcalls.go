package symbolize

import (
	"slices"

	"corestack/internal/report"
)

// maxTailFrames bounds those that are added to one stack.
const maxTailFrames = 100_000

// WithTailCalls returns a stack's named frames together with the functions that left by a tail call between them.
// It comes after everything that judges a stack, since such frames vary with the debug information that is at hand.
func (n *Names) WithTailCalls(frames []*report.Frame) []*report.Frame {
	if !n.hasTailCalls {
		return frames
	}
	var all []*report.Frame
	copied := 0
	var callee *report.Frame
	var afterCallee int
	for i, frame := range frames {
		isRepeat := i > 1 && frame == frames[i-1] && frame == frames[i-2] && copied < i-1
		if isRepeat {
			afterCallee = i + 1
			continue
		}
		caller, isNative := n.origins[frame]
		if !isNative {
			continue
		}
		if callee != nil && len(all)-copied < maxTailFrames {
			if tailCalls := n.tailFrames(callee, frame, caller.naming); tailCalls != nil {
				all = append(append(all, frames[copied:afterCallee]...), tailCalls...)
				copied = afterCallee
			}
		}
		callee, afterCallee = frame, i+1
		if frame.Inlined {
			callee = nil
		}
	}
	if all == nil {
		return frames
	}
	return append(all, frames[copied:]...)
}

// tailFrames returns the frames that lie between two named ones, innermost first.
func (n *Names) tailFrames(callee, caller *report.Frame, callerNaming *naming) (frames []*report.Frame) {
	role := report.Program
	if callee.Role == caller.Role {
		role = caller.Role
	}
	for _, named := range n.nameTailCalls(link{callee: n.origins[callee].physical, caller: callerNaming.physical}, callerNaming) {
		if named.site == nil || !named.site.IsTailCall {
			continue
		}
		for _, frame := range named.frames {
			frame = n.inRole(frame, role)
			frame.TailCall = true
			frames = append(frames, frame)
		}
	}
	return frames
}

// nameTailCalls names the jumps on a link's route, innermost first.
func (n *Names) nameTailCalls(l link, caller *naming) []*naming {
	r := n.routes[l]
	if r == nil {
		return nil
	}
	namings := make([]*naming, len(r.tailCalls))
	for i, jump := range slices.Backward(r.tailCalls) {
		namings[i] = n.namings[jump]
		if called := n.folds[jump].calledBy(caller); called != nil {
			namings[i] = called
		}
		caller = namings[i]
	}
	return namings
}
