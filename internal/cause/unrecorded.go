package cause

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
)

// CompleteSignal works out from the code what a missing siginfo would have said: whether the signal was sent, and
// which instruction raised it. It also returns how far past that instruction the first thread's pc lies.
func CompleteSignal(process *lang.Process, signal core.Signal) (completed core.Signal, overshoot uint64) {
	d := &diagnosis{Process: process}
	thread := &process.Dump.Threads[0]
	if thread.PCLost || !slices.Contains(arch.FaultSignals, signal.Name) {
		return signal, 0
	}
	lengths := d.lengthsOfCulprit(&thread.Context, signal.Name)
	if len(lengths) > 0 {
		// Where the code can be read in several ways, the shortest reading still starts inside the true instruction.
		return atCulprit(signal, thread.PC, lengths), slices.Min(lengths)
	}
	signal.Sent = d.isInSystemCall(&thread.Context) && !d.canRaise(&thread.Context, signal.Name)
	return signal, 0
}

// atCulprit gives a signal the address of the instruction that ends at pc, if only one can.
func atCulprit(signal core.Signal, pc uint64, lengths []uint64) core.Signal {
	if len(lengths) == 1 {
		signal.HasAddress = true
		signal.Address = pc - lengths[0]
	}
	return signal
}

// lengthsOfCulprit returns the length of each instruction that may end at the pc, and would raise a signal only once the pc is past it.
func (d *diagnosis) lengthsOfCulprit(state *arch.Context, signal arch.Signal) (lengths []uint64) {
	stopsPast := d.Dump.Port().QEMU.StopsPast
	if stopsPast == nil {
		return nil
	}
	for _, instruction := range d.instructionsBefore(state) {
		if stopsPast(instruction, signal) {
			lengths = append(lengths, uint64(len(instruction)))
		}
	}
	return lengths
}

// isInSystemCall reports whether a thread has just made one, or is about to make it again. That is where a sent signal usually arrives.
func (d *diagnosis) isInSystemCall(state *arch.Context) bool {
	if d.Dump.HiddenVDSO.Contains(state.PC) {
		return true // it does nothing else
	}
	isSystemCall := d.Dump.Port().QEMU.IsSystemCall
	if isSystemCall == nil {
		return false
	}
	if next := d.bytesOfInstruction(state, state.PC); next != nil && isSystemCall(next) {
		return true
	}
	return slices.ContainsFunc(d.instructionsBefore(state), isSystemCall)
}

// canRaise reports whether the instruction at the pc may be what raised a signal.
func (d *diagnosis) canRaise(state *arch.Context, signal arch.Signal) bool {
	addr := d.CPU.InstructionAtFault(state.PC, d.Modules.Code)
	instruction := d.instructionIn(state, addr)
	switch signal {
	case arch.SIGSEGV:
		_, isForbidden := d.forbiddenAccess(instruction)
		_, hasStack := d.Dump.Mappings.WritableRun(d.CPU.StackAddress(state.Regs.Value[d.CPU.SP]))
		return isForbidden || !hasStack || d.Modules.NotCode(state.PC)
	case arch.SIGBUS:
		// Any operand can lie past the end of a mapped file, except one on the stack.
		return slices.ContainsFunc(instruction.Operands, func(o arch.Operand) bool { return o.Base != d.CPU.SP })
	case arch.SIGFPE:
		return instruction.mayTrap()
	}
	decoded, ok := d.CPU.DecodeAt(arch.CodePointer(addr, state.InThumb), d.Modules.Code)
	return ok && decoded.Flow == arch.Halt || signal == arch.SIGTRAP && instruction.Raises != ""
}

// instructionsBefore returns those that can end at the pc. Code whose instructions vary in length cannot be read backwards.
// So it is read forwards from each of several earlier addresses, and such readings soon fall into step.
func (d *diagnosis) instructionsBefore(state *arch.Context) (found [][]byte) {
	const runUp = 64
	pc := state.PC
	if pc%d.CPU.CodeAlign != 0 || pc < runUp+arch.MaxInstLen {
		return nil
	}
	nearest := pc - runUp
	farthest := (nearest - arch.MaxInstLen) &^ (d.CPU.CodeAlign - 1)
	// A function's start is sure to be an instruction's, and what precedes it may be data.
	if extent := d.Modules.Extent(pc - 1); extent.Kind == core.Function && extent.Start >= farthest {
		nearest = extent.Start
		farthest = extent.Start
	}
	for start := farthest; start <= nearest; start += d.CPU.CodeAlign {
		last := d.lastInstruction(state, start)
		isKnown := slices.ContainsFunc(found, func(other []byte) bool { return len(other) == len(last) })
		if last != nil && !isKnown {
			found = append(found, last)
		}
	}
	return found
}

// lastInstruction reads from start to the pc. It returns nil unless an instruction ends there.
func (d *diagnosis) lastInstruction(state *arch.Context, start uint64) []byte {
	for at := start; at < state.PC; {
		instruction := d.bytesOfInstruction(state, at)
		at += max(uint64(len(instruction)), d.CPU.CodeAlign) // data between functions is stepped over
		if at == state.PC {
			return instruction
		}
	}
	return nil
}

// bytesOfInstruction returns nil if there is none at addr.
func (d *diagnosis) bytesOfInstruction(state *arch.Context, addr uint64) []byte {
	code := d.Modules.Code(addr)
	instruction := NewInstruction(d.CPU, state, addr, code)
	if instruction.Shown == nil {
		return nil
	}
	return code[:instruction.Len]
}
