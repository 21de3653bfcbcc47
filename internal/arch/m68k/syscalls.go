package m68k

import "corestack/internal/arch"

var linuxCalls = &arch.SystemCalls{
	Lengths:         []uint64{2},
	Number:          d0,
	Arguments:       [...]arch.Reg{d1, d2, d2 + 1, d2 + 2, d2 + 3},
	Result:          d0,
	OverwrittenWord: 16, // orig_d0
	Names: []arch.CallName{
		0: "restart_syscall", 3: "read", 4: "write", 5: "open", 7: "waitpid", 29: "pause", 55: "fcntl", 102: "socketcall",
		114: "wait4", 117: "ipc", 142: "select", 143: "flock", 145: "readv", 146: "writev", 162: "nanosleep", 168: "poll",
		177: "rt_sigtimedwait", 179: "rt_sigsuspend", 235: "futex", 239: "fcntl", 243: "io_getevents", 251: "epoll_wait",
		262: "clock_nanosleep", 274: "mq_timedreceive", 277: "waitid", 288: "openat", 301: "pselect6", 302: "ppoll",
		315: "epoll_pwait", 359: "connect", 361: "accept4", 366: "sendto", 367: "sendmsg", 368: "recvfrom", 369: "recvmsg",
		371: "recvmmsg", 400: "msgsnd", 401: "msgrcv", 407: "clock_nanosleep", 413: "pselect6", 414: "ppoll",
		419: "mq_timedreceive", 420: "semtimedop", 421: "rt_sigtimedwait", 422: "futex", 426: "io_uring_enter", 441: "epoll_pwait2",
		449: "futex_waitv",
	},
}
