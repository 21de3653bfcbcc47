// Package cause says why a process crashed, as far as no runtime owns that: which failure came first, the
// kind of a fault, and the instruction that made it. For a runtime's own words it asks the runtimes.
package cause

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/role"
)

// diagnosis concerns the thread that crashed.
type diagnosis struct {
	*lang.Process
	judge  role.Judge
	thread *lang.Thread
	frames lang.Frames
}

// Notes are what a diagnosis finds, besides the crash as it is reported.
type Notes struct {
	// Original is the state at a fault that a handler was dealing with, or nil.
	Original *arch.Context
	// Assertion and Doubt are as in lang.Explanation.
	Assertion, Doubt string
	// MayHideFault says that what failed may be only the handler of a fault that cannot be shown.
	MayHideFault bool
}

// Diagnose completes crash, which has the signal.
func Diagnose(process *lang.Process, judge role.Judge, crash *report.Crash) (notes Notes) {
	thread := process.Thread(0)
	d := &diagnosis{Process: process, judge: judge, thread: thread, frames: thread.Frames}
	signal := process.Dump.Signal
	if signal.Sender != process.Dump.Process.PID {
		crash.Sender = signal.Sender
	}

	first, handled := d.firstFailure()
	isFault := slices.Contains(arch.FaultSignals, signal.Name) && !signal.Sent
	if handled != nil {
		crash.Original = &report.Original{Fault: handled.Fault, Frame: new(d.frames[first].Index)}
		crash.Kind = handled.kind
		crash.Instruction = handled.instruction
		notes.Original = &d.frames[first].Context
	} else if isFault && d.failureAt(first).Kind == "" {
		fault := d.classify(0, signal)
		crash.Fault = fault.Fault
		crash.Kind = fault.kind
		crash.Instruction = fault.instruction
	}

	reported := first
	if handled != nil {
		reported = d.failureOfHandler(first)
	}
	explanation := judge.Explain(d.failureAt(reported))
	crash.Message = bounded(explanation.Message)
	crash.Exception = explanation.Exception
	crash.Sanitizer = explanation.Sanitizer
	notes.Assertion = bounded(explanation.Assertion)
	notes.Doubt = judge.Doubt(thread)
	if handled == nil {
		notes.Doubt = cmp.Or(notes.Doubt, explanation.Doubt)
		notes.MayHideFault = first == 0 && d.mayHideFault()
	}
	// A runtime may stop by a breakpoint, which is then no fault.
	if handled == nil && signal.Name == arch.SIGTRAP && explanation.Kind != "" {
		crash.Kind = explanation.Kind
		crash.Instruction = nil
	}
	if abortedItself := signal.Name == arch.SIGABRT && crash.Sender == 0; abortedItself {
		explanation.Kind = cmp.Or(explanation.Kind, report.Abort)
	}
	crash.Kind = cmp.Or(crash.Kind, explanation.Kind, report.OtherSignal)
	if len(d.frames) > 0 {
		crash.Frame = judge.Blame(thread.Stack.Frames, d.frames[first].Index)
	}
	return notes
}

// firstFailure returns the frame of the oldest failure, which is the cause of the others. If that is a fault under a handler, it returns the fault too.
func (d *diagnosis) firstFailure() (int, *fault) {
	for i, frame := range slices.Backward(d.frames) {
		if frame.Method != report.BySignal {
			continue
		}
		if signal, ok := d.handledSignal(i); ok {
			return i, new(d.classify(i, signal))
		}
		if d.failureAt(i).Kind != "" {
			return i, nil
		}
	}
	return 0, d.raisedAgain()
}

// failureOfHandler returns the frame of the failure that the handler of the i'th frame's fault ran into.
func (d *diagnosis) failureOfHandler(i int) int {
	for ; i > 0; i-- {
		if d.frames[i].Method == report.BySignal && d.failureAt(i).Kind != "" {
			break
		}
	}
	return i
}

// failureAt returns the frames from start on that report one failure. The last may be inlined into the program's.
func (d *diagnosis) failureAt(start int) lang.Failure {
	failure := lang.Failure{Thread: d.thread, Start: start}
	for i := start; i < len(d.frames); i++ {
		frame := d.frames[i]
		isOlderFailure := i > start && frame.Method == report.BySignal
		if frame.Calls[0].Role != report.Runtime || isOlderFailure {
			break
		}
		failure.Frames = d.frames[start : i+1]
		for _, call := range frame.Calls {
			// Most ways of failing end in abort, so any other kind says more.
			if failure.IsUnspecific() {
				failure.Kind = cmp.Or(d.judge.PartOf(call).Reports, failure.Kind)
			}
		}
	}
	return failure
}

func bounded(message string) string {
	message = strings.TrimRight(message, "\n")
	if len(message) > lang.MaxMessage {
		return strings.ToValidUTF8(message[:lang.MaxMessage], "") + "..."
	}
	return message
}
