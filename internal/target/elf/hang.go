package elf

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/cause/hang"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// judgeHang replaces the diagnosis, if that found no failure and the process was stuck.
func (a *analysis) judgeHang() {
	mark := a.mark()
	if mark.Kind != 0 {
		a.notes.MayHideFault = false // the mark says which signal a handler was entered for
	}
	isStuck := (a.options.Hang || mark.Kind != 0) && !a.hasFailed() && !a.notes.MayHideFault
	mayBeDeadlocked := isStuck || a.wasDumpedFromOutside()
	if mayBeDeadlocked && a.isDeadlocked() {
		a.blameAmong(a.threadSubjects(), mark)
		return
	}
	stall, hasStalled := a.judge.FindStall(a.crash, isStuck)
	switch {
	case hasStalled && len(stall.Tasks) > 0:
		a.blameAmong(taskSubjects(stall.Tasks), mark)
		a.crash.Kind = stall.Kind
		a.crash.Message = cmp.Or(stall.Message, a.crash.Message)
	case isStuck:
		a.blameAmong(a.threadSubjects(), mark)
	}
}

// hasFailed reports whether the process ended by a failure of its own, which no hang may hide.
func (a *analysis) hasFailed() bool {
	crash := a.crash
	if crash == nil {
		return false
	}
	if crash.Original != nil || crash.Message != "" || crash.Sanitizer != nil {
		return true
	}
	if crash.Kind == report.Abort {
		// A watchdog is another thread, or a handler.
		return len(a.Dump.Threads) == 1 && a.raisedSignal() && interruptedFrame(a.first) == 0
	}
	if crash.Kind != report.OtherSignal {
		return true
	}
	// A handler may have sent a fault's signal again.
	isFaultsSignal := crash.Signal == "SIGSYS" || slices.Contains(arch.FaultSignals, crash.Signal)
	return isFaultsSignal && (!a.Dump.Signal.Sent || a.raisedSignal())
}

// wasDumpedFromOutside reports whether a debugger, another process or the keyboard asked for the dump.
func (a *analysis) wasDumpedFromOutside() bool {
	if a.crash == nil {
		return true
	}
	if a.hasFailed() || a.raisedSignal() {
		return false
	}
	// With no sender and no names, only a wait shows that the thread did not call abort.
	return a.crash.Kind != report.Abort || a.waitOf(0) != nil
}

// raisedSignal reports whether the first thread is sending the signal that ended the process.
func (a *analysis) raisedSignal() bool {
	if a.crash == nil || a.crash.Sender != 0 {
		return false
	}
	isReporter := func(frame *report.Frame) bool {
		part := a.judge.PartOf(frame)
		return frame.Role == report.Runtime && (part.PassesOn || part.Reports != "")
	}
	isOwnSignal := a.Dump.Signal.Sender != 0
	return isOwnSignal || slices.ContainsFunc(a.first.Frames, isReporter)
}

// interruptedFrame returns the index of the named frame that the newest signal interrupted, or zero.
func interruptedFrame(stack *symbolize.Stack) int {
	physical := slices.IndexFunc(stack.Physical.Frames, func(f *walk.Frame) bool { return f.Method == report.BySignal })
	if physical < 0 {
		return 0
	}
	first, _ := stack.Span(physical)
	return first
}

func (a *analysis) isDeadlocked() bool {
	threads := make([]hang.Thread, len(a.Dump.Threads))
	for i := range threads {
		threads[i] = hang.Thread{ID: a.Dump.Threads[i].ReportID(), Wait: a.waitOf(i)}
	}
	return hang.IsDeadlocked(threads)
}
