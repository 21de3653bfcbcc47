// Package target says what reading one kind of input must yield: named stacks and a diagnosis. Each kind is
// a package under this one. They take their steps in different orders, since z/OS needs the fault before the roles.
package target

import (
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/role"
)

// Findings are what a target makes of a dump. They are valid for as long as the dump's files are open.
type Findings struct {
	Dump report.Dump
	// Failures start with the one that the report is about, which is there even if nothing failed. Only a text has more.
	Failures []Failure
	// Threads are those that were asked for.
	Threads    []report.Thread
	Goroutines report.Goroutines
	Modules    []report.Module
	Warnings   []report.Warning
	// Judge knows whose code the frames are.
	Judge role.Judge
	// WithTailCalls, if set, returns a stack's frames together with the functions that left it by a tail call.
	WithTailCalls func([]*report.Frame) []*report.Frame
}

// Failure is one thread, and what befell it.
type Failure struct {
	// Crash is nil if nothing did.
	Crash *report.Crash
	// Thread is the stack that Crash was read from, whether or not it is shown.
	Thread report.Thread
	// Suspects are the stacks that a hang or a deadlock is signed by. Thread is one of them.
	Suspects []Suspect
	// ThreadIndex is its place among the Findings' Threads. It is nil unless all are shown.
	ThreadIndex *int
	// IsRestarted says that the thread is shown from another start, so that the indexes in Crash do not hold for it.
	IsRestarted bool
	Job         string
	Occasion    report.Occasion

	// IsIncomplete says that the target has a reason of its own to call the report partial, such as missing code.
	IsIncomplete bool
	// Assertion is the expression that failed, for the signature.
	Assertion string
	// Doubt, if set, says why the dump does not show enough to tell this failure from another.
	Doubt string

	// Code is the storage that a z/OS text prints with the failure, or nil.
	Code memory.Reader

	// PlaceOf returns the place of the thread's i'th frame, and BuildOf the build of its file if that is verified.
	PlaceOf func(i int) report.Place
	BuildOf func(i int) string
	// IsGenerated reports whether the i'th frame runs code that a JIT has made. It may be nil.
	IsGenerated func(i int) bool

	// Numbers has the index in the report of each of the thread's frames, where tail calls make that another.
	Numbers []int
}

// NumberOf returns the index that the thread's i'th frame has in the report.
func (f *Failure) NumberOf(i int) int {
	if i < len(f.Numbers) {
		return f.Numbers[i]
	}
	return i
}

// Suspect is a stack that may be at fault in a hang.
type Suspect struct {
	Thread report.Thread
	// Frame is the index of the frame that it is stuck in, or nil.
	Frame *int
	// Rank orders the suspects, with the likeliest first.
	Rank int
	// SignsRoot says that the function which its thread started in is signed too, unless that is main.
	SignsRoot bool
	// The rest are as in a Failure.
	Doubt       string
	PlaceOf     func(i int) report.Place
	BuildOf     func(i int) string
	IsGenerated func(i int) bool
}
