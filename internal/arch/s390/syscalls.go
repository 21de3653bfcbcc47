package s390

import "corestack/internal/arch"

func linuxCalls(word int) *arch.SystemCalls {
	const pswAndGeneralWords, accessRegistersSize = 18, 64
	return &arch.SystemCalls{
		Lengths:         []uint64{2},
		Number:          1,
		NumberIn:        numberInSVC,
		Arguments:       [...]arch.Reg{2, 3, 4, 5, r6},
		Result:          2,
		OverwrittenWord: pswAndGeneralWords + accessRegistersSize/word, // orig_gpr2
		Names:           callNames,
	}
}

// numberInSVC returns false for svc 0, which takes the number from r1.
func numberInSVC(instruction []byte) (uint64, bool) {
	if len(instruction) < 2 {
		return 0, false
	}
	return uint64(instruction[1]), instruction[1] != 0
}

// callNames serves both ABIs. Each has a few numbers that the other leaves unused.
var callNames = []arch.CallName{
	3: "read", 4: "write", 5: "open", 7: "restart_syscall", 29: "pause", 55: "fcntl", 102: "socketcall", 114: "wait4",
	117: "ipc", 142: "select", 143: "flock", 145: "readv", 146: "writev", 162: "nanosleep", 168: "poll", 177: "rt_sigtimedwait",
	179: "rt_sigsuspend", 221: "fcntl", 238: "futex", 245: "io_getevents", 251: "epoll_wait", 262: "clock_nanosleep",
	274: "mq_timedreceive", 281: "waitid", 288: "openat", 301: "pselect6", 302: "ppoll", 312: "epoll_pwait", 357: "recvmmsg",
	362: "connect", 364: "accept4", 369: "sendto", 370: "sendmsg", 371: "recvfrom", 372: "recvmsg", 392: "semtimedop", 400: "msgsnd",
	401: "msgrcv", 407: "clock_nanosleep", 413: "pselect6", 414: "ppoll", 419: "mq_timedreceive", 420: "semtimedop",
	421: "rt_sigtimedwait", 422: "futex", 426: "io_uring_enter", 441: "epoll_pwait2", 449: "futex_waitv",
}
