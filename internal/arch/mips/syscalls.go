package mips

import "corestack/internal/arch"

// callClobbers are the registers that a system call may change, besides its result. a3 says whether that is an error.
var callClobbers = arch.SetOf(v1, a3)

// firstCallNumber keeps the ABIs apart.
func (a abi) firstCallNumber() uint64 { return choose[uint64](a, 4000, 5000) }

// The kernel keeps the number and a3 in the places of zero and k0, and leaves both out of the note.
func (a abi) linuxCalls() *arch.SystemCalls {
	const o32FifthAt = 16
	return &arch.SystemCalls{
		Lengths:     []uint64{instSize},
		Number:      v0,
		Arguments:   [...]arch.Reg{a0, a0 + 1, a0 + 2, a3, choose(a, arch.NoReg, a3+1)},
		LastOnStack: choose[int64](a, o32FifthAt, 0),
		Result:      v0,
		Clobbers:    callClobbers,
		ErrorReg:    a3,
		FirstNumber: a.firstCallNumber(),
		Names:       choose(a, o32CallNames, n64CallNames),
	}
}

// These are from arch/mips/kernel/syscalls.
var (
	o32CallNames = []arch.CallName{
		3: "read", 4: "write", 5: "open", 7: "waitpid", 29: "pause", 55: "fcntl", 102: "socketcall", 114: "wait4", 117: "ipc",
		142: "select", 143: "flock", 145: "readv", 146: "writev", 166: "nanosleep", 168: "accept", 170: "connect", 175: "recv",
		176: "recvfrom", 177: "recvmsg", 178: "send", 179: "sendmsg", 180: "sendto", 188: "poll", 197: "rt_sigtimedwait",
		199: "rt_sigsuspend", 220: "fcntl", 238: "futex", 243: "io_getevents", 250: "epoll_wait", 253: "restart_syscall",
		265: "clock_nanosleep", 274: "mq_timedreceive", 278: "waitid", 288: "openat", 301: "pselect6", 302: "ppoll",
		313: "epoll_pwait", 334: "accept4", 335: "recvmmsg", 400: "msgsnd", 401: "msgrcv", 407: "clock_nanosleep",
		413: "pselect6", 414: "ppoll", 417: "recvmmsg", 419: "mq_timedreceive", 420: "semtimedop", 421: "rt_sigtimedwait",
		422: "futex", 426: "io_uring_enter", 441: "epoll_pwait2", 449: "futex_waitv",
	}
	n64CallNames = []arch.CallName{
		0: "read", 1: "write", 2: "open", 7: "poll", 18: "readv", 19: "writev", 22: "select", 33: "pause", 34: "nanosleep",
		41: "connect", 42: "accept", 43: "sendto", 44: "recvfrom", 45: "sendmsg", 46: "recvmsg", 59: "wait4", 63: "semop",
		67: "msgsnd", 68: "msgrcv", 70: "fcntl", 71: "flock", 126: "rt_sigtimedwait", 128: "rt_sigsuspend", 194: "futex",
		202: "io_getevents", 209: "epoll_wait", 213: "restart_syscall", 214: "semtimedop", 224: "clock_nanosleep",
		233: "mq_timedreceive", 237: "waitid", 247: "openat", 260: "pselect6", 261: "ppoll", 272: "epoll_pwait",
		293: "accept4", 294: "recvmmsg", 426: "io_uring_enter", 441: "epoll_pwait2", 449: "futex_waitv",
	}
)
