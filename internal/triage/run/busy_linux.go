package run

import (
	"cmp"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// One stack cannot show which of several nested loops never ends. So a thread that runs is watched for a moment.

// position is where a thread was stopped.
type position struct {
	sp, pc     uint64
	isInKernel bool
}

// busyThread is one of a process that is stopped.
type busyThread struct {
	pid, id int
	// sleepers are the process's threads that are not busy.
	sleepers []int
}

// watchBusyThread lets a stopped process run on, if one of its threads is busy, and stops it again at a typical
// place. It returns the value for a Stuck mark. That many processes share the time that this may take.
func watchBusyThread(pid int, threads []activity, processes int) uint32 {
	const longestEach, longestAll = 500 * time.Millisecond, 10 * time.Second
	if len(threads) == 0 {
		return 0
	}
	busiest := slices.MaxFunc(threads, func(a, b activity) int { return cmp.Compare(a.ran, b.ran) })
	thread := busyThread{pid: pid, id: busiest.id}
	// Among several threads, one that only wakes now and then is likely a timer.
	pollsAlone := len(threads) == 1 && busiest.ran > 0
	for _, other := range threads {
		if !other.isBusy() && !pollsAlone {
			thread.sleepers = append(thread.sleepers, other.id)
		}
	}
	limit := min(longestEach, longestAll/time.Duration(processes))
	if !busiest.isBusy() && !pollsAlone {
		thread.stopWhere(func(position) bool { return true }, limit)
		return 0
	}
	start, isReadable := awaitStop(thread.id)
	if !isReadable {
		return 0
	}
	slot := thread.findChangingReturn(start.sp, limit)
	thread.stopWhere(typicalPlace(thread.sample(limit/2)), limit)
	return uint32(slot)
}

// moment is the pause between two looks at a thread. It lets the thread run, even if that shares this one's CPU.
const moment = 50 * time.Microsecond

// nap is for times that are too short for Go's own timers.
func nap(length time.Duration) {
	spec := unix.NsecToTimespec(int64(length))
	_ = unix.Nanosleep(&spec, nil) // a shorter one does no harm
}

// awaitStop returns false if the thread has ended, or may not be looked at.
func awaitStop(thread int) (position, bool) {
	// The line has a call's number and any arguments, the stack pointer and the pc.
	const state, fewestWords = 0, 3
	for start := time.Now(); time.Since(start) < time.Second; nap(moment) {
		_, fields := statOf(thread)
		words := numbersIn(procFile(thread, "syscall"))
		if len(fields) == 0 || len(words) == 0 {
			break
		}
		if fields[state] == "T" && len(words) >= fewestWords {
			return position{sp: words[len(words)-2], pc: words[len(words)-1], isInKernel: len(words) > fewestWords}, true
		}
	}
	return position{}, false
}

// sample stops the thread over and over.
func (t busyThread) sample(limit time.Duration) (seen []position) {
	for start := time.Now(); time.Since(start) < limit; {
		at, ok := t.step(moment)
		if !ok {
			break
		}
		seen = append(seen, at)
	}
	return seen
}

// typicalPlace returns a test for where to dump a thread, which comes out the same in each run. It asks for the deepest
// frame in which the thread spends a fair share of its time. Of that frame's code it asks for an early part, but not
// the very first, which may come before any loop.
func typicalPlace(seen []position) func(position) bool {
	const fairShare, from, to = 10, 20, 30 // per cent
	if len(seen) == 0 {
		return func(position) bool { return true }
	}
	slices.SortFunc(seen, func(a, b position) int { return cmp.Or(cmp.Compare(a.sp, b.sp), cmp.Compare(a.pc, b.pc)) })
	deepest := seen[len(seen)*fairShare/100].sp
	there := slices.DeleteFunc(seen, func(at position) bool { return at.sp != deepest })
	first, last := there[len(there)*from/100].pc, there[len(there)*to/100].pc
	return func(at position) bool { return at.sp == deepest && first <= at.pc && at.pc <= last }
}

// stopWhere lets the process run on until the thread is at a place that fits, and the sleepers sleep.
func (t busyThread) stopWhere(fits func(position) bool, limit time.Duration) {
	const longStep = 50 * time.Millisecond
	at, ok := awaitStop(t.id)
	for start := time.Now(); ok && (!fits(at) || !t.othersSleep()); {
		if time.Since(start) > limit {
			t.step(longStep)
			return
		}
		at, ok = t.step(10 * moment)
	}
}

// othersSleep reports whether the sleepers are back in their system calls, which each stop interrupts.
func (t busyThread) othersSleep() bool {
	return !slices.ContainsFunc(t.sleepers, func(id int) bool {
		at, ok := awaitStop(id)
		return ok && !at.isInKernel
	})
}

// step lets the process run for a time.
func (t busyThread) step(length time.Duration) (position, bool) {
	send(t.pid, syscall.SIGCONT)
	nap(length)
	send(t.pid, syscall.SIGSTOP)
	return awaitStop(t.id)
}
