package elf

import "corestack/internal/core"

// putFailedThreadFirst is for a runtime that passes a failure on from thread to thread, so that
// another one ends the process. It reports whether it has changed their order, which voids the analysis.
func (a *analysis) putFailedThreadFirst() bool {
	failed, isOther := a.judge.FailedThread()
	if isOther {
		core.PutFirst(a.Dump.Threads, failed)
		a.Dump.Signal.Blocked = nil // those were the other thread's
	}
	return isOther
}
