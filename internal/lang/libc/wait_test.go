package libc_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/lang/libc"
	"corestack/internal/report"
	"corestack/internal/walk"
	"corestack/tools/langtest"
)

// These come from Linux's and glibc's headers.
const (
	waitPrivate, waitShared, lockPIPrivate = 128, 0, 134
	waitBitsetPrivate, waitBitsetRealtime  = 137, 265
	wakePrivate                            = 129

	recursive, errorChecking, robust, inheriting, processShared = 1, 2, 16, 32, 128
	hasWaiters                                                  = 1 << 31
)

// The waiter is never the first thread, which is the one that took the signal.
const waiterID, holderID, unusedID = 200, 100, 300

// futexCalls are each CPU's instruction, and its number for futex.
var futexCalls = map[arch.Name]struct {
	instruction string
	number      uint64
}{
	"x86-64": {instruction: "\x0f\x05", number: 202},
	"s390x":  {instruction: "\x0a\x00", number: 238},
	"arm":    {instruction: "\x00\x00\x00\xef", number: 240},
	"m68k":   {instruction: "\x4e\x40", number: 235},
}

// sleeper is a process whose second thread is at a futex call.
type sleeper struct {
	*langtest.Process
	// function is the one that makes the call; it has no name unless a test gives it one. edit changes the dump.
	function string
	edit     func(*core.Dump)
}

func forEachSleeper(t *testing.T, test func(*testing.T, *sleeper)) {
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) { test(t, &sleeper{Process: p}) })
}

func (s *sleeper) putInts(addr uint64, values ...uint64) {
	for i, value := range values {
		s.PutInt(addr+uint64(4*i), 4, value)
	}
}

// waitOn returns the wait of a thread that calls futex with these arguments. The zero Wait stands for none.
func (s *sleeper) waitOn(arguments ...uint64) report.Wait {
	call := futexCalls[s.CPU.Name]
	waiter := core.Thread{ID: waiterID}
	waiter.PC = s.Text(call.instruction)
	calls := s.CPU.Ports[arch.Linux].Calls
	waiter.Regs.Set(calls.Number, call.number)
	for i, reg := range calls.Arguments {
		waiter.Regs.Set(reg, 0)
		if i < len(arguments) {
			waiter.Regs.Set(reg, arguments[i])
		}
	}
	frames := []*walk.Frame{{Lookup: s.Library.Function(s.function), Trust: report.Exact}}

	process := s.Open()
	process.Dump.Threads = []core.Thread{{ID: holderID}, waiter}
	process.Frames = func(int) []*walk.Frame { return frames }
	process.Thread = func(int) *lang.Thread { return &lang.Thread{} }
	if s.edit != nil {
		s.edit(process.Dump)
	}
	if wait := libc.New(process).WaitOf(1); wait != nil {
		return *wait
	}
	return report.Wait{}
}

func expectWait(t *testing.T, got report.Wait, what report.WaitKind, address uint64, owner report.ThreadID) {
	t.Helper()
	gotAddress := uint64(0)
	if got.Address != nil {
		gotAddress = uint64(*got.Address)
	}
	if got.What != what || gotAddress != address || got.Owner != owner {
		t.Errorf("got %q at %#x, held by %q; want %q at %#x, held by %q", got.What, gotAddress, got.Owner, what, address, owner)
	}
}

type mutexFields struct{ word, count, owner, users, kind uint64 }

func (s *sleeper) mutex(m mutexFields) uint64 {
	addr := s.Page() + 64
	if s.CPU.WordSize == 4 {
		s.putInts(addr, m.word, m.count, m.owner, m.kind, m.users)
	} else {
		s.putInts(addr, m.word, m.count, m.owner, m.users, m.kind)
	}
	return addr
}

// descriptor returns the address of the id in a thread's descriptor, which is alone on its list.
func (s *sleeper) descriptor(page, id uint64) uint64 {
	links := page + 256
	s.Put(links, links, links)
	idAt := s.Word(links, 2)
	s.putInts(idAt, id)
	if s.CPU.WordSize == 4 {
		s.Put(s.Word(idAt, 2), 1<<32-20)
	} else {
		s.Put(s.Word(idAt, 3), 1<<64-32)
	}
	return idAt
}

