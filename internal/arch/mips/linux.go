package mips

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// After the general registers, a thread's note has these words. They are in arch/mips/include/uapi/asm/reg.h.
const (
	loWord = iota + 32
	hiWord
	pcWord
	badAddressWord
	statusWord
	causeWord
)

// firstWord is that of the register zero in a thread's note.
func (a abi) firstWord() int { return choose(a, 6, 0) }

func (a abi) linux(roots ...string) arch.Port {
	first := a.firstWord()
	return arch.Port{
		Thread:      arch.Record{Regs: slices.Concat(arch.Unused(first), arch.Sequence(zero, ra)), PC: first + pcWord},
		Trampolines: a.trampolines(),
		Calls:       a.linuxCalls(),
		LinuxQuirks: arch.LinuxQuirks{
			Signals:          &linuxSignals,
			CodeBeforeErrno:  true,
			Status:           []arch.Status{{Name: "lo", Word: first + loWord}, {Name: "hi", Word: first + hiWord}},
			Misalignment:     arch.Raised{Signal: arch.SIGBUS, Code: arch.FromKernel},
			TrapLacksAddress: true,
			Roots:            roots,
			OtherABI:         choose(a, n32, arch.OtherABI{}),
		},
		QEMU: arch.Emulation{StatusSize: choose[uint64](a, 256, 480), IsSystemCall: arch.OneOf(a.encode(fnSyscall))},
	}
}

// n32 has files of 32 bits, and registers of 64.
var n32 = arch.OtherABI{Name: n32Name, StatusSize: 440}

// linuxSignals are System V's, where SIGPOLL goes by its other name.
var linuxSignals = func() arch.SignalNames {
	names := arch.SystemVSignals
	names[slices.Index(names[:], "SIGPOLL")] = "SIGIO"
	return names
}()

// trampolines lie in the vDSO, or in a page of qemu-user's. Their frames are in arch/mips/kernel/signal.c.
func (a abi) trampolines() []arch.Trampoline {
	const (
		// Every frame starts with room for four arguments, and two unused words.
		headSize    = 24
		siginfoSize = 128
	)
	// In a ucontext, the registers follow the flags, a link and a stack.
	rtFrame := headSize + siginfoSize + choose[int64](a, 24, 40)
	if a.isN64() {
		const rtSigreturn, pcWord = 211, 72
		sigcontext := arch.Record{Regs: arch.Sequence(zero, ra), PC: pcWord}
		return []arch.Trampoline{{Code: a.systemCall(rtSigreturn), Interrupted: sigcontext.At(sp, rtFrame)}}
	}
	const sigreturn, rtSigreturn = 119, 193
	sigcontext := a.o32Sigcontext()
	return []arch.Trampoline{
		{Code: a.systemCall(rtSigreturn), Interrupted: sigcontext.At(sp, rtFrame)},
		{Code: a.systemCall(sigreturn), Interrupted: sigcontext.At(sp, headSize)},
	}
}

// o32Sigcontext has two unused words, and then 64 bits for the pc and for each register.
func (a abi) o32Sigcontext() arch.Record {
	const pcAt, registersAt, wordsEach = 2, 4, 2
	lowHalf := 0
	if a.Order == memory.BigEndian {
		lowHalf = 1
	}
	record := arch.Record{Regs: arch.Unused(registersAt + wordsEach*int(ra+1)), PC: pcAt + lowHalf}
	for reg := range ra + 1 {
		record.Regs[registersAt+wordsEach*int(reg)+lowHalf] = reg
	}
	return record
}

// systemCall returns "li v0, NUMBER" and "syscall".
func (a abi) systemCall(number word) []string {
	loadNumber := opADDIU<<opcodeAt | word(v0)<<rtAt | (word(a.firstCallNumber()) + number)
	return []string{a.encode(loadNumber), a.encode(fnSyscall)}
}
