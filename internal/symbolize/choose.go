package symbolize

import (
	"slices"

	"corestack/internal/walk"
)

// This file picks, among the functions that share a frame's code, the one that its caller called.

// calledBy returns the candidate that a caller's call site names, or nil. The fold and the caller may be nil too.
func (f *fold) calledBy(caller *naming) *naming {
	if f == nil || caller == nil || caller.site == nil || caller.site.Callee.Name == "" {
		return nil
	}
	called := caller.site.Callee
	identity := identityOf(called)
	for _, c := range f.candidates {
		if c.declaration == called.Declaration && c.identity == identity {
			return c.naming
		}
	}
	return f.named(identity)
}

// named returns the only candidate with an identity, or nil.
func (f *fold) named(identity string) (found *naming) {
	for _, c := range f.candidates {
		if c.identity != identity || identity == "" { // a candidate with none cannot be singled out
			continue
		}
		if found != nil {
			return nil
		}
		found = c.naming
	}
	return found
}

// chooseAmongFolded returns the naming of each frame of a stack, or nil if no frame has several. It
// starts with the outermost, since which function a frame is decides which one it has called.
func (n *Names) chooseAmongFolded(frames []*walk.Frame) []*naming {
	if len(n.folds) == 0 {
		return nil
	}
	chosen := make([]*naming, len(frames))
	type question struct {
		frame  *walk.Frame
		caller *naming
	}
	answers := map[question]*naming{}
	var caller *naming
	for i, frame := range slices.Backward(frames) {
		q := question{frame: frame, caller: caller}
		if answers[q] == nil {
			answers[q] = n.choose(frame, caller)
		}
		chosen[i] = answers[q]
		caller = chosen[i]
	}
	return chosen
}

func (n *Names) choose(frame *walk.Frame, caller *naming) *naming {
	f := n.folds[frame]
	if f == nil || caller == nil {
		return n.namings[frame]
	}
	l := link{callee: frame, caller: caller.physical}
	r := n.routes[l]
	if r == nil || r.call == nil {
		return n.namings[frame]
	}
	innermostCaller := caller
	if tailCalls := n.nameTailCalls(l, caller); len(tailCalls) > 0 {
		innermostCaller = tailCalls[0]
	}
	if called := f.calledBy(innermostCaller); called != nil {
		return called
	}
	// Each import has a stub of its own, even where the library has folded them.
	if n.isImport(r.call) {
		if called := f.named(symbolIdentity(n.calledName(l))); called != nil {
			return called
		}
	}
	isCallerKnown := caller.function().Folding == nil || caller.function().FollowsFromCaller
	if isCallerKnown && n.isOnlyCall(l) {
		return f.implied
	}
	return n.namings[frame]
}
