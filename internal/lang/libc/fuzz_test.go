package libc_test

import (
	"testing"

	"corestack/internal/core"
	"corestack/internal/report"
	"corestack/tools/langtest"
)

// FuzzWaits damages a lock and the threads' descriptors, and has a thread wait for any word of the lock or of a descriptor.
func FuzzWaits(f *testing.F) {
	for cpu := range uint8(len(langtest.CPUs)) {
		f.Add(cpu, false, uint8(0), uint16(waitPrivate), uint32(2), []byte{})
		f.Add(cpu, false, uint8(0), uint16(lockPIPrivate), uint32(0), []byte{0, 80, inheriting, 1})
		f.Add(cpu, false, uint8(8), uint16(waitBitsetRealtime|waitPrivate), uint32(3), []byte{0, 64, 11, 1, 0, 72, 3, 1})
		f.Add(cpu, true, uint8(0), uint16(waitBitsetRealtime), uint32(holderID), []byte{})
	}
	f.Fuzz(func(t *testing.T, cpu uint8, isJoining bool, offset uint8, operation uint16, expected uint32, edits []byte) {
		s := sleeper{Process: langtest.New(t, langtest.CPUs[int(cpu)%len(langtest.CPUs)])}
		mutex := s.mutex(mutexFields{word: 2, owner: holderID, users: 1})
		stacks := []uint64{s.Page(), s.Page()}
		holder := s.descriptor(stacks[0], holderID)
		s.descriptor(stacks[1], waiterID)
		s.edit = func(dump *core.Dump) {
			for i, stack := range stacks {
				dump.Threads[i].Regs.Set(s.CPU.SP, stack)
			}
		}
		const mutexAt, descriptorAt = 64, 256
		s.Damage([]uint64{mutex - mutexAt, stacks[0] + descriptorAt, stacks[1] + descriptorAt}, edits)

		word := mutex
		if isJoining {
			word = holder
		}
		wait := s.waitOn(word+uint64(offset), uint64(operation), uint64(expected))
		if isThread := wait.Owner == "100" || wait.Owner == "200"; wait.Owner != "" && (!isThread || wait.What == report.Futex) {
			t.Errorf("the wait is %+v", wait)
		}
	})
}
