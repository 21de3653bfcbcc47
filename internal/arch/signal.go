package arch

import "strconv"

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

// SIGABRT is what abort raises.
const SIGABRT Signal = "SIGABRT"

// FaultSignals are those that an instruction can cause.
var FaultSignals = []Signal{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP}

// SignalNames is one numbering of the signals.
type SignalNames [32]Signal

// Name returns the signal with this number; nothing for zero.
func (n *SignalNames) Name(number uint64) Signal {
	if number == 0 || number < uint64(len(n)) && n[number] != "" {
		return n[number]
	}
	return Signal("SIG" + strconv.FormatUint(number, 10))
}

// LinuxSignals is Linux's numbering on most CPUs.
var LinuxSignals = SignalNames{
	1: "SIGHUP", "SIGINT", "SIGQUIT", SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE,
	9: "SIGKILL", "SIGUSR1", SIGSEGV, "SIGUSR2", "SIGPIPE", "SIGALRM", "SIGTERM", "SIGSTKFLT",
	17: "SIGCHLD", "SIGCONT", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGXCPU",
	25: "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGIO", "SIGPWR", "SIGSYS",
}

// BSDSignals is the numbering of the BSDs. Linux keeps it on SPARC, where 29 is also called SIGLOST.
var BSDSignals = SignalNames{
	1: "SIGHUP", "SIGINT", "SIGQUIT", SIGILL, SIGTRAP, SIGABRT, "SIGEMT", SIGFPE,
	9: "SIGKILL", SIGBUS, SIGSEGV, "SIGSYS", "SIGPIPE", "SIGALRM", "SIGTERM", "SIGURG",
	17: "SIGSTOP", "SIGTSTP", "SIGCONT", "SIGCHLD", "SIGTTIN", "SIGTTOU", "SIGIO", "SIGXCPU",
	25: "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGINFO", "SIGUSR1", "SIGUSR2",
}

// SystemVSignals is the numbering of Solaris, and of Linux on MIPS.
var SystemVSignals = SignalNames{
	1: "SIGHUP", "SIGINT", "SIGQUIT", SIGILL, SIGTRAP, SIGABRT, "SIGEMT", SIGFPE,
	9: "SIGKILL", SIGBUS, SIGSEGV, "SIGSYS", "SIGPIPE", "SIGALRM", "SIGTERM", "SIGUSR1",
	17: "SIGUSR2", "SIGCHLD", "SIGPWR", "SIGWINCH", "SIGURG", "SIGPOLL", "SIGSTOP", "SIGTSTP",
	25: "SIGCONT", "SIGTTIN", "SIGTTOU", "SIGVTALRM", "SIGPROF", "SIGXCPU", "SIGXFSZ",
}
