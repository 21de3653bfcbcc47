package cause

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

// raisedAgain returns the fault of the innermost frame, if a handler has raised its signal again and returned.
// The signal was blocked until then, so it arrives at the instruction that faulted, and no frame of the handler is left.
func (d *diagnosis) raisedAgain() *fault {
	signal := d.Dump.Signal
	isOwnSignal := signal.Sent && (signal.Sender == 0 || signal.Sender == d.Dump.Process.PID)
	if !isOwnSignal || !slices.Contains(arch.FaultSignals, signal.Name) || len(d.frames) == 0 {
		return nil
	}
	// These frames are sending the signal now.
	if d.frames[0].Calls[0].Role == report.Runtime {
		return nil
	}
	found := d.classify(0, core.Signal{Name: signal.Name})
	if !d.isProved(found) {
		return nil
	}
	return &found
}

// isProved reports whether the innermost frame's instruction must have raised a signal that was only assumed.
func (d *diagnosis) isProved(f fault) bool {
	if core.IsMemoryFault(f.Signal) {
		return f.Address != nil || f.kind == report.StackOverflow
	}
	if f.instruction != nil {
		return true
	}
	// With no other thread to send it, a signal outside the C library's system calls is one that a handler left pending.
	isFromOnlyThread := len(d.Dump.Threads) == 1 && d.Dump.Signal.Sender != 0
	isInOwnCode := d.judge.IsSigned(d.thread.Stack.Frames) && d.frames[0].Calls[0].File != ""
	return f.Signal == arch.SIGFPE && isFromOnlyThread && isInOwnCode
}
