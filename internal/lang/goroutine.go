package lang

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// MaxGoroutineFrames is how many of a goroutine's frames are listed.
const MaxGoroutineFrames = 10_000

// Goroutine is a stack that a runtime schedules on the process's threads.
type Goroutine struct {
	report.Goroutine
	// Stack is the one that its Frames are from. For a running goroutine that is its thread's, and it is nil if that was not found.
	Stack *symbolize.Stack
	// First is the index in Stack.Frames at which its own start.
	First int
	// ThreadIndex is that of its Thread in the dump, and Call the system call that its C code is in, where that was asked.
	ThreadIndex int
	Call        arch.CallName
}

// IndexOf returns the index of its innermost frame in a function, or -1.
func (g Goroutine) IndexOf(function string) int {
	return slices.IndexFunc(g.Frames, func(frame *report.Frame) bool { return frame.Function == function })
}

// Goroutines returns the answer of the runtime that has any, and why any may be missing.
func (r *Runtimes) Goroutines() ([]Goroutine, []report.Warning) {
	for _, runtime := range r.all {
		if runtime.Goroutines != nil {
			return runtime.Goroutines()
		}
	}
	return nil, nil
}

// FailedThread returns the first runtime's answer.
func (r *Runtimes) FailedThread() (int, bool) {
	for _, runtime := range r.all {
		if runtime.FailedThread == nil {
			continue
		}
		if thread, ok := runtime.FailedThread(); ok {
			return thread, true
		}
	}
	return 0, false
}
