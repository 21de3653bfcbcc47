package symbolize

import (
	"slices"

	"corestack/internal/format/debuginfo"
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

// otherThanCalled returns the frames that are named after another function than a call site of their caller's.
func (n *Names) otherThanCalled(links []link) (frames []*walk.Frame) {
	for _, l := range links {
		r := n.routes[l]
		if !r.isDirect && r.tailCalls == nil {
			continue
		}
		chain := slices.Concat([]*walk.Frame{l.callee}, r.tailCalls, []*walk.Frame{l.caller})
		for i, frame := range chain[:len(chain)-1] {
			isOther := func(caller candidate) bool { return n.isOtherThanCalled(frame, caller.site) }
			if slices.ContainsFunc(n.candidatesOf(chain[i+1]), isOther) {
				frames = append(frames, frame)
			}
		}
	}
	return frames
}

// candidatesOf returns all that a frame may be.
func (n *Names) candidatesOf(frame *walk.Frame) []candidate {
	if f := n.folds[frame]; f != nil {
		return f.candidates
	}
	return []candidate{{naming: n.namings[frame]}}
}

// isOtherThanCalled finds a function that gold has folded, and whose local symbol it has dropped.
func (n *Names) isOtherThanCalled(frame *walk.Frame, site *debuginfo.CallSite) bool {
	symbols := n.symbolsAt(frame.Lookup)
	if site == nil || site.Callee.Name == "" || symbols == nil || !n.modules.At(frame.Lookup).File().MayBeFolded() {
		return false
	}
	function := n.origins[n.namings[frame].function()].call
	if site.IsLocal {
		return site.Callee.Declaration != function.Declaration
	}
	return !newSymbolIndex(symbols).has(site.Callee)
}
