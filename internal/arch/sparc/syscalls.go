package sparc

import "corestack/internal/arch"

// The carry of the 32-bit condition codes, by the size of a word: in psr, and in tstate.
var carry = map[int]uint64{4: 1 << 20, 8: 1 << 32}

func linuxCalls(word int) *arch.SystemCalls {
	const statusWord = 32
	return &arch.SystemCalls{
		Lengths:   []uint64{4},
		Number:    g0 + 1,
		Arguments: [...]arch.Reg{o0, o0 + 1, o0 + 2, o0 + 3, o0 + 4},
		Result:    o0,
		// The kernel's do_signal puts orig_i0 there, so that a debugger which changes the registers keeps it.
		OverwrittenReg: g0 + 6,
		ErrorFlag:      arch.Flag{Word: statusWord, Mask: carry[word]},
		Names:          callNames,
	}
}

// callNames serves both ABIs. Each has a few numbers that the other leaves unused.
var callNames = []arch.CallName{
	0: "restart_syscall", 3: "read", 4: "write", 5: "open", 7: "wait4", 29: "pause", 92: "fcntl", 98: "connect", 99: "accept",
	105: "rt_sigtimedwait", 107: "rt_sigsuspend", 113: "recvmsg", 114: "sendmsg", 120: "readv", 121: "writev", 125: "recvfrom",
	131: "flock", 133: "sendto", 142: "futex", 153: "poll", 155: "fcntl", 195: "epoll_wait", 206: "socketcall", 212: "waitpid",
	215: "ipc", 230: "select", 249: "nanosleep", 259: "clock_nanosleep", 272: "io_getevents", 276: "mq_timedreceive",
	279: "waitid", 284: "openat", 297: "pselect6", 298: "ppoll", 309: "epoll_pwait", 323: "accept4", 328: "recvmmsg",
	392: "semtimedop", 400: "msgsnd", 401: "msgrcv", 407: "clock_nanosleep", 413: "pselect6", 414: "ppoll", 419: "mq_timedreceive",
	420: "semtimedop", 421: "rt_sigtimedwait", 422: "futex", 426: "io_uring_enter", 441: "epoll_pwait2", 449: "futex_waitv",
}
