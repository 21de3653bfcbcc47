package arm

import "corestack/internal/arch"

// The kernel prepares the restart before it looks at the signal, so a dump has the pc at the call and r0 restored.
var linuxCalls = &arch.SystemCalls{
	Lengths:         []uint64{2, 4},
	Number:          r0 + 7,
	Arguments:       [...]arch.Reg{r0, r0 + 1, r0 + 2, r0 + 3, r0 + 4},
	Result:          r0,
	OverwrittenWord: 17, // ARM_ORIG_r0
	Names: []arch.CallName{
		0: "restart_syscall", 3: "read", 4: "write", 5: "open", 29: "pause", 55: "fcntl", 114: "wait4", 142: "select", 143: "flock",
		145: "readv", 146: "writev", 162: "nanosleep", 168: "poll", 177: "rt_sigtimedwait", 179: "rt_sigsuspend", 221: "fcntl",
		240: "futex", 245: "io_getevents", 252: "epoll_wait", 265: "clock_nanosleep", 277: "mq_timedreceive", 280: "waitid",
		283: "connect", 285: "accept", 289: "send", 290: "sendto", 291: "recv", 292: "recvfrom", 296: "sendmsg", 297: "recvmsg",
		298: "semop", 301: "msgsnd", 302: "msgrcv", 312: "semtimedop", 322: "openat", 335: "pselect6", 336: "ppoll",
		346: "epoll_pwait", 365: "recvmmsg", 366: "accept4", 407: "clock_nanosleep", 413: "pselect6", 414: "ppoll",
		419: "mq_timedreceive", 420: "semtimedop", 421: "rt_sigtimedwait", 422: "futex", 426: "io_uring_enter", 441: "epoll_pwait2",
		449: "futex_waitv",
	},
}
