package elf

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/cause/hang"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/walk"
	"corestack/internal/walk/flow"
)

// maxLoopFrames is how many physical frames of a busy thread are searched for its loop.
const maxLoopFrames = 4096

// loopFinder says which frame a busy thread is stuck in, wherever it was caught.
type loopFinder struct {
	*analysis
	code *flow.Analyzer
	// loops has the answer for each address that was asked about.
	loops map[uint64]loop
	// spinning has the functions whose own loop is seen to go round. Whatever they call returns.
	spinning map[core.Extent]bool
	// watched is the thread that `run` saw making one call after another, or noThread.
	watched int
	// isTool says that the program is an interpreter or a command of the system.
	isTool bool
}

// loop is the innermost one around an address.
type loop struct {
	mayExist     bool
	instructions []uint64
}

func newLoopFinder(a *analysis, subjects []subject, mark core.Mark) *loopFinder {
	f := &loopFinder{analysis: a, code: flow.New(a.Dump.Arch, a.Modules), loops: map[uint64]loop{}, watched: noThread}
	f.isTool = lang.IsGeneralTool(a.Describe().Executable)
	spinning := map[core.Extent]bool{}
	// Of several threads in one loop, each is caught at another depth.
	for i := range subjects {
		stack := subjects[i].Stack
		if at, isInLoop := f.stuckFrame(&subjects[i]); isInLoop && at != nil && !stack.IsSpliced(*at) {
			spinning[f.Modules.Extent(stack.Physical.Frames[stack.PhysicalIndex(*at)].Lookup)] = true
		}
	}
	if mark.Kind == core.Stuck && mark.Value != 0 {
		var function core.Extent
		function, f.watched = f.functionReturnedTo(mark.Value)
		spinning[function] = true
	}
	f.spinning = spinning
	return f
}

// functionReturnedTo takes the low half of a stack address. It returns nothing unless a frame keeps its return address there.
func (f *loopFinder) functionReturnedTo(lowHalf uint32) (function core.Extent, thread int) {
	for i := range f.Dump.Threads {
		sp := f.Dump.Threads[i].Regs.Value[f.Dump.Arch.SP]
		slot := sp + uint64(lowHalf-uint32(sp))
		if slot-sp >= core.WatchedStack {
			continue
		}
		frames := f.process.Thread(i).Frames
		for j := 1; j < len(frames); j++ {
			callee, caller := frames[j-1], frames[j]
			if callee.SP <= slot && slot < callee.CFA && f.process.Words.Field(slot, 0) == caller.Pointer() {
				return f.Modules.Extent(caller.Lookup), i
			}
		}
	}
	return core.Extent{}, noThread
}

// suspect returns a stack in the form that a signature is made from.
func (f *loopFinder) suspect(s *subject) target.Suspect {
	stack := s.Stack
	at, isInLoop := f.stuckFrame(s)
	suspect := target.Suspect{
		Thread: report.Thread{ThreadHead: report.ThreadHead{ID: s.ID, Stop: stack.Physical.Stop}, Frames: stack.Frames},
		Frame:  at, PlaceOf: placesIn(stack), BuildOf: f.buildsIn(stack), IsGenerated: f.generatedIn(stack),
	}
	if at == nil {
		return suspect
	}
	if isInLoop {
		suspect.Thread.Frames = f.withFunctionsStart(stack, *at)
	}
	// A helper that waits, or that a loop calls, may serve several threads' functions.
	suspect.SignsRoot = s.thread != noThread && (s.Wait != nil || f.rootLoops(stack))
	frame := stack.Frames[*at]
	isInTool := frame.File == "" && f.isTool && !report.HasScript(stack.Frames[*at:])
	if isInTool || f.judge.PartOf(frame).IsDependency {
		suspect.Doubt = "it is stuck in an interpreter, a system's command or a library, which looks the same in many hangs"
	} else if s.Wait == nil && f.mayLoopInScript(stack, *at) {
		suspect.Doubt = "it is busy in a script, and nothing shows which of its functions has the loop"
	}
	return suspect
}

// rootLoops reports whether the outermost frame of the program's own lies in a loop.
func (f *loopFinder) rootLoops(stack *symbolize.Stack) bool {
	for i := range slices.Backward(stack.Frames) {
		if f.judge.IsSigned(stack.Frames[i:]) {
			return f.loopAt(stack.Physical.Frames[stack.PhysicalIndex(i)]).mayExist
		}
	}
	return false
}

// stuckFrame returns the index of the named frame that a thread is stuck in, or nil. It also says whether that is in a loop.
func (f *loopFinder) stuckFrame(s *subject) (index *int, isInLoop bool) {
	stack := s.Stack
	if s.start >= len(stack.Frames) {
		return nil, false
	}
	if s.From > 0 {
		return new(s.From), false
	}
	first := stack.PhysicalIndex(s.start)
	frames := stack.Physical.Frames[:min(len(stack.Physical.Frames), first+maxLoopFrames)]
	// Elsewhere a thread with no wait may be blocked all the same.
	isBusy := s.Wait == nil && f.Dump.OS == arch.Linux
	isWatched := s.thread != noThread && s.thread == f.watched
	if !isBusy && !isWatched {
		return f.judge.Blame(stack.Frames, f.firstOwn(s)), false
	}
	first = f.outermostSpinning(frames, first)
	stuck := first + max(hang.StuckFrame(f.describe(s, frames, first)), 0)
	blamed := f.judge.Blame(stack.Frames, max(f.callWithLoop(stack, stuck), f.firstOwn(s)))
	return f.testAround(stack, blamed), true
}

