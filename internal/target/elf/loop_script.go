package elf

import (
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// No loop is looked for in a script's code. So a thread that is busy in one is stuck in its test, or else in no frame that can be relied on.

// testAround returns the outermost test that a busy thread's frame lies in, unless that frame has a native loop. Else it returns the frame.
func (f *loopFinder) testAround(stack *symbolize.Stack, at *int) *int {
	if at == nil {
		return nil
	}
	for i := len(stack.Frames) - 1; i >= *at; i-- {
		frame := stack.Frames[i]
		if frame.IsScript() && f.judge.PartOf(frame).IsTest && !f.hasNativeLoop(stack, *at) {
			return new(i)
		}
	}
	return at
}

// mayLoopInScript reports whether a busy thread's i'th frame may be only where a script's loop was caught.
func (f *loopFinder) mayLoopInScript(stack *symbolize.Stack, i int) bool {
	if frame := stack.Frames[i]; frame.IsScript() {
		return !f.judge.PartOf(frame).IsTest
	}
	return report.HasScript(stack.Frames[i:]) && !f.hasNativeLoop(stack, i)
}

func (f *loopFinder) hasNativeLoop(stack *symbolize.Stack, i int) bool {
	if stack.IsSpliced(i) || f.judge.PartOf(stack.Frames[i]).IsInterpreter {
		return false
	}
	return f.loopAt(stack.Physical.Frames[stack.PhysicalIndex(i)]).mayExist
}
