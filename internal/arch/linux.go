package arch

import (
	"strconv"

	"corestack/internal/memory"
)

// LinuxNotes is how a Linux core lays out one CPU's threads.
type LinuxNotes struct {
	// The size of NT_PRSTATUS, and two offsets in it.
	StatusSize, ThreadIDAt, RegistersAt int
	// Registers decodes NT_PRSTATUS from RegistersAt on. It returns false if
	// the kernel could not record the pc.
	Registers func(note []byte) (Context, bool)
	// FloatRegisters adds those of NT_FPREGSET that can hold a saved general register. Optional.
	FloatRegisters func(note []byte, regs *Regs)

	Signals *SignalNames
	// Trampolines are the code that signal handlers return to.
	Trampolines []Trampoline
	// FaultAddressIsPage says that a memory fault reports only its page.
	FaultAddressIsPage bool
	// Traps are the instructions that leave the pc past them with no record of their own address.
	Traps []Trap
	// SharedSP says that the kernel may write the dumping thread's stack pointer for every thread.
	SharedSP bool
}

// Trampoline is the code that makes the system call which ends a signal handler.
type Trampoline struct {
	// Code has one string for each instruction.
	Code []string
	// Interrupted reads the state that the kernel saved, given the trampoline's own registers.
	Interrupted func(regs *Regs, stack *memory.Words, interrupted *Context) error
}

// Trap is an instruction of this length, told by the signal and si_code that it raises.
type Trap struct {
	Signal Signal
	Code   int64
	Length uint64
}

// Signal is a signal's name, which unlike its number means the same on every target.
type Signal string

// The signals whose siginfo holds the address at fault.
const (
	SIGILL  Signal = "SIGILL"
	SIGTRAP Signal = "SIGTRAP"
	SIGBUS  Signal = "SIGBUS"
	SIGFPE  Signal = "SIGFPE"
	SIGSEGV Signal = "SIGSEGV"
)

// SignalNames is one numbering of the signals.
type SignalNames [32]Signal

// Name returns the signal with this number.
func (n *SignalNames) Name(number uint64) Signal {
	if number < uint64(len(n)) {
		return n[number]
	}
	return Signal("SIG" + strconv.FormatUint(number, 10))
}

// LinuxSignals is the numbering on most CPUs.
var LinuxSignals = SignalNames{
	1: "SIGHUP", "SIGINT", "SIGQUIT", SIGILL, SIGTRAP, "SIGABRT", SIGBUS, SIGFPE,
	9: "SIGKILL", "SIGUSR1", SIGSEGV, "SIGUSR2", "SIGPIPE", "SIGALRM", "SIGTERM", "SIGSTKFLT",
	17: "SIGCHLD", "SIGCONT", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGXCPU",
	25: "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGIO", "SIGPWR", "SIGSYS",
}

// SunOSSignals is the numbering that Linux keeps on SPARC.
var SunOSSignals = SignalNames{
	1: "SIGHUP", "SIGINT", "SIGQUIT", SIGILL, SIGTRAP, "SIGABRT", "SIGEMT", SIGFPE,
	9: "SIGKILL", SIGBUS, SIGSEGV, "SIGSYS", "SIGPIPE", "SIGALRM", "SIGTERM", "SIGURG",
	17: "SIGSTOP", "SIGTSTP", "SIGCONT", "SIGCHLD", "SIGTTIN", "SIGTTOU", "SIGIO", "SIGXCPU",
	25: "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGLOST", "SIGUSR1", "SIGUSR2",
}
