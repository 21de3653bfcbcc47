package python

import (
	"cmp"
	"slices"
)

// Each call of the evaluator, _PyEval_EvalFrameDefault, keeps a record on the native stack that the interpreter's lists lead to.
// Its address is that call's anchor. It shows which thread and which native frame run some Python frames, with no name or id.

// threadState is the Python stack of one thread in one interpreter. Both its lists come innermost first.
type threadState struct {
	anchors []uint64
	// runs has the frames that each call of the evaluator runs. Only in 3.10 can it be longer or shorter than anchors.
	runs [][]*call
}

// threadStates returns those of all subinterpreters that run any Python. The error is the first that cost any.
func (r *reader) threadStates(runtime uint64) (states []*threadState, first error) {
	var addrs []uint64
	for interpreter := range r.list(r.word(runtime, FirstInterpreter), NextInterpreter) {
		for addr := range r.list(r.word(interpreter, FirstThread), NextThread) {
			if r.word(addr, ThreadInterpreter) != interpreter {
				r.fail("the thread state at %#x is not its interpreter's", addr)
				break
			}
			addrs = append(addrs, addr)
		}
	}
	first = r.takeError()
	// A list that runs in a circle has given some twice.
	slices.Sort(addrs)
	for _, addr := range slices.Compact(addrs) {
		state := r.threadState(addr)
		err := r.takeError()
		first = cmp.Or(first, err)
		if err == nil && len(state.runs) > 0 {
			states = append(states, state)
		}
	}
	return states, first
}

func (r *reader) threadState(addr uint64) *threadState {
	switch r.minor {
	case 10:
		return r.pairedByCount(addr)
	case 11:
		return r.dividedByCFrames(addr)
	case 12:
		return r.dividedByEntries(r.word(r.word(addr, ThreadCFrame), CFrameFrame))
	}
	return r.dividedByEntries(r.word(addr, ThreadFrame))
}

// dividedByEntries is for 3.12 and later. There the list of frames has an entry frame, on the native stack, below each run.
func (r *reader) dividedByEntries(innermost uint64) *threadState {
	// Lower values say that a thread, a generator or a frame object owns it.
	const firstEntryOwner, lastEntryOwner = 3, 4
	state := &threadState{}
	var run []*call
	for frame := range r.list(innermost, PreviousFrame) {
		owner := r.byteAt(frame + r.offsets[FrameOwner])
		if owner > lastEntryOwner {
			r.fail("the frame at %#x has no known owner", frame)
		}
		if owner < firstEntryOwner {
			run = r.appendCall(run, frame)
			continue
		}
		state.anchors = append(state.anchors, frame)
		state.runs = append(state.runs, run)
		run = nil
	}
	if len(run) > 0 {
		r.fail("the frames from %#x end before their evaluator's", innermost)
	}
	return state
}

func (r *reader) appendCall(run []*call, frame uint64) []*call {
	c := r.call(frame)
	if c == nil || c.isShim() {
		return run
	}
	return append(run, c)
}

// cFrames returns a thread's, innermost first. The last is its root, which is no anchor.
func (r *reader) cFrames(addr uint64) (all, anchors []uint64) {
	for cFrame := range r.list(r.word(addr, ThreadCFrame), PreviousCFrame) {
		all = append(all, cFrame)
		if r.minor == 10 && cFrame == addr+r.offsets[ThreadRootCFrame] {
			break
		}
	}
	return all, all[:max(len(all)-1, 0)]
}

// dividedByCFrames is for 3.11. There each C frame points at the innermost frame of its run, which ends where the next starts.
func (r *reader) dividedByCFrames(addr uint64) *threadState {
	all, anchors := r.cFrames(addr)
	state := &threadState{anchors: anchors}
	for i, cFrame := range anchors {
		next := r.word(all[i+1], CFrameFrame)
		hasReachedNext := next == 0
		var run []*call
		for frame := range r.list(r.word(cFrame, CFrameFrame), PreviousFrame) {
			if frame == next {
				hasReachedNext = true
				break
			}
			run = r.appendCall(run, frame)
		}
		if !hasReachedNext {
			r.fail("the frames of the evaluator at %#x do not lead to its caller's", cFrame)
		}
		state.runs = append(state.runs, run)
	}
	return state
}

// pairedByCount is for 3.10. There each frame has an evaluator of its own, but no pointer leads from one to the other.
func (r *reader) pairedByCount(addr uint64) *threadState {
	_, anchors := r.cFrames(addr)
	frames := slices.Collect(r.list(r.word(addr, ThreadFrame), PreviousFrame))
	state := &threadState{anchors: anchors}
	var run []*call
	for _, frame := range frames {
		// Only a frame that is being evaluated has no depth. The others are generators that pass
		// an exception on, or else have not started, like those that Cython makes for a profiler.
		isEvaluated := len(frames) <= len(anchors) || r.int32(frame, FrameStackDepth) < 0
		hasStarted := r.int32(frame, FrameInstruction) >= 0
		if isEvaluated || hasStarted {
			run = r.appendCall(run, frame)
		}
		if isEvaluated {
			state.runs = append(state.runs, run)
			run = nil
		}
	}
	if len(run) > 0 {
		state.runs = append(state.runs, run)
	}
	return state
}
