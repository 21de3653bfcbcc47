package golang

import (
	"corestack/internal/arch"
	"corestack/internal/lang"
)

// Once Go's signal handler has printed a crash, it sends the process SIGQUIT, so that each other thread prints its stack too.
// Before Go 1.22 the last of those ends the process. In a C program Go does not handle SIGQUIT, and so the first to get it does.

const relaySignal arch.Signal = "SIGQUIT"

// failedThread returns the thread that began that relay, if another has ended the process.
func (r runtime) failedThread() (int, bool) {
	signal := r.Dump.Signal
	isFromItself := signal.Sender == r.Dump.Process.PID || r.Dump.OmitsSiginfo
	endedByRelay := signal.Name == relaySignal && isFromItself
	first := r.Thread(0)
	isInHandler := first.Frames.IndexOf(lang.Named("runtime.sighandler")) >= 0
	wasRelayed := endedByRelay || isInHandler && r.wasRelayedTo(first)
	if !wasRelayed {
		return 0, false
	}
	for i := 1; i < len(r.Dump.Threads); i++ {
		if thread := r.Thread(i); isRelaying(thread) && !r.wasRelayedTo(thread) {
			return i, true
		}
	}
	return 0, false
}

// isRelaying reports whether a thread's handler is passing a crash on, or waits for the others.
func isRelaying(thread *lang.Thread) bool {
	handler := thread.Frames.IndexOf(lang.Named("runtime.sighandler"))
	return handler > 0 && thread.Frames[:handler].IndexOf(lang.Named("runtime.raiseproc", "runtime.usleep")) >= 0
}

// wasRelayedTo reports whether a signal frame of a thread has the siginfo of a SIGQUIT from the process itself.
func (r runtime) wasRelayedTo(thread *lang.Thread) bool {
	const (
		searched, intSize = 2048, 4
		// After si_signo come si_errno and si_code, which are both zero here. si_pid is the first word after those.
		errnoAt, codeAt = 4, 8
	)
	senderAt := uint64(codeAt + r.CPU.WordSize)
	for _, frame := range thread.Frames {
		if !frame.IsTrampoline {
			continue
		}
		for at := frame.SP; at < frame.SP+searched; at += intSize {
			isQuit := r.Dump.Signals.Name(uint64(r.Int32At(at))) == relaySignal
			if isQuit && r.Int32At(at+errnoAt) == 0 && r.Int32At(at+codeAt) == 0 && uint64(r.Int32At(at+senderAt)) == r.Dump.Process.PID {
				return true
			}
		}
	}
	return false
}
