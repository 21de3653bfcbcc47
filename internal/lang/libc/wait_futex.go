package libc

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// A futex is a word of memory that threads sleep on. These are the commands that sleep, and their flags, from Linux's futex.h.
const (
	futexWait, futexWaitBitset = 0, 9
	futexWaitRequeuePI         = 11
	futexLockPI, futexLockPI2  = 6, 13

	futexPrivate, futexRealtime = 128, 256
	futexSize                   = 4
)

// The arguments of the call.
const (
	addressArgument = iota
	operationArgument
	valueArgument
	timeoutArgument
)

// futex is a wait on one.
type futex struct {
	blocked
	// address is zero if it is lost.
	address uint64
	command uint32
	// expected is the value that the thread sleeps on, and current the one in the dump.
	expected, current             uint32
	isPrivate, isRealtime, isRead bool
	// named is what the functions that wait say, once that has been asked.
	named report.WaitKind
}

// isPI reports whether the kernel itself takes the lock for the thread, with priority inheritance.
func (f *futex) isPI() bool { return f.command == futexLockPI || f.command == futexLockPI2 }

// isTimed says yes when in doubt, so that no deadlock is claimed.
func (f *futex) isTimed() bool {
	if !f.Lost[timeoutArgument] {
		return f.Arguments[timeoutArgument] != 0
	}
	return f.Restart != arch.RestartAsBefore
}

func (f *futex) mayBe(what report.WaitKind) bool { return f.named == "" || f.named == what }

// isUnchanged reports whether the word still has the value that the thread sleeps on. If not, it may be about to wake.
func (f *futex) isUnchanged() bool { return f.isRead && f.current == f.expected }

// futexWait returns nil for a call that does not sleep.
func (w *waits) futexWait(call blocked) *report.Wait {
	// The kernel's own error shows whether most commands had a timeout.
	if call.Restart != arch.RestartAsBefore && call.Restart != arch.RestartWithTimeLeft {
		w.tracer.recover(&call, timeoutArgument)
	}
	f, sleeps := w.futexOf(call)
	if !sleeps {
		return nil
	}
	if f.Lost[timeoutArgument] && f.isPI() && w.isInUntimedLock(call) {
		f.Lost[timeoutArgument] = false
	}
	isHeldPI := f.isPI() && f.current != 0
	if call.Unconfirmed && !f.isUnchanged() && !isHeldPI {
		return nil
	}
	wait := w.objectOf(&f)
	wait.Timed = f.isTimed()
	return &wait
}

// isInUntimedLock goes by what the frames have called, since pthread_mutex_lock jumps to a function that may have no name.
func (w *waits) isInUntimedLock(call blocked) bool {
	const maxCallers = 4
	frames := w.Thread(call.thread).Frames
	frames = frames[min(call.frame, len(frames)):]
	return slices.ContainsFunc(frames[:min(maxCallers, len(frames))], func(frame lang.Frame) bool {
		called := w.FunctionAt(cmp.Or(frame.Call.Target, frame.Call.Slot))
		return frame.Trust != report.Guessed && lang.PlainName(called) == "pthread_mutex_lock"
	})
}

func (w *waits) futexOf(call blocked) (futex, bool) {
	operation := uint32(call.Arguments[operationArgument])
	f := futex{
		blocked:    call,
		command:    operation &^ (futexPrivate | futexRealtime),
		expected:   uint32(call.Arguments[valueArgument]),
		isPrivate:  operation&futexPrivate != 0,
		isRealtime: operation&futexRealtime != 0,
	}
	switch f.command {
	case futexWait, futexWaitBitset, futexWaitRequeuePI, futexLockPI, futexLockPI2:
	default:
		return f, false
	}

	address := call.Arguments[addressArgument]
	isKnown := !call.Lost[addressArgument]
	if !isKnown {
		address, isKnown = w.tracer.firstArgument(call)
	}
	address &= w.CPU.AddressMask | 1 // which drops a mode bit only at the top
	_, isMapped := w.Dump.Mappings.At(address)
	if !isKnown || !isMapped || address%futexSize != 0 {
		// The kernel would have refused such an argument, so unless it is lost, the call has finished.
		return f, call.Lost[addressArgument]
	}
	f.address = address
	if word, ok := w.ints(address, 1); ok {
		f.current = word[0]
		f.isRead = true
	}
	return f, true
}

// objectOf says what a futex is part of.
func (w *waits) objectOf(f *futex) report.Wait {
	// These three are unmistakable.
	if wait, ok := w.asMutex(f); ok {
		return wait
	}
	if wait, ok := w.asJoin(f); ok {
		return wait
	}
	if wait, ok := w.asStreamLock(f); ok {
		return wait
	}

	// The contents of the others count only if the function that waits does not say otherwise.
	f.named = w.kindByFunction(f.blocked)
	if wait, ok := w.asCondition(f); ok && f.mayBe(report.Condition) {
		return wait
	}
	if wait, ok := w.asRWLock(f); ok && f.mayBe(report.RWLock) {
		return wait
	}
	if wait, ok := w.asSemaphore(f); ok && f.mayBe(report.Semaphore) {
		return wait
	}
	if wait, ok := w.asRefusedMutex(f); ok && f.mayBe(report.Mutex) {
		return wait
	}

	// Only a mutex starts with its futex, and one that the kernel has refused is waited for elsewhere.
	isStart := f.named == report.Mutex && (f.expected != 0 || f.isPI())
	what := cmp.Or(f.named, report.Futex)
	if isStart || what == report.Futex {
		return waitOn(what, f.address)
	}
	return report.Wait{What: what}
}

func waitOn(what report.WaitKind, address uint64) report.Wait {
	if address == 0 {
		return report.Wait{What: what}
	}
	return report.Wait{What: what, Address: new(report.Address(address))}
}

// waitingFunctions are the beginnings of the plain names of the C library's functions that wait on a futex.
var waitingFunctions = []struct {
	what     report.WaitKind
	prefixes []string
}{
	{what: report.Mutex, prefixes: []string{"lll_lock_wait", "pthread_mutex_"}},
	{what: report.RWLock, prefixes: []string{"pthread_rwlock_"}},
	{what: report.Condition, prefixes: []string{"pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_clockwait"}},
	{what: report.Semaphore, prefixes: []string{"new_sem_wait", "sem_wait", "sem_timedwait", "sem_clockwait"}},
	{what: report.Join, prefixes: []string{"pthread_join", "pthread_timedjoin", "pthread_clockjoin"}},
	{what: report.Futex, prefixes: []string{"pthread_barrier_", "pthread_once", "pthread_cond_"}},
}

// kindByFunction returns nothing if none of those functions is among a call's innermost frames.
func (w *waits) kindByFunction(call blocked) report.WaitKind {
	for name := range w.innermostNames(call) {
		for _, functions := range waitingFunctions {
			for _, prefix := range functions.prefixes {
				if strings.HasPrefix(name, prefix) {
					return functions.what
				}
			}
		}
	}
	return ""
}
