package python

import "slices"

// threadState is the Python stack of one thread in one interpreter. Its lists come innermost first.
type threadState struct {
	addr uint64
	// cFrames lacks the root. After an error it still has the first.
	cFrames []uint64
	anchors []uint64
	// runs has the frames that each call of the evaluator runs. Only in 3.10 can it be longer or shorter than anchors.
	runs [][]*call
	// err says why there are no anchors and runs.
	err error
}

// threadStates returns those of all subinterpreters, as far as their lists can be read.
func (r *reader) threadStates(runtime uint64) (states []*threadState, err error) {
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
	err = r.takeError()
	// A list that runs in a circle has given some twice.
	slices.Sort(addrs)
	for _, addr := range slices.Compact(addrs) {
		var newestCFrame uint64
		if r.hasCFrames() {
			newestCFrame = r.word(addr, ThreadCFrame)
		}
		states = append(states, r.threadState(addr, newestCFrame))
	}
	return states, err
}

func (l *layout) hasCFrames() bool { return l.minor <= 12 }

func (r *reader) threadState(addr, newestCFrame uint64) *threadState {
	state := &threadState{addr: addr}
	if r.hasCFrames() {
		state.cFrames = r.cFrames(addr, newestCFrame)
	}
	switch r.minor {
	case 10:
		r.pairByCount(state)
	case 11:
		r.divideByCFrames(state)
	case 12:
		r.divideByEntries(state, r.word(newestCFrame, CFrameFrame))
	default:
		r.divideByEntries(state, r.word(addr, ThreadFrame))
	}
	if state.err = r.takeError(); state.err != nil {
		state.anchors = nil
		state.runs = nil
	}
	return state
}

// cFrames returns those of a thread, from the newest up to its root.
func (r *reader) cFrames(addr, newest uint64) (cFrames []uint64) {
	for cFrame := range r.list(newest, PreviousCFrame) {
		if cFrame == addr+r.offsets[ThreadRootCFrame] {
			return cFrames
		}
		cFrames = append(cFrames, cFrame)
	}
	r.fail("the evaluators of the thread state at %#x do not lead back to it", addr)
	return cFrames
}

// divideByEntries is for 3.12 and later. There the list of frames has an entry frame, on the native stack, below each run.
func (r *reader) divideByEntries(state *threadState, innermost uint64) {
	// Lower values say that a thread, a generator or a frame object owns it.
	const firstEntryOwner, lastEntryOwner = 3, 4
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
}

func (r *reader) appendCall(run []*call, frame uint64) []*call {
	c := r.call(frame)
	if c == nil || c.isShim() {
		return run
	}
	return append(run, c)
}

// divideByCFrames is for 3.11. There each C frame points at the innermost frame of its run, which ends where the next starts.
func (r *reader) divideByCFrames(state *threadState) {
	state.anchors = state.cFrames
	for _, cFrame := range state.cFrames {
		next := r.word(r.word(cFrame, PreviousCFrame), CFrameFrame)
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
}

// pairByCount is for 3.10. There each frame has an evaluator of its own, but no pointer leads from one to the other.
func (r *reader) pairByCount(state *threadState) {
	state.anchors = state.cFrames
	frames := slices.Collect(r.list(r.word(state.addr, ThreadFrame), PreviousFrame))
	var run []*call
	for _, frame := range frames {
		// Only a frame that is being evaluated has no depth. Of the others, a generator that passes an
		// exception on counts as executing. The rest are starting or ending, or are what Cython makes for a profiler.
		isEvaluated := len(frames) <= len(state.anchors) || r.int32(frame, FrameStackDepth) < 0
		if isEvaluated || r.isExecuting(frame) {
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
	// One evaluator may be starting or ending, and greenlet adds a C frame.
	const mostSpare = 2
	if len(state.anchors) > len(state.runs)+mostSpare && !r.endsAtThrow(frames) {
		r.fail("the thread state at %#x has far fewer frames than evaluators", state.addr)
	}
}

func (r *reader) isExecuting(frame uint64) bool {
	const executing = 0 // FRAME_EXECUTING
	return r.byteAt(frame+r.offsets[FrameState]) == executing
}

// endsAtThrow reports whether the outermost frame is a generator that passes an exception on. In 3.10.0 that has no link to its caller.
func (r *reader) endsAtThrow(frames []uint64) bool {
	if len(frames) == 0 {
		return false
	}
	outermost := frames[len(frames)-1]
	return r.isExecuting(outermost) && r.int32(outermost, FrameStackDepth) >= 0
}
