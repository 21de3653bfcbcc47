package libc

import (
	"corestack/internal/memory"
	"corestack/internal/report"
)

// A condition, an rwlock and a semaphore each have their futex somewhere inside. Each place is tried,
// and is believed only if the counters around it agree with each other and with the call.

// conditionLayout says where struct __pthread_cond_s has its fields, in units of four bytes. It starts with two wide
// counters: the waiters so far, and the first of them in the older of its two groups.
type conditionLayout struct {
	// Each of these three is an array by group. Before glibc 2.41, references counted a group's sleepers.
	references, sizes, futexes int
	// startShift is how many bits of flags the second counter has.
	startShift int
}

var conditionLayouts = []conditionLayout{
	{references: 4, sizes: 6, futexes: 10, startShift: 1}, // since glibc 2.25
	{sizes: 4, futexes: 8},                                // since 2.41
}

func (w *waits) asCondition(f *futex) (report.Wait, bool) {
	if f.isPI() {
		return report.Wait{}, false
	}
	for _, layout := range conditionLayouts {
		for group := range 2 {
			start := f.address - uint64(4*(layout.futexes+group))
			fields, isRead := w.ints(start, layout.futexes)
			if !isRead {
				continue
			}
			fits := layout.fits(fields, group, f, w.integer64)
			if fits || w.CPU.WordSize == 4 && layout.fits(fields, group, f, splitCounter) {
				return waitOn(report.Condition, start), true
			}
		}
	}
	return w.asOldCondition(f)
}

// fits reports whether fields are those of a condition that has a sleeper in a group. counter decodes a wide counter.
func (layout conditionLayout) fits(fields []uint32, group int, f *futex, counter func(halves []uint32) uint64) bool {
	const sharedFlag, flagBits, lockBits = 1, 3, 2
	// The size that the older group started with, and the count of waiters, lie just before the futexes.
	firstSize := uint64(fields[layout.futexes-2] >> lockBits)
	waitersAndFlags := fields[layout.futexes-1]
	waiters := uint64(waitersAndFlags >> flagBits)
	isShared := waitersAndFlags&sharedFlag != 0
	if waiters == 0 || waiters >= maxWaiters || isShared == f.isPrivate {
		return false
	}
	if layout.references != 0 {
		sleepers := uint64(fields[layout.references+group] >> 1)
		if sleepers == 0 || sleepers > waiters {
			return false
		}
	}

	// The lowest bit of the first counter says which group is the newer.
	sequence := counter(fields[0:])
	arrived, newer := sequence>>1, sequence&1
	olderEnd := counter(fields[2:])>>layout.startShift + firstSize
	inOlder := uint64(fields[layout.sizes+int(1-newer)])
	// The newer group's size counts down from zero, for each waiter that has given up.
	gaveUp := uint64(-fields[layout.sizes+int(newer)])
	inNewer := arrived - olderEnd - gaveUp
	return arrived >= waiters && olderEnd <= arrived && inOlder <= firstSize && inNewer <= waiters && inOlder+inNewer <= waiters
}

// splitCounter decodes a wide counter of a CPU with no 64-bit atomics. It has 31 bits in each half, the low half first.
func splitCounter(halves []uint32) uint64 { return uint64(halves[1])<<31 | uint64(halves[0]) }

func (w *waits) integer64(halves []uint32) uint64 {
	if w.CPU.Order == memory.BigEndian {
		return uint64(halves[0])<<32 | uint64(halves[1])
	}
	return uint64(halves[1])<<32 | uint64(halves[0])
}

// asOldCondition knows glibc before 2.25: a lock, the futex, and the 64-bit counts of waits, of signals and of threads that woke.
func (w *waits) asOldCondition(f *futex) (report.Wait, bool) {
	start := f.address - 4
	fields, ok := w.ints(start, 8)
	if !ok {
		return report.Wait{}, false
	}
	lock, word := fields[0], fields[1]
	waits, signals, woken := w.integer64(fields[2:]), w.integer64(fields[4:]), w.integer64(fields[6:])
	areInOrder := waits > signals && signals >= woken && waits-woken < maxWaiters
	return waitOn(report.Condition, start), lock <= contended && areInOrder && word == uint32(waits+signals)
}

// These are the fields of struct __pthread_rwlock_arch_t since glibc 2.25, in units of four bytes.
const (
	rwlockState, rwlockPhaseFutex, rwlockWritersFutex = 0, 2, 3
	rwlockPadding                                     = 4 // two of them
	rwlockWriter64, rwlockWriter32                    = 6, 7
	rwlockFields                                      = 8
)

