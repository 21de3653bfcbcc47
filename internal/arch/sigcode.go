package arch

// SignalCode is a siginfo's si_code by name, such as BUS_ADRALN. The numbers differ by system.
type SignalCode string

// The codes that a diagnosis depends on.
const (
	BusAlignment   SignalCode = "BUS_ADRALN"
	IllegalOperand SignalCode = "ILL_ILLOPN"
	IllegalTrap    SignalCode = "ILL_ILLTRP"
	Breakpoint     SignalCode = "TRAP_BRKPT"
	NotMapped      SignalCode = "SEGV_MAPERR"
	NotPermitted   SignalCode = "SEGV_ACCERR"
	// FromKernel is Linux's code for a signal that has neither a reason nor an address.
	FromKernel SignalCode = "SI_KERNEL"
)

// SignalCodes is one system's numbering of the codes.
type SignalCodes struct {
	// senders say how a signal was sent, and hold for every signal. So does fromKernel, unless it is zero.
	senders    codeRun
	fromKernel int64
	// These say why an instruction failed. Each is indexed by the code's number.
	ill, trap, bus, fpe, segv, sys []SignalCode
}

// codeRun names consecutive numbers.
type codeRun struct {
	first int64
	names []SignalCode
}

func (r codeRun) name(number int64) SignalCode {
	index := uint64(number - r.first)
	if index >= uint64(len(r.names)) {
		return ""
	}
	return r.names[index]
}

// Name returns what a code means with this signal; nothing if that is not known.
func (c *SignalCodes) Name(signal Signal, number int64) SignalCode {
	if c.IsSent(number) {
		return c.senders.name(number)
	}
	if number != 0 && number == c.fromKernel {
		return FromKernel
	}
	return codeRun{names: c.reasonsFor(signal)}.name(number)
}

// IsSent reports whether a code says that the signal was sent, so that no instruction is at fault.
func (c *SignalCodes) IsSent(number int64) bool { return c.senders.name(number) != "" }

func (c *SignalCodes) reasonsFor(signal Signal) []SignalCode {
	switch signal {
	case SIGILL:
		return c.ill
	case SIGTRAP:
		return c.trap
	case SIGBUS:
		return c.bus
	case SIGFPE:
		return c.fpe
	case SIGSEGV:
		return c.segv
	case "SIGSYS":
		return c.sys
	}
	return nil
}

// POSIX names these codes, and most systems number them as System V did.
var (
	posixILL  = []SignalCode{1: "ILL_ILLOPC", IllegalOperand, "ILL_ILLADR", IllegalTrap, "ILL_PRVOPC", "ILL_PRVREG", "ILL_COPROC", "ILL_BADSTK"}
	posixTRAP = []SignalCode{1: Breakpoint, "TRAP_TRACE"}
	posixBUS  = []SignalCode{1: BusAlignment, "BUS_ADRERR", "BUS_OBJERR"}
	posixFPE  = []SignalCode{1: "FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND", "FPE_FLTRES", "FPE_FLTINV", "FPE_FLTSUB"}
	posixSEGV = []SignalCode{1: NotMapped, NotPermitted}
)

// LinuxCodes are from asm-generic/siginfo.h. SI_TIMER, SI_MESGQ and SI_ASYNCIO are left out, since MIPS numbers them otherwise.
var LinuxCodes = SignalCodes{
	senders:    codeRun{first: -6, names: []SignalCode{"SI_TKILL", "SI_SIGIO", "", "", "", "SI_QUEUE", "SI_USER"}},
	fromKernel: 0x80,

	ill:  posixILL,
	trap: []SignalCode{1: Breakpoint, "TRAP_TRACE", "TRAP_BRANCH", "TRAP_HWBKPT", "TRAP_UNK", "TRAP_PERF"},
	bus:  []SignalCode{1: BusAlignment, "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR", "BUS_MCEERR_AO"},
	fpe: []SignalCode{
		1: "FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND", "FPE_FLTRES", "FPE_FLTINV", "FPE_FLTSUB",
		14: "FPE_FLTUNK", "FPE_CONDTRAP",
	},
	segv: []SignalCode{
		1: NotMapped, NotPermitted, "SEGV_BNDERR", "SEGV_PKUERR", "SEGV_ACCADI", "SEGV_ADIDERR", "SEGV_ADIPERR",
		8: "SEGV_MTEAERR", "SEGV_MTESERR", "SEGV_CPERR",
	},
	sys: []SignalCode{1: "SYS_SECCOMP", "SYS_USER_DISPATCH"},
}

// SolarisCodes are from sys/siginfo.h and sys/machsig.h.
var SolarisCodes = SignalCodes{
	senders: codeRun{first: -5, names: []SignalCode{"SI_MESGQ", "SI_ASYNCIO", "SI_TIMER", "SI_QUEUE", "SI_LWP", "SI_USER"}},

	ill: posixILL, bus: posixBUS, fpe: posixFPE, segv: posixSEGV,
	trap: []SignalCode{1: Breakpoint, "TRAP_TRACE", "TRAP_RWATCH", "TRAP_WWATCH", "TRAP_XWATCH", "TRAP_DTRACE"},
}

// NetBSDCodes are from sys/siginfo.h.
var NetBSDCodes = SignalCodes{
	senders: codeRun{first: -5, names: []SignalCode{"SI_LWP", "SI_MESGQ", "SI_ASYNCIO", "SI_TIMER", "SI_QUEUE", "SI_USER"}},

	ill: posixILL, trap: posixTRAP, bus: posixBUS, fpe: posixFPE, segv: posixSEGV,
}

// OpenBSDCodes are from sys/siginfo.h. They name no sender, since a core has zero for any signal that no trap raised.
var OpenBSDCodes = SignalCodes{ill: posixILL, trap: posixTRAP, bus: posixBUS, fpe: posixFPE, segv: posixSEGV}

// FreeBSDCodes are from sys/signal.h. Its first two codes for SIGFPE are the other way round.
var FreeBSDCodes = SignalCodes{
	senders:    codeRun{first: 0x10001, names: []SignalCode{"SI_USER", "SI_QUEUE", "SI_TIMER", "SI_ASYNCIO", "SI_MESGQ", "", "SI_LWP"}},
	fromKernel: 0x10006,

	ill: posixILL, bus: posixBUS, segv: posixSEGV,
	trap: []SignalCode{1: Breakpoint, "TRAP_TRACE", "TRAP_DTRACE"},
	fpe:  []SignalCode{1: "FPE_INTOVF", "FPE_INTDIV", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND", "FPE_FLTRES", "FPE_FLTINV", "FPE_FLTSUB"},
}
