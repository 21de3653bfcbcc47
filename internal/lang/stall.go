package lang

import (
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// Stall is a runtime's word that a process made no progress, where the runtime schedules the program's work itself.
type Stall struct {
	// Kind is report.Deadlock if the runtime has proved one, and otherwise report.Hang.
	Kind report.Kind
	// Message replaces the crash's, unless it is empty.
	Message string
	// Tasks are those that may be at fault, and are judged as threads are. The first stands for the main thread.
	// A runtime that knows which one is stuck lists only that.
	Tasks []Task
}

// Task is a stack that a runtime schedules, such as a goroutine.
type Task struct {
	// ID is a word and a number, such as "goroutine 7", so that it is no thread's.
	ID report.ThreadID
	// Stack has its frames' roles.
	Stack *symbolize.Stack
	// From, unless it is zero, is the named frame that is blamed and signed whatever it has called, such as a test's.
	From int
	// Wait is nil for a task that runs, or is ready to.
	Wait *report.Wait
}

// FindStall returns the first runtime's answer.
func (r *Runtimes) FindStall(crash *report.Crash, isStuck bool) (Stall, bool) {
	for _, runtime := range r.all {
		if runtime.FindStall == nil {
			continue
		}
		if stall, ok := runtime.FindStall(crash, isStuck); ok {
			return stall, true
		}
	}
	return Stall{}, false
}

// IsWaking reports whether any runtime says so.
func (r *Runtimes) IsWaking(frames []*report.Frame) bool {
	for _, runtime := range r.all {
		if runtime.IsWaking != nil && runtime.IsWaking(frames) {
			return true
		}
	}
	return false
}

// CountLinkedIn returns the greatest of the runtimes' answers.
func (r *Runtimes) CountLinkedIn(frames []*report.Frame) (count int) {
	for _, runtime := range r.all {
		if runtime.CountLinkedIn != nil {
			count = max(count, runtime.CountLinkedIn(frames))
		}
	}
	return count
}
