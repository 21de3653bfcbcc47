package lang

import (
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
