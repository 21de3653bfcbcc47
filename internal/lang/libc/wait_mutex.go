package libc

import (
	"math"
	"slices"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// The kind of a glibc mutex is a type and some flags, from its pthreadP.h.
const (
	mutexTypeMask                     = 3
	mutexRecursive, mutexChecksErrors = 1, 2

	mutexRobust, mutexInherits, mutexProtects = 16, 32, 64
	mutexShared                               = 128
	mutexElisionFlags                         = 256 | 512

	mutexKindMask = mutexTypeMask | mutexRobust | mutexInherits | mutexProtects | mutexShared | mutexElisionFlags
)

const (
	// contended is the word of a plain lock that is held, and that threads may sleep on.
	contended = 2
	// A priority-protecting mutex has its ceiling in the bits above this mask.
	belowCeiling = 1<<19 - 1
	// The word of a robust or priority-inheriting mutex holds its owner's id, under two flags.
	ownerMask, hasSleepersFlag = 1<<30 - 1, 1 << 31
	// ownerInconsistent replaces the owner's id in a robust mutex whose last owner died.
	ownerInconsistent = math.MaxInt32
	// maxThreadID is Linux's PID_MAX_LIMIT. It also bounds any count of threads.
	maxThreadID = 1 << 22
	// maxWaiters bounds the threads that are believed to use one object. An address is seldom so low.
	maxWaiters = 1 << 16
)

// mutex is the start of struct __pthread_mutex_s, which has not changed since glibc 2.4.
type mutex struct {
	address                         uint64
	word, count, owner, users, kind uint32
}

func (w *waits) mutexAt(address uint64) (mutex, bool) {
	fields, ok := w.ints(address, 5)
	if !ok {
		return mutex{}, false
	}
	m := mutex{address: address, word: fields[0], count: fields[1], owner: fields[2], users: fields[3], kind: fields[4]}
	if w.CPU.WordSize == 4 {
		m.users, m.kind = m.kind, m.users
	}
	return m, true
}

func (m *mutex) has(flags uint32) bool { return m.kind&flags != 0 }

// holder returns the id of the thread that holds the mutex, if all its fields agree that one does.
func (m *mutex) holder() (uint32, bool) {
	isKind := m.kind&^mutexKindMask == 0
	isUsed := m.users > 0 && m.users < maxWaiters
	if !isKind || !isUsed {
		return 0, false
	}
	isCounted := m.kind&mutexTypeMask == mutexRecursive || m.has(mutexRobust|mutexInherits|mutexProtects)
	if isCounted != (m.count != 0) {
		return 0, false
	}
	id := m.owner
	if m.has(mutexRobust | mutexInherits) {
		id = m.word & ownerMask
		if m.owner != id && m.owner != ownerInconsistent {
			return 0, false
		}
	}
	return id, id > 0 && id < maxThreadID
}

// isWaitedBy reports whether a futex call is the one that glibc makes for this kind of mutex, and must go on sleeping.
func (m *mutex) isWaitedBy(f *futex) bool {
	if f.isPrivate == m.has(mutexShared) || f.isPI() != m.has(mutexInherits) {
		return false
	}
	switch {
	case m.has(mutexInherits):
		return true
	case f.command != futexWait && !f.isTimed():
		return false // as Rust's own mutex sleeps
	case m.has(mutexRobust):
		return f.isUnchanged()
	case m.has(mutexProtects):
		return f.isUnchanged() && m.word&belowCeiling == contended
	}
	return f.isUnchanged() && m.word == contended
}

// canWaitForItself reports whether a thread that locks the mutex twice sleeps on it. Otherwise it gets the lock or an error.
func (m *mutex) canWaitForItself() bool {
	mutexType := m.kind & mutexTypeMask
	return mutexType != mutexRecursive && mutexType != mutexChecksErrors
}

// asMutex recognizes a mutex that is held.
func (w *waits) asMutex(f *futex) (report.Wait, bool) {
	m, isRead := w.mutexAt(f.address)
	if !isRead || !m.isWaitedBy(f) {
		return report.Wait{}, false
	}
	// If the kernel has put the waiter's own id there, it has just handed the lock over.
	return w.waitForMutex(&m, f, m.canWaitForItself() && !f.isPI())
}

func (w *waits) waitForMutex(m *mutex, f *futex, canOwnIt bool) (report.Wait, bool) {
	holder, isHeld := m.holder()
	if !isHeld {
		return report.Wait{}, false
	}
	wait := waitOn(report.Mutex, m.address)
	wait.Owner = w.lockOwner(f, holder, canOwnIt)
	return wait, true
}

// lockOwner returns the thread that a lock names as its holder, if it can only be that one.
func (w *waits) lockOwner(f *futex, holder uint32, canOwnIt bool) report.ThreadID {
	// A thread of a process in another PID namespace can have the same id as one of these.
	mayBeForeign := !f.isPrivate && !w.Modules.IsPrivate(f.address)
	owner, exists := w.threads.find(holder)
	if mayBeForeign || !exists || owner == f.thread && !canOwnIt {
		return ""
	}
	return w.Dump.Threads[owner].ReportID()
}

// asRefusedMutex recognizes the wait that closes a cycle of priority-inheriting mutexes. The kernel refuses
// that lock, and glibc then sleeps for good on a zero in the frame of the function that locks.
func (w *waits) asRefusedMutex(f *futex) (report.Wait, bool) {
	const maxDistance = 1 << 10
	sp, hasSP := f.regs.Get(w.CPU.SP)
	mayBeNearSP := !hasSP || f.address-w.CPU.StackAddress(sp) < maxDistance
	isForGood := f.command == futexWaitBitset && f.isRealtime && !f.isTimed()
	if !mayBeNearSP || !isForGood || !f.isUnchanged() || f.expected != 0 {
		return report.Wait{}, false
	}
	m, isFound := w.refusedMutex(f)
	if !isFound {
		return report.Wait{}, false
	}
	onMutex := *f
	onMutex.address = m.address
	return w.waitForMutex(&m, &onMutex, m.canWaitForItself())
}

// refusedMutex returns the mutex that was passed to the function whose frame holds a futex.
func (w *waits) refusedMutex(f *futex) (mutex, bool) {
	const maxHelpers = 2
	frames := w.Thread(f.thread).Frames
	frames = frames[min(f.frame, len(frames)):]
	locker := slices.IndexFunc(frames, func(frame lang.Frame) bool { return f.address >= frame.SP && f.address < frame.CFA })
	if locker < 1 || locker > maxHelpers || locker == len(frames)-1 || frames[locker+1].Trust == report.Guessed {
		return mutex{}, false
	}
	if m, isRead := w.mutexAt(w.Argument(frames[locker+1], 0)); isRead {
		return m, m.has(mutexInherits)
	}

	// That function or its caller may still have it in a register. The kernel has marked it as slept on, and another thread holds it.
	var found []mutex
	for _, address := range frames[locker : locker+2].RegisterValues() {
		m, _ := w.mutexAt(address)
		holder, isHeld := m.holder()
		if !isHeld || !m.has(mutexInherits) || m.word&hasSleepersFlag == 0 {
			continue
		}
		if owner, exists := w.threads.find(holder); exists && owner != f.thread {
			found = append(found, m)
		}
	}
	return only(found)
}

// asStreamLock recognizes the lock of a FILE. It is glibc's _IO_lock_t: a word, a count, and a pointer to its owner's descriptor.
func (w *waits) asStreamLock(f *futex) (report.Wait, bool) {
	const countAt, ownerAt = 4, 8
	isPlainLock := f.command == futexWait && f.isPrivate && f.isUnchanged() && f.expected == contended
	if !isPlainLock {
		return report.Wait{}, false
	}
	// Since glibc 2.39 the count leaves out the first time that the owner took it.
	if count := w.Int32At(f.address + countAt); count < 0 || count >= maxWaiters {
		return report.Wait{}, false
	}
	holder, isThread := w.threads.idInDescriptor(w.Words.Field(f.address+ownerAt, 0))
	if !isThread {
		return report.Wait{}, false
	}
	wait := waitOn(report.Mutex, f.address)
	wait.Owner = w.lockOwner(f, holder, false)
	return wait, true
}
