package render

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"corestack/internal/report"
)

const (
	// Shorter runs are as quick to read as a line about them.
	minRecursionRun = 4
	minRoleRun      = 2
)

// spanKind is how a run of frames is shown.
type spanKind uint8

const (
	shown spanKind = iota
	// recursion is frames that have all appeared further in. That covers
	// mutual and irregular recursion, and loses no call site.
	recursion
	handling
	startup
)

// likeness is equal for frames that read the same. Alike frames are one
// pointer, except on z/OS, where each has its own DSA.
type likeness struct {
	frame    *report.Frame
	address  report.Address
	function string
	method   report.Method
	trust    report.Trust
}

func likenessOf(frame *report.Frame) likeness {
	address := cmp.Or(frame.PC, frame.CallInstruction)
	if frame.DSA == nil || address == nil || frame.MayFollowGap || frame.Particulars != nil {
		return likeness{frame: frame}
	}
	return likeness{address: *address, function: frame.Function, method: frame.Method, trust: frame.Trust}
}

// span is the frames from first up to limit.
type span struct {
	kind         spanKind
	first, limit int
}

// fold divides a stack into runs. With explain, no frame that has particulars is folded.
func fold(frames []*report.Frame, explain bool, h hider) []span {
	var spans []span
	seen := map[likeness]bool{}
	var previous *report.Frame
	for i, frame := range frames {
		kind := shown
		switch {
		case frame.MayFollowGap, explain && frame.Particulars != nil:
		case frame.Role == report.Startup:
			kind = startup
		case frame.Role == report.Runtime, isWithinReport(frames, i):
			kind = handling
		case h.hides(frame):
			// It neither starts a recursion nor ends one.
			if len(spans) > 0 && spans[len(spans)-1].kind == recursion {
				kind = recursion
			}
		case frame == previous || seen[likenessOf(frame)]:
			kind = recursion
		default:
			seen[likenessOf(frame)] = true
		}
		previous = frame
		if len(spans) == 0 || spans[len(spans)-1].kind != kind {
			spans = append(spans, span{kind: kind, first: i})
		}
		spans[len(spans)-1].limit = i + 1
	}
	for i, s := range spans {
		run := frames[s.first:s.limit]
		isShortRecursion := s.kind == recursion && len(h.visible(run)) < minRecursionRun
		if isShortRecursion || len(run) < minRoleRun {
			spans[i].kind = shown
		}
	}
	return spans
}

// isWithinReport reports whether the i'th frame is the trampoline of a signal that a runtime raised and handled only to end the process.
func isWithinReport(frames []*report.Frame, i int) bool {
	if frames[i].Role != report.Trampoline || i == 0 || i+1 == len(frames) {
		return false
	}
	return frames[i-1].Role == report.Runtime && frames[i+1].Role == report.Runtime
}

// groupThreads gathers the threads with the same stack and the same wait, in order of first appearance. The crashed one stays alone.
func groupThreads(threads []report.Thread) [][]*report.Thread {
	var groups [][]*report.Thread
	byHash := map[uint64][]int{}
	var hash maphash.Hash
	for i := range threads {
		thread := &threads[i]
		if thread.Crashed {
			groups = append(groups, []*report.Thread{thread})
			continue
		}
		hash.Reset()
		maphash.WriteComparable(&hash, thread.Report)
		maphash.WriteComparable(&hash, waitLikenessOf(thread))
		for _, frame := range thread.Frames {
			like := likenessOf(frame)
			maphash.WriteComparable(&hash, like.frame)
			maphash.WriteComparable(&hash, like.address)
		}
		if thread.Registers != nil {
			hash.WriteString(string(thread.ID))
		}
		key := hash.Sum64()
		if at := slices.IndexFunc(byHash[key], func(group int) bool { return sameStack(groups[group][0], thread) }); at >= 0 {
			group := byHash[key][at]
			groups[group] = append(groups[group], thread)
			continue
		}
		byHash[key] = append(byHash[key], len(groups))
		groups = append(groups, []*report.Thread{thread})
	}
	return groups
}

func sameStack(a, b *report.Thread) bool {
	return a.Stop == b.Stop && a.StopDetail == b.StopDetail && a.WaitsIn == b.WaitsIn && a.Report == b.Report && waitLikenessOf(a) == waitLikenessOf(b) &&
		slices.EqualFunc(a.Frames, b.Frames, func(a, b *report.Frame) bool { return a == b || likenessOf(a) == likenessOf(b) })
}

// waitLikeness is equal for threads whose waits agree. Those of a pool may each sleep on an object of their own, so
// the object counts only if it has a name or an owner.
type waitLikeness struct {
	what     report.WaitKind
	isTimed  bool
	owner    report.ThreadID
	variable string
	address  report.Address
}

func waitLikenessOf(thread *report.Thread) waitLikeness {
	wait := thread.WaitsFor
	if wait == nil {
		return waitLikeness{}
	}
	variable, _, _ := strings.Cut(wait.Symbol, "+")
	like := waitLikeness{what: wait.What, isTimed: wait.Timed, owner: wait.Owner, variable: variable}
	if wait.Owner != "" && wait.Address != nil {
		like.address = *wait.Address
	}
	return like
}

// sharedWait returns the wait of a group's threads, without its object if that differs among them.
func sharedWait(group []*report.Thread) *report.Wait {
	first := group[0].WaitsFor
	waitsElsewhere := func(t *report.Thread) bool { return objectWords(t.WaitsFor) != objectWords(first) }
	if slices.ContainsFunc(group, waitsElsewhere) {
		return &report.Wait{What: first.What, Timed: first.Timed}
	}
	return first
}