func TestMutexHasAnOwnerOnlyIfTheWaitIsReal(t *testing.T) {
	const held = holderID | hasWaiters
	tests := []struct {
		name                string
		mutex               mutexFields
		operation, expected uint64
		what                report.WaitKind
		owner               report.ThreadID
	}{
		{name: "held", mutex: mutexFields{word: 2, owner: holderID, users: 1}, what: report.Mutex, owner: "100"},
		{name: "locked twice", mutex: mutexFields{word: 2, owner: waiterID, users: 1}, what: report.Mutex, owner: "200"},
		{name: "recursive", mutex: mutexFields{word: 2, count: 3, owner: holderID, users: 1, kind: recursive}, what: report.Mutex, owner: "100"},
		{name: "recursive, and its own", mutex: mutexFields{word: 2, count: 1, owner: waiterID, users: 1, kind: recursive}, what: report.Mutex},
		{name: "error-checking, and its own", mutex: mutexFields{word: 2, owner: waiterID, users: 1, kind: errorChecking}, what: report.Mutex},
		{name: "owner is no thread", mutex: mutexFields{word: 2, owner: unusedID, users: 1}, what: report.Mutex},
		{name: "being released", mutex: mutexFields{word: 2}, what: report.Futex},
		{name: "released", mutex: mutexFields{owner: holderID, users: 1}, what: report.Futex},
		{name: "retaken, with a waiter woken", mutex: mutexFields{word: 1, owner: holderID, users: 1}, what: report.Futex},
		{name: "corrupt kind", mutex: mutexFields{word: 2, owner: holderID, users: 1, kind: 0x4141}, what: report.Futex},
		{name: "corrupt count", mutex: mutexFields{word: 2, count: 9, owner: holderID, users: 1}, what: report.Futex},
		{name: "no users, like malloc's arena", mutex: mutexFields{word: 2, owner: holderID}, what: report.Futex},
		{name: "another library's lock", mutex: mutexFields{word: 2, owner: holderID, users: 1}, operation: waitBitsetPrivate, expected: 2, what: report.Futex},
		{
			name: "robust", mutex: mutexFields{word: held, count: 1, owner: holderID, users: 1, kind: robust | processShared},
			operation: waitShared, expected: held, what: report.Mutex, owner: "100",
		},
		{
			name: "robust, with two owners", mutex: mutexFields{word: held, count: 1, owner: waiterID, users: 1, kind: robust | processShared},
			operation: waitShared, expected: held, what: report.Futex,
		},
		{
			name: "inheriting", mutex: mutexFields{word: held, count: 1, owner: holderID, users: 1, kind: inheriting},
			operation: lockPIPrivate, what: report.Mutex, owner: "100",
		},
		{
			name: "inheriting, and just handed over", mutex: mutexFields{word: waiterID, count: 1, owner: waiterID, users: 1, kind: inheriting},
			operation: lockPIPrivate, what: report.Mutex,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if test.operation == 0 && test.expected == 0 {
				test.operation, test.expected = waitPrivate, 2
			}
			forEachSleeper(t, func(t *testing.T, s *sleeper) {
				mutex := s.mutex(test.mutex)
				expectWait(t, s.waitOn(mutex, test.operation, test.expected), test.what, mutex, test.owner)
			})
		})
	}
}

func TestFunctionNamesWhatMemoryCannot(t *testing.T) {
	forEachSleeper(t, func(t *testing.T, s *sleeper) {
		word := s.mutex(mutexFields{})
		s.function = "__lll_lock_wait"
		expectWait(t, s.waitOn(word, waitPrivate, 2), report.Mutex, word, "")
		s.function = "___pthread_cond_wait"
		expectWait(t, s.waitOn(word, waitPrivate, 0), report.Condition, 0, "")
	})
}

func TestTimeoutAndWaking(t *testing.T) {
	forEachSleeper(t, func(t *testing.T, s *sleeper) {
		mutex := s.mutex(mutexFields{word: 2, owner: holderID, users: 1})
		if wait := s.waitOn(mutex, waitPrivate, 2); wait.Timed {
			t.Errorf("without a timeout: %+v", wait)
		}
		if wait := s.waitOn(mutex, waitBitsetPrivate, 2, langtest.StackAt); !wait.Timed || wait.Owner != "100" {
			t.Errorf("with a timeout: %+v", wait)
		}
		expectWait(t, s.waitOn(mutex, wakePrivate, 2), "", 0, "")
		expectWait(t, s.waitOn(0, waitPrivate, 2), "", 0, "")
	})
}

