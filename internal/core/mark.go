package core

import "corestack/internal/arch"

// Mark is what `run` says of a process that it dumps at a timeout. It travels in the siginfo of the signal, and so in
// the core itself. Only si_errno and the first 32 bits of si_value reach every process, so it must fit in those.
// Stored cores hold these numbers: never change them.
type Mark struct {
	Kind  MarkKind
	Value uint32
}

// MarkKind is the si_errno of a marked signal. No error has such a number.
type MarkKind uint32

// The values of MarkKind. It is zero for a signal with no mark.
const (
	// Stuck is a process that may be at fault. Unless Value is zero, it is the low half of the address of the
	// outermost return address that was seen to change, in one of the stacks.
	Stuck MarkKind = 0x63730001
	// Waiting is a process that only waited. Value is the pid of a stuck process of the same run.
	Waiting MarkKind = 0x63730002
)

// EmulatorsMark is the signal that stands for Stuck under qemu-user, whose cores have no siginfo.
// People too send it only to a process that is stuck.
const EmulatorsMark arch.Signal = "SIGQUIT"

// WatchedStack is how far above the stack pointer the address in a Stuck mark can lie.
const WatchedStack = 64 << 10

// MarkSize is how much of a Linux siginfo holds a mark.
const MarkSize = 28

// MarkIn returns the mark in a Linux siginfo, or none.
func MarkIn(cpu *arch.Arch, siginfo []byte) Mark {
	const intSize, errnoAt, codeAt, queued = 4, 4, 8, -1
	// The sender's pid and uid come first in the union, which is aligned to a word.
	valueAt := uint64(codeAt + cpu.WordSize + 2*intSize)
	kind := MarkKind(cpu.UintAt(siginfo, errnoAt, intSize))
	isQueued := int32(cpu.UintAt(siginfo, codeAt, intSize)) == queued
	if !isQueued || kind != Stuck && kind != Waiting {
		return Mark{}
	}
	return Mark{Kind: kind, Value: uint32(cpu.UintAt(siginfo, valueAt, intSize))}
}