// outermostSpinning returns the index of the innermost call of the outermost function that is spinning, or else first.
func (f *loopFinder) outermostSpinning(frames []*walk.Frame, first int) int {
	found := first
	isPassed := map[core.Extent]bool{}
	for i := first; i < len(frames) && len(f.spinning) > 0; i++ {
		function := f.Modules.Extent(frames[i].Lookup)
		if function.Kind == core.Function && f.spinning[function] && !isPassed[function] && f.loopAt(frames[i]).mayExist {
			found = i
			isPassed[function] = true
		}
	}
	return found
}

// describe returns the frames from first on, as far as they are sure and no signal came between them.
func (f *loopFinder) describe(s *subject, frames []*walk.Frame, first int) (described []hang.Frame) {
	stack, firstOwn := s.Stack, f.firstOwn(s)
	calls := map[core.Extent][]int{}
	for i, frame := range frames {
		if function := f.Modules.Extent(frame.Lookup); function.Kind == core.Function {
			calls[function] = append(calls[function], i)
		}
	}
	startsRecursion := func(i int) bool {
		own := calls[f.Modules.Extent(frames[i].Lookup)]
		return len(own) > 1 && own[len(own)-1] == i
	}
	for i := first; i < len(frames) && frames[i].Trust != report.Guessed && !frames[i].IsTrampoline; i++ {
		frame := frames[i]
		_, limit := stack.Span(i)
		function := limit - 1 // the others were inlined into it
		isOwn := function >= firstOwn && f.judge.IsSigned(stack.Frames[function:]) && !f.judge.PartOf(stack.Frames[function]).IsDependency
		described = append(described, hang.Frame{
			IsOwn: isOwn, CallsIndirectly: i > first && f.callsThroughPointer(frame),
			Repeats: func() bool { return startsRecursion(i) || f.loopAt(frame).mayExist },
		})
	}
	return described
}

func (f *loopFinder) callsThroughPointer(frame *walk.Frame) bool {
	call, isFound := f.Dump.Arch.CallBefore(frame.Pointer(), f.Modules.Code)
	return !isFound || !call.Direct
}

func (f *loopFinder) loopAt(frame *walk.Frame) loop {
	found, isKnown := f.loops[frame.Lookup]
	if !isKnown {
		found.instructions, found.mayExist = f.code.LoopThrough(frame.Lookup, frame.Pointer())
		f.loops[frame.Lookup] = found
	}
	return found
}

// callWithLoop returns the innermost named frame of a physical one that holds the whole loop. Any before it were inlined into the loop.
func (f *loopFinder) callWithLoop(stack *symbolize.Stack, physical int) int {
	first, limit := stack.Span(physical)
	if limit-first == 1 || report.HasScript(stack.Frames[first:limit]) {
		return first
	}
	var body walk.Stack
	for _, pc := range f.loopAt(stack.Physical.Frames[physical]).instructions {
		body.Frames = append(body.Frames, &walk.Frame{PC: pc, Lookup: pc})
	}
	f.names.Add(body)
	named := f.names.Stack(body, maxNamedFrames)
	for i := range body.Frames {
		otherFirst, otherLimit := named.Span(i)
		shared := sharedCallers(stack.Frames[first:limit], named.Frames[otherFirst:otherLimit])
		first = limit - max(shared, 1)
	}
	return first
}

// sharedCallers counts the outermost calls that two addresses have in common.
func sharedCallers(ours, theirs []*report.Frame) int {
	count := 0
	for count < min(len(ours), len(theirs)) && ours[len(ours)-1-count].Function == theirs[len(theirs)-1-count].Function {
		count++
	}
	return count
}

// withFunctionsStart returns the frames with the i'th moved to its function's start, if it has no name. A nameless frame
// is signed by its address, which in a loop is another each time.
func (f *loopFinder) withFunctionsStart(stack *symbolize.Stack, i int) []*report.Frame {
	frame := *stack.Frames[i]
	if frame.Function != "" || frame.ModuleAddress == nil {
		return stack.Frames
	}
	physical := stack.Physical.Frames[stack.PhysicalIndex(i)]
	extent := f.Modules.Extent(physical.Lookup)
	start := extent.Start
	if extent.Kind == core.Gap || extent.Kind == core.NoFile {
		start = slices.Min(append([]uint64{physical.PC}, f.loopAt(physical).instructions...))
	}
	frame.ModuleAddress = new(*frame.ModuleAddress - report.Address(physical.PC-start))
	frames := slices.Clone(stack.Frames)
	frames[i] = &frame
	return frames
}
