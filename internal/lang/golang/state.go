package golang

import (
	"slices"

	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
)

// status is g.atomicstatus. The numbers are those of runtime/runtime2.go, which never reuses one.
type status uint32

const (
	runnable  status = 1
	running   status = 2
	inSyscall status = 3
	waiting   status = 4
	dead      status = 6
	copyStack status = 8
	preempted status = 9
	leaked    status = 10
	// deadExtra is for one that is kept for calls from C's threads.
	deadExtra status = 11

	beingScanned status = 0x1000
)

var statusNames = map[status]report.GoroutineState{
	runnable: "runnable", running: "running", inSyscall: "syscall", waiting: "waiting",
	copyStack: "copystack", preempted: "preempted", leaked: "leaked",
}

// waitReasons is the runtime's array waitReasonStrings. Each release numbers them anew, so they are read from the program.
type waitReasons []report.GoroutineState

// firstReasons start that array in every release.
var firstReasons = waitReasons{"", "GC assist marking", "IO wait"}

// idleReasons are those of three goroutines that every program starts with, and that are hardly ever all at work.
var idleReasons = waitReasons{"force gc (idle)", "GC sweep wait", "GC scavenge wait"}

// waitReasonsOf returns nothing unless the goroutines bear out both the array, and where their records keep the index.
func (r runtime) waitReasonsOf(m *module.Module, goroutines []goroutine) waitReasons {
	var lengths []int
	for _, reason := range firstReasons {
		lengths = append(lengths, len(reason))
	}
	for addr := range m.GoTable().StringArrays(lengths...) {
		reasons := r.readReasons(m.Bias() + addr)
		if len(reasons) < len(firstReasons) || !slices.Equal(reasons[:len(firstReasons)], firstReasons) {
			continue
		}
		isIdle := func(g goroutine) bool { return slices.Contains(idleReasons, reasons.stateOf(g)) }
		if slices.ContainsFunc(goroutines, isIdle) {
			return reasons
		}
		break
	}
	return nil
}

// readReasons goes on until an entry is no short constant, since nothing states the array's length.
func (r runtime) readReasons(array uint64) waitReasons {
	const mostReasons, longest, wordsInString = 256, 64, 2
	reasons := waitReasons{""}
	for i := 1; i < mostReasons; i++ {
		start := r.Words.Field(array, i*wordsInString)
		length := r.Words.Field(array, i*wordsInString+1)
		if length > longest || !r.Modules.IsConstant(start) {
			break
		}
		text := r.Text(start, length)
		if !lang.IsText(text) {
			break
		}
		reasons = append(reasons, report.GoroutineState(text))
	}
	return reasons
}

// stateOf returns what Go's own traceback prints first in the brackets.
func (reasons waitReasons) stateOf(g goroutine) report.GoroutineState {
	isBlocked := g.status == waiting || g.status == leaked
	if isBlocked && g.waitReason != 0 && int(g.waitReason) < len(reasons) {
		return reasons[g.waitReason]
	}
	return statusNames[g.status]
}
