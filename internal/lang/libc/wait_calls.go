package libc

import (
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// meaning is what a system call waits for, and which of its arguments say more. These count from 1, so that 0 is none.
type meaning struct {
	what report.WaitKind
	// descriptor is a file descriptor, and watched says how many of them the call watches.
	descriptor, watched int
	// timeout points to a time, or is null. milliseconds is negative for no timeout.
	timeout, milliseconds int
	isAlwaysTimed         bool
	// command is one of waitingCommands if the call waits.
	command         int
	waitingCommands []uint64
}

// These numbers are in Linux's fcntl.h, net.h and ipc.h.
var (
	// F_SETLKW is 7, or 9 on SPARC, where 7 only asks. Then come F_SETLKW64 and F_OFD_SETLKW.
	waitingFileCommands = []uint64{7, 9, 14, 38}
	// SEMOP and SEMTIMEDOP.
	semaphoreCommands = []uint64{1, 4}
)

// meaningOf knows every call that a Port names, except futex and restart_syscall.
func meaningOf(name arch.CallName) (meaning, bool) {
	switch name {
	case "read", "readv", "recv", "recvfrom", "recvmsg", "recvmmsg", "accept", "accept4", "connect",
		"write", "writev", "send", "sendto", "sendmsg", "flock", "io_uring_enter":
		return meaning{what: report.IO, descriptor: 1}, true
	case "open", "openat", "socketcall", "msgrcv", "msgsnd":
		return meaning{what: report.IO}, true
	case "fcntl":
		return meaning{what: report.IO, descriptor: 1, command: 2, waitingCommands: waitingFileCommands}, true
	case "io_getevents":
		return meaning{what: report.IO, timeout: 5}, true
	case "mq_timedreceive":
		return meaning{what: report.IO, descriptor: 1, timeout: 5}, true
	case "poll":
		return meaning{what: report.IO, watched: 2, milliseconds: 3}, true
	case "ppoll":
		return meaning{what: report.IO, watched: 2, timeout: 3}, true
	case "select", "pselect6":
		return meaning{what: report.IO, watched: 1, timeout: 5}, true
	case "epoll_wait", "epoll_pwait":
		return meaning{what: report.IO, descriptor: 1, milliseconds: 4}, true
	case "epoll_pwait2":
		return meaning{what: report.IO, descriptor: 1, timeout: 4}, true
	case "wait4", "waitid", "waitpid":
		return meaning{what: report.Child}, true
	case "nanosleep", "clock_nanosleep":
		return meaning{what: report.Sleep, isAlwaysTimed: true}, true
	case "pause", "rt_sigsuspend":
		return meaning{what: report.Sleep}, true
	case "rt_sigtimedwait":
		return meaning{what: report.Sleep, timeout: 3}, true
	case "semop":
		return meaning{what: report.Semaphore}, true
	case "semtimedop":
		return meaning{what: report.Semaphore, timeout: 4}, true
	case "ipc":
		return meaning{what: report.Semaphore, command: 1, waitingCommands: semaphoreCommands}, true
	case "futex_waitv":
		return meaning{what: report.Futex, timeout: 4}, true
	}
	return meaning{}, false
}

// waitIn returns what a call waits for, or nil.
func (w *waits) waitIn(call blocked) *report.Wait {
	switch {
	case call.Unconfirmed && call.Name != "futex":
		return nil
	case call.MayHaveSucceeded && w.hasSucceeded(call):
		return nil
	case call.Name == "futex":
		return w.futexWait(call)
	case call.Name == "restart_syscall":
		return w.resumedWait(call)
	case call.Name == "":
		return w.namelessWait(call)
	}
	return w.plainWait(call)
}

// hasSucceeded reports whether a call's number of zero is really a result, because the code gives it another number.
func (w *waits) hasSucceeded(call blocked) bool {
	number, isKnown := w.tracer.number(call)
	return isKnown && number != 0 || w.Dump.HiddenVDSO.Contains(call.At)
}

// plainWait is for the calls whose arguments say all.
func (w *waits) plainWait(call blocked) *report.Wait {
	// Linux's default for fs.nr_open. Under qemu-user it tells a read from a finished call, whose result reads as a number.
	const maxDescriptors = 1 << 20
	m, isKnown := meaningOf(call.Name)
	if !isKnown {
		return nil
	}
	// Only a timeout is worth the search.
	if position := max(m.timeout, m.milliseconds); position > 0 {
		w.tracer.recover(&call, position-1)
	}
	argument := func(position int) uint64 { return call.Arguments[position-1] }
	has := func(position int) bool { return position > 0 && !call.Lost[position-1] }
	if has(m.descriptor) && uint32(argument(m.descriptor)) >= maxDescriptors {
		return nil
	}
	if has(m.command) && !slices.Contains(m.waitingCommands, argument(m.command)) {
		return nil
	}

	wait := &report.Wait{What: m.what, Timed: m.isAlwaysTimed}
	if has(m.watched) && uint32(argument(m.watched)) == 0 {
		wait.What = report.Sleep
	}
	if has(m.timeout) {
		wait.Timed = argument(m.timeout) != 0
	}
	if has(m.milliseconds) {
		wait.Timed = int32(argument(m.milliseconds)) >= 0
	}
	return wait
}

// resumedWait is for a call that Linux has resumed after a stop, under another number. Only four are resumed so, and their arguments
// tell them apart: a timed futex, poll(descriptors, count, ms), nanosleep(time, left) and clock_nanosleep(clock, 0, time, left).
func (w *waits) resumedWait(call blocked) *report.Wait {
	const maxWatched = 1 << 12
	// qemu-user resumes none, so this is the result of a finished call.
	if w.Dump.OmitsSiginfo {
		return nil
	}
	// SPARC and POWER leave the error in place of the first argument.
	const restartBlock = uint64(arch.RestartWithTimeLeft)
	if first := call.Arguments[0]; first == restartBlock || -first&w.CPU.WordMask() == restartBlock {
		call.Lost[0] = true
	}
	if wait := w.guessedFutexWait(call); wait != nil {
		return wait
	}
	if watched := call.Arguments[1]; watched == 0 || watched > maxWatched {
		return &report.Wait{What: report.Sleep, Timed: true}
	}
	call.Name = "poll"
	return w.plainWait(call)
}

// namelessWait is for a call whose result has overwritten its number. The code may show it, and otherwise the
// C library's function usually has the call's name.
func (w *waits) namelessWait(call blocked) *report.Wait {
	if number, isKnown := w.tracer.number(call); isKnown {
		call.Name = w.port.Calls.NameOf(number)
		if call.Name == "" {
			return nil
		}
		return w.waitIn(call)
	}
	if wait := w.guessedFutexWait(call); wait != nil {
		return wait
	}
	for name := range w.innermostNames(call) {
		name = strings.TrimPrefix(name, "libc_")
		name = strings.TrimSuffix(name, "_time64")
		call.Name = arch.CallName(name)
		if wait := w.plainWait(call); wait != nil {
			return wait
		}
	}
	return nil
}

// guessedFutexWait takes a call for a futex if its arguments and the memory agree with that.
func (w *waits) guessedFutexWait(call blocked) *report.Wait {
	call.Unconfirmed = true
	return w.futexWait(call)
}
