package ppc

import "corestack/internal/arch"

// linuxCalls serves both word sizes. Each has a few numbers that the other leaves unused.
var linuxCalls = &arch.SystemCalls{
	Lengths:         []uint64{4},
	Number:          r0,
	Arguments:       [...]arch.Reg{3, 4, 5, 6, 7},
	Result:          3,
	Clobbers:        arch.Span(9, 12),
	OverwrittenWord: 34, // orig_gpr3
	// sc marks an error by the summary overflow bit of cr0. scv gives a negative result instead.
	ErrorFlag: arch.Flag{Word: 38, Mask: 1 << 28},
	Names: []arch.CallName{
		0: "restart_syscall", 3: "read", 4: "write", 5: "open", 7: "waitpid", 29: "pause", 55: "fcntl", 102: "socketcall",
		114: "wait4", 117: "ipc", 142: "select", 143: "flock", 145: "readv", 146: "writev", 162: "nanosleep", 167: "poll",
		176: "rt_sigtimedwait", 178: "rt_sigsuspend", 204: "fcntl", 221: "futex", 229: "io_getevents", 238: "epoll_wait",
		248: "clock_nanosleep", 265: "mq_timedreceive", 272: "waitid", 280: "pselect6", 281: "ppoll", 286: "openat",
		303: "epoll_pwait", 328: "connect", 330: "accept", 334: "send", 335: "sendto", 336: "recv", 337: "recvfrom", 341: "sendmsg",
		342: "recvmsg", 343: "recvmmsg", 344: "accept4", 392: "semtimedop", 400: "msgsnd", 401: "msgrcv", 407: "clock_nanosleep", 413: "pselect6",
		414: "ppoll", 419: "mq_timedreceive", 420: "semtimedop", 421: "rt_sigtimedwait", 422: "futex", 426: "io_uring_enter",
		441: "epoll_pwait2", 449: "futex_waitv",
	},
}
