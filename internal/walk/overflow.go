package walk

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/report"
)

// A kernel can lose the pc of a thread whose stack pointer has run off its stack, and the innermost frames with it.
// A search finds the lowest frames that are left, but those may be stale. A recursion that fills the stack is not.

const (
	// maxOverrun is how far past its stack's end a stack pointer is taken to have run.
	maxOverrun = 16 << 20
	// sampledFrames is how many frames are looked at for a recursion.
	sampledFrames = 4096
	// fewestRounds is how often a call must be on the stack to be part of a recursion.
	fewestRounds = 3
)

// byRecursion is not among the strategies, and only says how such a frame was found.
var byRecursion = strategy{description: "a recursion that fills the stack up to where it overflowed; the dump lacks the frames beyond"}

// placedCall is a frame in short.
type placedCall struct{ pc, sp uint64 }

// startAfterOverflow puts first at the innermost frame that is sure to be live, or else at the lowest that a search finds.
func (w *Walker) startAfterOverflow(thread *core.Thread, first *state) bool {
	pointer, isKnown := thread.Regs.Get(w.cpu.SP)
	if !isKnown {
		return false
	}
	return w.searchAbove(w.cpu.StackAddress(pointer), first)
}

// searchAbove is startAfterOverflow for the address that a stack pointer stands for.
func (w *Walker) searchAbove(sp uint64, first *state) bool {
	stack := w.stackAbove(sp)
	if !w.scanWholeStack(stack, first) {
		return false
	}
	if skipped, isProved := firstLiveCall(w.sampleCalls(*first), sp, stack.Start); isProved {
		w.skipFrames(first, skipped)
		first.foundBy = &byRecursion
		first.method = report.ByChain
		first.trust = report.Derived
		first.mayFollowGap = true
	}
	return true
}

// resumeAfterOverflow goes on from a frame whose window was lost, but only at a frame that is sure to be live.
func (w *Walker) resumeAfterOverflow(sp uint64, caller *state) bool {
	isFound := w.searchAbove(sp, caller)
	return isFound && caller.foundBy == &byRecursion
}

// stackAbove returns the first writable memory above sp; empty if none is near.
func (w *Walker) stackAbove(sp uint64) core.Mapping {
	below, _ := w.mappings.Index(sp)
	for _, mapping := range w.mappings[below+1:] {
		if mapping.Start-sp >= maxOverrun {
			break
		}
		if stack := w.stackAround(mapping.Start); stack.End != 0 {
			return stack
		}
	}
	return core.Mapping{}
}

// scanWholeStack searches from a stack's bottom up. Large frames can leave much of it blank.
func (w *Walker) scanWholeStack(stack core.Mapping, first *state) bool {
	searchedTo := stack.Start
	for page := range w.survey(core.Mapping{Start: stack.Start, End: min(stack.End, stack.Start+maxOverrun)}) {
		if page.Start < searchedTo {
			continue
		}
		if w.scanFrom(page.Start, w.unknownCallee(stack), first) {
			return true
		}
		searchedTo = page.Start + maxScanDistance
	}
	return false
}

// sampleCalls returns the innermost frames from callee on; none if they lead to a bad frame, or through another build's code.
func (w *Walker) sampleCalls(callee state) (calls []placedCall) {
	var caller state
	for len(calls) < sampledFrames {
		if callee.site.forced {
			return nil
		}
		calls = append(calls, placedCall{pc: callee.PC, sp: callee.sp})
		if err := w.step(&callee, &caller); isBadFrame(err) {
			return nil
		} else if err != nil {
			break
		}
		callee = caller
	}
	return calls
}

// skipFrames moves frame outwards by steps that are known to work.
func (w *Walker) skipFrames(frame *state, count int) {
	for range count {
		var caller state
		_ = w.step(frame, &caller) // sampleCalls has taken it
		*frame = caller
	}
}

// recursion is those of a stack's calls that it has many times.
type recursion struct {
	rounds map[uint64]int // by pc
	// size is that of all their frames, and largestFrame that of the largest.
	size, largestFrame uint64
}

func recursionIn(calls []placedCall) recursion {
	r := recursion{rounds: map[uint64]int{}}
	for _, call := range calls {
		r.rounds[call.pc]++
	}
	for i := 1; i < len(calls); i++ {
		callee, caller := calls[i-1], calls[i]
		if r.has(callee) && caller.sp > callee.sp {
			r.size += caller.sp - callee.sp
			r.largestFrame = max(r.largestFrame, caller.sp-callee.sp)
		}
	}
	return r
}

func (r recursion) has(call placedCall) bool { return r.rounds[call.pc] >= fewestRounds }

// firstLiveCall returns the innermost of calls that belongs to a recursion which has run on to sp, below the stack's start.
func firstLiveCall(calls []placedCall, sp, stackStart uint64) (int, bool) {
	// A recursion that is over seldom ends so near to where one giant frame then does.
	const leastSizeToGap = 8
	// A CPU holds about eight frames in its registers, and up to two more are passed over here.
	const maxMissingFrames = 12
	r := recursionIn(calls)
	for i := range calls {
		if !r.has(calls[i]) {
			continue
		}
		// The room of the first frame that was lost can hold stale ones. A frame's pc is read from its callee's.
		calleeMayBeStale := calleeSP(calls, i) < stackStart+r.largestFrame
		if calleeMayBeStale {
			continue
		}
		isNear := calls[0].sp-sp <= r.size/leastSizeToGap
		distance := calls[i].sp - sp
		isFewFrames := distance <= maxMissingFrames*r.largestFrame
		return i, isNear || isFewFrames && goesOnBy(calls[i:], distance)
	}
	return 0, false
}

// calleeSP returns the stack pointer of the callee of calls[i], which must be a call that recurs.
func calleeSP(calls []placedCall, i int) uint64 {
	if i > 0 {
		return calls[i-1].sp
	}
	// The first one's callee is not listed, but is as large as that of the round before.
	same := roundLength(calls)
	calleeSize := calls[same].sp - calls[same-1].sp
	return calls[0].sp - min(calleeSize, calls[0].sp)
}

// roundLength returns the index at which the first of calls comes again, or zero.
func roundLength(calls []placedCall) int {
	return slices.IndexFunc(calls[1:], func(call placedCall) bool { return call.pc == calls[0].pc }) + 1
}

// goesOnBy reports whether further rounds like the innermost one would put a frame exactly this far below the first of calls.
func goesOnBy(calls []placedCall, distance uint64) bool {
	innermost := calls[0]
	length := roundLength(calls)
	if length == 0 || calls[length].sp <= innermost.sp {
		return false
	}
	period := calls[length].sp - innermost.sp
	return slices.ContainsFunc(calls[:length], func(call placedCall) bool {
		return (call.sp-innermost.sp+distance)%period == 0
	})
}
