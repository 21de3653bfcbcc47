package walk

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

// state is a frame with all that stepping out of it needs.
type state struct {
	arch.Context
	site *site

	// foundBy is the strategy that gave this frame. It does not count in a first frame, or in one from a scan.
	foundBy      *strategy
	method       report.Method
	trust        report.Trust
	mayFollowGap bool

	// sp is the address that the stack pointer stands for, or the least that it can be; zero if not even that is known.
	sp uint64
	// madeProgress says that the step to this frame raised the stack pointer, or came
	// from a frame that was stopped. It is false in a first frame.
	madeProgress bool
	// stack is the memory that the stack pointer lies in; empty if it lies in none.
	stack core.Mapping
	// switches counts the steps so far that moved to another stack.
	switches int
}

// frame returns the Frame for this state. Equal frames share one, which their site keeps.
func (s *state) frame() *Frame {
	frame := Frame{
		PC:           s.PC,
		Lookup:       s.site.lookup,
		Method:       s.method,
		Trust:        s.trust,
		MayFollowGap: s.mayFollowGap,
		IsTrampoline: s.site.isTrampoline(),
		CodeDiffers:  s.site.codeDiffers,
		InThumb:      s.site.mode.InThumb,
	}
	for _, known := range s.site.frames {
		if *known == frame {
			return known
		}
	}
	shared := new(frame) // a copy, so that frame itself stays off the heap
	s.site.frames = append(s.site.frames, shared)
	return shared
}

// markDerived lowers an exact frame's trust to derived. A guessed frame stays guessed.
func (s *state) markDerived() { s.trust = s.trust.Weakest(report.Derived) }

// isOffStack reports whether the stack pointer is unknown, or lies in no writable memory.
func (s *state) isOffStack() bool { return s.stack.End == 0 }

// stackAround returns the writable memory that sp lies in or at the top of; empty if there is none.
func (w *Walker) stackAround(sp uint64) core.Mapping {
	stack, ok := w.mappings.WritableRun(sp)
	if !ok {
		stack, _ = w.mappings.WritableRun(sp - 1)
	}
	return stack
}

// frameMemory returns the part of its stack that a frame uses. If the walk ended at
// this frame, stop says why, and caller does not count.
func frameMemory(frame, caller *state, stop report.Stop) core.Mapping {
	const (
		// A function may keep data a little below its stack pointer.
		belowSP = 512
		// defaultSize serves where no caller shows the frame's end.
		defaultSize = 4 << 10
		// maxSize is also what a failed walk leaves for whoever goes on by hand.
		maxSize = 8 << 20
	)
	hasCaller := stop == ""
	hasFailed := !hasCaller && stop != report.Outermost
	callerIsNear := hasCaller && frame.stack.Contains(caller.sp) && caller.sp-frame.sp < maxSize

	start := frame.sp - min(frame.sp, belowSP)
	end := frame.sp + defaultSize
	switch {
	case callerIsNear:
		end = caller.sp
	case hasFailed:
		end = frame.sp + maxSize
	}
	return core.Mapping{Start: max(start, frame.stack.Start), End: min(end, frame.stack.End)}
}

// ownMemory is a frame's entry in Stack.Memory. Unlike frameMemory, it holds nothing of any other frame that the walk finds.
func ownMemory(frame, caller *state, stop report.Stop) core.Mapping {
	// After an overflow, the stack pointer lies a little below the stack.
	const largestOverflow = 1 << 20
	own := core.Mapping{Start: frame.sp, End: frame.sp}
	hasCaller := stop == "" && !caller.site.stopped && caller.sp > frame.sp
	hasOverflowed := frame.isOffStack() && caller.sp-frame.sp < largestOverflow
	if hasCaller && (frame.stack.Contains(caller.sp) || hasOverflowed) {
		own.End = caller.sp
	}
	return own
}
