package elf

import (
	"slices"

	"corestack/internal/report"
	"corestack/internal/walk"
)

// waitOf returns what the i'th of the dump's threads waits for, whether or not it is shown. It returns nil
// for one that runs, or whose wait cannot be confirmed. The first thread must have been named.
func (a *analysis) waitOf(thread int) *report.Wait {
	wait, isKnown := a.waits[thread]
	if !isKnown {
		wait = a.judge.WaitOf(thread)
		a.waits[thread] = wait
	}
	return wait
}

// framesForRuntime is lang.Process.Frames. It walks only a thread that is not shown from its own registers.
func (a *analysis) framesForRuntime(thread int) []*walk.Frame {
	if thread == 0 {
		return a.first.Physical.Frames
	}
	i, isShown := slices.BinarySearch(a.shown, thread)
	isRestarted := i == 0 && a.options.Restarts()
	if isShown && !isRestarted {
		return a.walks[i].Frames
	}
	return a.walker.Walk(&a.Dump.Threads[thread], walk.Request{}).Frames
}
