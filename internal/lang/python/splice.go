package python

import (
	"cmp"
	"slices"

	"corestack/internal/core"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// splicer puts Python frames into one thread's stack.
type splicer struct {
	*interpreter
	stack *symbolize.Stack
	// memory is that of the physical frames, or of the first few.
	memory []core.Mapping
	// holders has the physical frame whose memory each anchor lies in.
	holders map[uint64]int
	runs    []placedRun
}

// placedRun is what one call of the evaluator runs, with its place in the stack.
type placedRun struct {
	calls  []*call
	anchor uint64
	// before is the named frame that follows the calls. runsThem says that it is their evaluator's, and not the end of a gap.
	before   int
	runsThem bool
	// followsGap says that Python frames further in have no place in the stack.
	followsGap bool
}

func (in *interpreter) splice(stack *symbolize.Stack, memory []core.Mapping) {
	s := &splicer{interpreter: in, stack: stack, memory: memory, holders: map[uint64]int{}}
	for _, state := range s.findStates(in.anchors) {
		s.place(s.withoutPrologue(state))
	}
	// The runs of subinterpreters lie between each other's.
	slices.SortStableFunc(s.runs, func(a, b placedRun) int {
		return cmp.Or(cmp.Compare(a.before, b.before), cmp.Compare(a.anchor, b.anchor))
	})
	insertions := make([]symbolize.Insertion, len(s.runs))
	for i, run := range s.runs {
		insertions[i] = symbolize.Insertion{Before: run.before, Frames: s.framesOf(run)}
	}
	stack.Splice(insertions...)
}

// findStates returns the thread states that have an anchor in this thread's stack, and notes which frame holds each anchor.
func (s *splicer) findStates(index anchorIndex) (states []*threadState) {
	isFound := map[*threadState]bool{}
	note := func(state *threadState) {
		if !isFound[state] {
			isFound[state] = true
			states = append(states, state)
		}
	}
	for physical, frame := range s.memory {
		for _, a := range index.between(frame.Start, frame.End) {
			s.holders[a.addr] = physical
			note(a.state)
		}
	}
	if endsEarly := s.stack.Physical.Stop != report.Outermost; endsEarly && len(s.memory) > 0 {
		last := s.memory[len(s.memory)-1].Start
		for _, a := range index.between(last, s.restOfStack(last)) {
			note(a.state)
		}
	}
	return states
}

// place finds the place of each run of a thread state.
func (s *splicer) place(state *threadState) {
	anchors, runs := s.pair(state)
	if len(anchors) != len(runs) {
		s.addBeyond(slices.Concat(runs...))
		return
	}
	// held counts the runs up to the outermost that the stack holds.
	held := len(anchors)
	for held > 0 && !s.isHeld(anchors[held-1]) {
		held--
	}
	followsGap := false
	for i, addr := range anchors[:held] {
		// Such a run lies above where the walk started.
		if !s.isHeld(addr) {
			followsGap = true
			continue
		}
		if len(runs[i]) == 0 {
			continue
		}
		run := placedRun{calls: runs[i], anchor: addr, followsGap: followsGap}
		run.before, run.runsThem = s.placeIn(s.holders[addr])
		s.runs = append(s.runs, run)
		followsGap = false
	}
	s.addBeyond(slices.Concat(runs[held:]...))
}

func (s *splicer) isHeld(addr uint64) bool {
	_, isHeld := s.holders[addr]
	return isHeld
}

// pair gives each run of 3.10 its anchor, if the native frames explain why there are more of one than of the other.
func (s *splicer) pair(state *threadState) (anchors []uint64, runs [][]*call) {
	anchors, runs = state.anchors, state.runs
	if len(anchors) <= len(runs) {
		return anchors, runs
	}
	// greenlet keeps a C frame of its own below the first evaluator's.
	if last := len(anchors) - 1; s.isHeld(anchors[last]) && !s.isOwn(s.holders[anchors[last]]) {
		anchors = anchors[:last]
	}
	// An evaluator that is starting or ending has only one of the two in its list.
	if len(anchors) == len(runs)+1 && s.isHeld(anchors[0]) && s.isStopped(s.holders[anchors[0]]) {
		anchors = anchors[1:]
	}
	return anchors, runs
}

// isOwn reports whether a physical frame runs the interpreter's code.
func (s *splicer) isOwn(physical int) bool {
	return s.Modules.At(s.stack.Physical.Frames[physical].Lookup) == s.module
}

func (s *splicer) isStopped(physical int) bool {
	return s.stack.Physical.Frames[physical].Method.FindsStopped()
}

// placeIn returns the named frame that follows the calls whose anchor a physical frame holds, and whether it runs them.
func (s *splicer) placeIn(physical int) (before int, runsThem bool) {
	first, limit := s.stack.Span(physical)
	// The memory up to a caller that follows a gap is that of the missing frames too.
	caller := s.stack.Physical.Frames[physical+1]
	if caller.MayFollowGap || caller.Method == report.ByScan || !s.isOwn(physical) {
		return limit, false
	}
	// What is inlined into the evaluator was called by the Python code.
	isEvaluator := func(frame *report.Frame) bool { return frame.Function == evaluator }
	if at := slices.IndexFunc(s.stack.Frames[first:limit], isEvaluator); at >= 0 {
		return first + at, true
	}
	return limit - 1, true
}

func (s *splicer) framesOf(run placedRun) []*report.Frame {
	next := s.stack.Frames[run.before]
	key := unplacedKey(next)
	if run.runsThem {
		key = frameKey{pc: next.PC, method: next.Method, trust: next.Trust, followsGap: run.followsGap || next.MayFollowGap}
		if next.MayFollowGap {
			s.stack.Own(run.before).MayFollowGap = false // the gap now lies before the Python frames
		}
	}
	return s.appendFrames(nil, run.calls, key)
}

// addBeyond is for calls whose place among the native frames is not known.
func (s *splicer) addBeyond(calls []*call) {
	last := s.stack.Frames[len(s.stack.Frames)-1]
	s.stack.Beyond = s.appendFrames(s.stack.Beyond, calls, unplacedKey(last))
}

// frameKey is equal for frames that are alike, which must be one pointer.
type frameKey struct {
	call *call
	// pc is nil if the native frame is not known.
	pc         *report.Address
	method     report.Method
	trust      report.Trust
	followsGap bool
}

// unplacedKey is for the first frame of a run whose evaluator is not in the stack.
func unplacedKey(neighbour *report.Frame) frameKey {
	return frameKey{method: report.ByInterpreter, trust: neighbour.Trust, followsGap: true}
}

// appendFrames takes the key of the first frame, without its call.
func (in *interpreter) appendFrames(frames []*report.Frame, calls []*call, key frameKey) []*report.Frame {
	if in.frames == nil {
		in.frames = map[frameKey]*report.Frame{}
	}
	for _, c := range calls {
		key.call = c
		if in.frames[key] == nil {
			in.frames[key] = key.frame()
		}
		frames = append(frames, in.frames[key])
		key.followsGap = false
	}
	return frames
}

func (k frameKey) frame() *report.Frame {
	frame := &report.Frame{
		Function: k.call.name, QualifiedName: k.call.qualifiedName, File: k.call.file, Line: k.call.line,
		PC: k.pc, Inlined: k.pc != nil, Method: k.method, Trust: k.trust, MayFollowGap: k.followsGap, Role: report.Program,
	}
	frame.Language = report.Python
	return frame
}
