package elf

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// mark returns what `run` said of the process as it dumped it, if it did.
func (a *analysis) mark() core.Mark {
	signal := &a.Dump.Signal
	if signal.Mark.Kind != 0 {
		return signal.Mark
	}
	// qemu-user's cores have only the signal's number.
	if a.Dump.OmitsSiginfo && signal.Name == core.EmulatorsMark && !a.raisedSignal() {
		return core.Mark{Kind: core.Stuck}
	}
	// A handler may have caught the signal and raised another, as Go's does. Go's also signals every other thread.
	endedInHandler := slices.ContainsFunc(a.first.Frames, func(f *report.Frame) bool { return f.Role == report.Trampoline })
	if a.Dump.OS != arch.Linux || !endedInHandler || a.hasFailed() {
		return core.Mark{}
	}
	for i := range a.Dump.Threads {
		if mark := a.markInSignalFrames(a.process.Thread(i)); mark.Kind != 0 {
			return mark
		}
	}
	return core.Mark{}
}

// markInSignalFrames looks for the siginfo that the kernel gave a handler. Where that lies in the frame differs by CPU.
func (a *analysis) markInSignalFrames(thread *lang.Thread) core.Mark {
	const searched, intSize = 2048, 4
	siginfo := make([]byte, core.MarkSize)
	for _, frame := range thread.Frames {
		if !frame.IsTrampoline {
			continue
		}
		for at := frame.SP; at < frame.SP+searched && a.Dump.Memory.Read(siginfo, at) == nil; at += intSize {
			if mark := core.MarkIn(a.Dump.Arch, siginfo); mark.Kind != 0 {
				return mark
			}
		}
	}
	return core.Mark{}
}
