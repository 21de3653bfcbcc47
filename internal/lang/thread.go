package lang

import (
	"slices"

	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// MaxFrames is how many physical frames of a thread a runtime is shown.
const MaxFrames = 128

// Thread is a named stack, with the registers of its innermost frames.
type Thread struct {
	Stack  *symbolize.Stack
	Frames Frames
}

// Frame is a physical frame.
type Frame struct {
	*walk.Activation
	*walk.Frame
	// Calls are its named frames, innermost first, but for a script's. Index is where it starts in Stack.Frames.
	Calls []*report.Frame
	Index int
}

// Frames are some that follow each other, innermost first.
type Frames []Frame

// NewThread takes a stack whose frames have their roles.
func NewThread(stack *symbolize.Stack) *Thread {
	t := &Thread{Stack: stack}
	activations := stack.Physical.Activations
	for i := range min(len(activations), MaxFrames) {
		first, limit := stack.Span(i)
		calls := stack.Frames[first:limit]
		if report.HasScript(calls) {
			calls = slices.DeleteFunc(slices.Clone(calls), (*report.Frame).IsScript)
		}
		t.Frames = append(t.Frames, Frame{Activation: &activations[i], Frame: stack.Physical.Frames[i], Calls: calls, Index: first})
	}
	return t
}

// Outer returns the function that the other calls were inlined into.
func (f Frame) Outer() *report.Frame { return f.Calls[len(f.Calls)-1] }

// IndexOf returns the first frame with a call of a function that matches, or -1.
func (frames Frames) IndexOf(matches func(function string) bool) int {
	isMatch := func(call *report.Frame) bool { return matches(call.Function) }
	return slices.IndexFunc(frames, func(f Frame) bool { return slices.ContainsFunc(f.Calls, isMatch) })
}

// RegisterValues returns the distinct values in the frames' registers.
func (frames Frames) RegisterValues() (values []uint64) {
	for _, frame := range frames {
		for reg := range frame.Regs.Known.All {
			values = append(values, frame.Regs.Value[reg])
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