func TestMutexInSharedMemoryHasNoOwner(t *testing.T) {
	forEachSleeper(t, func(t *testing.T, s *sleeper) {
		mutex := s.mutex(mutexFields{word: 2, owner: holderID, users: 1, kind: processShared})
		expectWait(t, s.waitOn(mutex, waitShared, 2), report.Mutex, mutex, "100")
		s.edit = func(dump *core.Dump) {
			dump.Files = append(dump.Files, core.FileMapping{Start: mutex - 64, End: mutex + 64, Path: "/dev/shm/table"})
		}
		expectWait(t, s.waitOn(mutex, waitShared, 2), report.Mutex, mutex, "")
	})
}

// In the namespace, the waiter has the id that the other thread has outside it.
func TestOwnerInAnotherPIDNamespace(t *testing.T) {
	forEachSleeper(t, func(t *testing.T, s *sleeper) {
		const holderInside = 7
		stacks := []uint64{s.Page(), s.Page(), s.Page()}
		s.descriptor(stacks[0], 1)
		s.descriptor(stacks[1], holderID)
		s.descriptor(stacks[2], holderInside)
		s.edit = func(dump *core.Dump) {
			dump.Threads = append(dump.Threads, core.Thread{ID: unusedID})
			for i, stack := range stacks {
				dump.Threads[i].Regs.Set(s.CPU.SP, stack)
			}
		}
		for inside, outside := range map[uint64]report.ThreadID{holderInside: "300", holderID: "200", unusedID: ""} {
			mutex := s.mutex(mutexFields{word: 2, owner: inside, users: 1})
			expectWait(t, s.waitOn(mutex, waitPrivate, 2), report.Mutex, mutex, outside)
		}
	})
}

func TestJoin(t *testing.T) {
	forEachSleeper(t, func(t *testing.T, s *sleeper) {
		id := s.descriptor(s.Page(), holderID)
		expectWait(t, s.waitOn(id, waitBitsetRealtime, holderID), report.Join, 0, "100")

		const joinable = 2
		state := s.Word(id, 108)
		s.putInts(state, joinable)
		expectWait(t, s.waitOn(state, waitBitsetRealtime, joinable), report.Join, 0, "100")

		lookalike := s.Page() + 64
		s.putInts(lookalike, holderID)
		expectWait(t, s.waitOn(lookalike, waitBitsetRealtime, holderID), report.Futex, lookalike, "")
	})
}

// The states are those that glibc leaves after one thread has begun to wait.
func TestObjectsWithoutNames(t *testing.T) {
	const operation = waitBitsetRealtime | waitPrivate
	forEachSleeper(t, func(t *testing.T, s *sleeper) {
		withReferences := s.Page() + 64
		s.PutInt(withReferences, 8, 2)
		s.putInts(withReferences+16, 2, 0, 0, 0, 0, 8)
		expectWait(t, s.waitOn(withReferences+40, operation, 0), report.Condition, withReferences, "")

		newer := s.Page() + 64
		s.PutInt(newer, 8, 2)
		s.putInts(newer+16, 0, 0, 0, 8)
		expectWait(t, s.waitOn(newer+32, operation, 0), report.Condition, newer, "")

		rwlock := s.Page() + 64
		s.putInts(rwlock, 11, 0, 3, 1)
		s.putInts(rwlock+24+uint64(8-s.CPU.WordSize), holderID)
		expectWait(t, s.waitOn(rwlock+8, operation, 3), report.RWLock, rwlock, "100")

		semaphore := s.Page() + 64
		s.PutInt(semaphore, 8, 1<<32)
		value := semaphore
		if s.CPU.Name == "s390x" || s.CPU.Name == "m68k" {
			value += 4
		}
		expectWait(t, s.waitOn(value, operation, 0), report.Semaphore, semaphore, "")
	})
}
