package x86

import "corestack/internal/arch"

var linuxCalls64 = &arch.SystemCalls{
	Lengths:         []uint64{2},
	Number:          rax,
	Arguments:       [...]arch.Reg{rdi, rsi, rdx, 10, 8},
	Result:          rax,
	Clobbers:        arch.SetOf(rcx, 11),
	OverwrittenWord: 15, // orig_rax
	Names: []arch.CallName{
		0: "read", 1: "write", 2: "open", 7: "poll", 19: "readv", 20: "writev", 23: "select", 34: "pause", 35: "nanosleep",
		42: "connect", 43: "accept", 44: "sendto", 45: "recvfrom", 46: "sendmsg", 47: "recvmsg", 61: "wait4", 65: "semop",
		69: "msgsnd", 70: "msgrcv", 72: "fcntl", 73: "flock", 128: "rt_sigtimedwait", 130: "rt_sigsuspend", 202: "futex",
		208: "io_getevents", 219: "restart_syscall", 220: "semtimedop", 230: "clock_nanosleep", 232: "epoll_wait",
		243: "mq_timedreceive", 247: "waitid", 257: "openat", 270: "pselect6", 271: "ppoll", 281: "epoll_pwait", 288: "accept4",
		299: "recvmmsg", 426: "io_uring_enter", 441: "epoll_pwait2", 449: "futex_waitv",
	},
}

// A call through the vDSO's sysenter is recorded as one through the int $0x80 that follows it.
var linuxCalls32 = &arch.SystemCalls{
	Lengths:         []uint64{2},
	Number:          eax,
	Arguments:       [...]arch.Reg{ebx, ecx, edx, esi, edi},
	Result:          eax,
	OverwrittenWord: 11, // orig_eax
	Names: []arch.CallName{
		0: "restart_syscall", 3: "read", 4: "write", 5: "open", 7: "waitpid", 29: "pause", 55: "fcntl", 102: "socketcall",
		114: "wait4", 117: "ipc", 142: "select", 143: "flock", 145: "readv", 146: "writev", 162: "nanosleep", 168: "poll",
		177: "rt_sigtimedwait", 179: "rt_sigsuspend", 221: "fcntl", 240: "futex", 247: "io_getevents", 256: "epoll_wait",
		267: "clock_nanosleep", 280: "mq_timedreceive", 284: "waitid", 295: "openat", 308: "pselect6", 309: "ppoll",
		319: "epoll_pwait", 337: "recvmmsg", 362: "connect", 364: "accept4", 369: "sendto", 370: "sendmsg", 371: "recvfrom",
		372: "recvmsg", 400: "msgsnd", 401: "msgrcv", 407: "clock_nanosleep", 413: "pselect6", 414: "ppoll", 419: "mq_timedreceive",
		420: "semtimedop", 421: "rt_sigtimedwait", 422: "futex", 426: "io_uring_enter", 441: "epoll_pwait2", 449: "futex_waitv",
	},
}
