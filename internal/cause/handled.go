package cause

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// handledSignal returns the fault that interrupted the i'th frame, if it was one and not a signal from outside.
// The kernel leaves a siginfo only for handlers that ask for it, so there is other evidence too.
func (d *diagnosis) handledSignal(i int) (core.Signal, bool) {
	frame := d.frames[i]
	instruction := d.instructionAt(frame, frame.Lookup)
	saved, isSaved := d.savedSiginfo(i, instruction)
	if signal, ok := d.judge.HandledSignal(d.thread, i); ok {
		if signal.Code == "" && signal.Name == saved.Name {
			signal.Code = saved.Code
		}
		return signal, true
	}
	if isSaved {
		return saved, true
	}
	if _, isForbidden := d.forbiddenAccess(instruction); isForbidden || d.Modules.NotCode(frame.Lookup) {
		return core.Signal{Name: arch.SIGSEGV}, true
	}
	misaligned := core.Signal{Name: d.misalignment().Signal}
	if _, isMisaligned := d.misalignedAccess(instruction, misaligned); isMisaligned && core.IsMemoryFault(misaligned.Name) {
		return misaligned, true
	}
	// A handler runs with its own signal blocked.
	blocked := d.Dump.Signal.Blocked
	newest := slices.IndexFunc(d.frames, func(f lang.Frame) bool { return f.Method == report.BySignal })
	if len(blocked) == 1 && i == newest && len(d.failureAt(i).Frames) == 0 {
		lengths := d.lengthsOfCulprit(&frame.Context, blocked[0])
		return atCulprit(core.Signal{Name: blocked[0]}, frame.PC, lengths), true
	}
	return core.Signal{}, false
}

// savedSiginfo looks through the kernel's frame for one that fits the interrupted instruction, which an older signal's would not.
func (d *diagnosis) savedSiginfo(i int, instruction *Instruction) (core.Signal, bool) {
	const searched, intSize = 2048, 4
	if i == 0 || !d.frames[i-1].IsTrampoline {
		return core.Signal{}, false
	}
	start := d.frames[i-1].SP
	for at := start; at < start+searched; at += min(intSize, d.CPU.StackAlign) {
		signal, ok := d.siginfoAt(at)
		signal.Address &= instruction.AddressMask
		if !ok || !d.fitsFrame(signal, i, instruction) {
			continue
		}
		if trap, ok := d.Dump.TrapAt(signal, d.frames[i].PC); ok {
			signal.Address = trap
		}
		return signal, true
	}
	return core.Signal{}, false
}

// siginfoAt returns false unless addr holds what looks like the siginfo of a fault.
func (d *diagnosis) siginfoAt(addr uint64) (core.Signal, bool) {
	// After si_signo come si_errno and si_code, in an order that differs by system.
	const secondInt, thirdInt, lastFaultCode = 4, 8, 15
	expected := d.Dump.Signal.Blocked
	if len(expected) == 0 {
		expected = arch.FaultSignals
	}
	name := d.Dump.Signals.Name(uint64(d.Int32At(addr)))
	second, third := d.Int32At(addr+secondInt), d.Int32At(addr+thirdInt)
	hasNoErrno := second == 0 || third == 0
	code := second + third
	if !slices.Contains(expected, name) || !hasNoErrno || code < 1 || code > lastFaultCode {
		return core.Signal{}, false
	}
	// si_addr is the first word after those.
	address, err := d.Words.At(addr, int64(thirdInt+d.CPU.WordSize))
	signal := d.Dump.FaultAt(name, address)
	signal.Code = d.Dump.SignalCodes.Name(name, code)
	return signal, err == nil
}

// fitsFrame reports whether the instruction that the i'th frame stopped at can have raised a signal.
func (d *diagnosis) fitsFrame(signal core.Signal, i int, instruction *Instruction) bool {
	frame := d.frames[i]
	if isOwnAddress := frame.PC-signal.Address <= arch.MaxInstLen; isOwnAddress {
		return true
	}
	if !core.IsMemoryFault(signal.Name) {
		return false
	}
	if _, isOperand := instruction.AccessOf(signal.Address, signal.AddressIsPage); isOperand {
		return true
	}
	// Where the instruction cannot be read, a register must point within a page of the address.
	isNear := func(value uint64) bool { return max(signal.Address, value)-min(signal.Address, value) < pageSize }
	// That is weak evidence, and saved registers can look like the siginfo of a rarer fault.
	isCommonFault := signal.Name == arch.SIGSEGV && (signal.Code == arch.NotMapped || signal.Code == arch.NotPermitted)
	// Valgrind's registers cannot confirm it, but valgrind writes a siginfo for every handler.
	if isCommonFault && d.Dump.RegistersLag {
		return true
	}
	if instruction.Shown == nil && isCommonFault && slices.ContainsFunc(d.frames[i:i+1].RegisterValues(), isNear) {
		return true
	}
	return d.overflows(i, frame.SP, signal)
}

// mayHideFault reports whether a handler was entered at an instruction that can trap, in a core that does not say for which signal.
// The handler's own failure is then the same for every such bug.
func (d *diagnosis) mayHideFault() bool {
	recordsFaults := func(f lang.Frame) bool { return d.judge.PartOf(f.Outer()).RecordsFaults }
	for i, frame := range d.frames {
		trampolineAndHandler := d.frames[max(i-2, 0):i]
		if frame.Method != report.BySignal || slices.ContainsFunc(trampolineAndHandler, recordsFaults) {
			continue
		}
		// Valgrind's pc is that of the last access to memory, and need not be at the instruction that trapped.
		if d.Dump.RegistersLag && !d.isInSystemCall(&frame.Context) {
			return true
		}
		for _, signal := range []arch.Signal{arch.SIGILL, arch.SIGFPE, arch.SIGTRAP} {
			if d.canRaise(&frame.Context, signal) || len(d.lengthsOfCulprit(&frame.Context, signal)) > 0 {
				return true
			}
		}
	}
	return false
}
