package symbolize

import (
	"slices"

	"corestack/internal/report"
)

const (
	// maxTailFrames bounds those that are added to one stack.
	maxTailFrames = 100_000
	// maxSpliced bounds the search for a frame's caller.
	maxSpliced = 64
)

// WithTailCalls returns a stack's named frames together with the functions that left by a tail call between them.
// It comes after everything that judges a stack, since such frames vary with the debug information that is at hand.
func (n *Names) WithTailCalls(frames []*report.Frame) []*report.Frame {
	if len(n.jumps) == 0 {
		return frames
	}
	// all stays empty until the first tail call. It has the frames before copied, and what was added among them.
	var all []*report.Frame
	copied := 0
	type pair struct{ callee, caller *report.Frame }
	between := map[pair][]*report.Frame{}
	for i, callee := range frames {
		if callee.Inlined || len(all)-copied >= maxTailFrames {
			continue
		}
		p := pair{callee: callee, caller: n.firstNative(frames[i+1:])}
		tailCalls, isKnown := between[p]
		if !isKnown {
			tailCalls = n.tailFrames(p.callee, p.caller)
			between[p] = tailCalls
		}
		if tailCalls != nil {
			all = append(all, frames[copied:i+1]...)
			all = append(all, tailCalls...)
			copied = i + 1
		}
	}
	if all == nil {
		return frames
	}
	return append(all, frames[copied:]...)
}

// firstNative passes over the frames that were spliced in. It may return nil.
func (n *Names) firstNative(frames []*report.Frame) *report.Frame {
	for _, frame := range frames[:min(len(frames), maxSpliced)] {
		if _, isNative := n.origins[frame]; isNative {
			return frame
		}
	}
	return nil
}

// tailFrames returns the frames that lie between two named ones, innermost first.
func (n *Names) tailFrames(callee, caller *report.Frame) (frames []*report.Frame) {
	above, below := n.origins[callee].naming, n.origins[caller].naming
	if above == nil || below == nil {
		return nil
	}
	role := report.Program
	if callee.Role == caller.Role {
		role = caller.Role
	}
	for _, named := range n.nameTailCalls(link{callee: above.physical, caller: below.physical}, below) {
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