// writerOf returns the id of the thread that holds an rwlock for writing, or zero. It lies at the same place in every release.
func (w *waits) writerOf(fields []uint32) uint32 {
	if w.CPU.WordSize == 4 {
		return fields[rwlockWriter32]
	}
	return fields[rwlockWriter64]
}

func (w *waits) asRWLock(f *futex) (report.Wait, bool) {
	if f.isPI() || !f.isUnchanged() {
		return report.Wait{}, false
	}
	for _, place := range []int{rwlockPhaseFutex, rwlockWritersFutex, rwlockState} {
		start := f.address - uint64(4*place)
		fields, isRead := w.ints(start, rwlockFields)
		if !isRead {
			continue
		}
		writer := w.writerOf(fields)
		// Much else looks like the old layout, so only a function's name confirms it.
		isOld := f.named == report.RWLock && fitsOldRWLock(fields, place, writer)
		if isOld || fitsRWLock(fields, place, writer) {
			wait := waitOn(report.RWLock, start)
			// Readers are not recorded, and a writer that locks again gets an error.
			wait.Owner = w.lockOwner(f, writer, false)
			return wait, true
		}
	}
	return report.Wait{}, false
}

// fitsRWLock reports whether fields are those of an rwlock that has a sleeper on the field at place.
func fitsRWLock(fields []uint32, place int, writer uint32) bool {
	// The flags of the state, above which it counts readers; and those of the two futexes.
	const inWritePhase, hasWriter, readersSleep, flagBits = 1, 2, 4, 3
	const taken, hasSleepers = 1, 2
	state, phase, writers := fields[rwlockState], fields[rwlockPhaseFutex], fields[rwlockWritersFutex]
	isPadded := fields[rwlockPadding] == 0 && fields[rwlockPadding+1] == 0
	areFutexes := (phase|writers)&^(taken|hasSleepers) == 0
	isWanted := state&hasWriter != 0 && writers&taken != 0
	if !isPadded || !areFutexes || !isWanted || state>>flagBits >= maxWaiters || writer >= maxThreadID {
		return false
	}
	isWritten := state&inWritePhase != 0
	if isWritten != (phase&taken != 0) || !isWritten && (writer != 0 || state>>flagBits == 0) {
		return false
	}
	if place == rwlockState {
		return state&readersSleep != 0
	}
	return fields[place]&hasSleepers != 0
}

// fitsOldRWLock knows glibc before 2.25: a lock, a count of readers, a futex each for readers and writers, and the counts of their sleepers.
func fitsOldRWLock(fields []uint32, place int, writer uint32) bool {
	const futexToSleepers = 2
	lock, readers := fields[0], fields[1]
	if place == rwlockState || lock != 0 {
		return false
	}
	sleepers := fields[place+futexToSleepers]
	areCounts := sleepers > 0 && sleepers < maxWaiters && readers < maxWaiters
	isHeldOneWay := (readers != 0) != (writer != 0)
	return areCounts && isHeldOneWay && writer < maxThreadID
}

// asSemaphore knows struct new_sem since glibc 2.21. It has little to check, so the call must be the one that glibc makes.
func (w *waits) asSemaphore(f *futex) (report.Wait, bool) {
	isGlibcs := f.command == futexWaitBitset && (f.isRealtime || f.isTimed())
	if !isGlibcs || !f.isUnchanged() {
		return report.Wait{}, false
	}
	// With 64-bit atomics, the value and the count of waiters are the halves of one integer. Otherwise the value's lowest bit says that there are waiters.
	start := f.address
	waitersAt, sharingAt := 1, 2
	switch {
	case f.expected == 1 && w.CPU.WordSize == 4:
		waitersAt, sharingAt = 3, 1
	case f.expected != 0:
		return report.Wait{}, false
	case w.CPU.Order == memory.BigEndian:
		start -= futexSize
		waitersAt = 0
	}
	fields, isRead := w.ints(start, 4)
	if !isRead {
		return report.Wait{}, false
	}
	sharing := uint32(futexPrivate)
	if f.isPrivate {
		sharing = 0
	}
	waiters := fields[waitersAt]
	return waitOn(report.Semaphore, start), waiters > 0 && waiters < maxWaiters && fields[sharingAt] == sharing
}
