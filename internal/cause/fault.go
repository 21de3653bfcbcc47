package cause

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// fault is a signal that an instruction caused.
type fault struct {
	report.Fault
	kind        report.Kind
	instruction *report.Instruction
}

func (d *diagnosis) instructionAt(frame lang.Frame, addr uint64) *Instruction {
	return d.instructionIn(&frame.Context, addr)
}

// instructionIn decodes the instruction at addr. One that only runs another takes on that one's operands.
func (d *diagnosis) instructionIn(state *arch.Context, addr uint64) *Instruction {
	instruction := NewInstruction(d.Modules.CPUAt(addr), state, addr, d.Modules.Code(addr))
	if d.CPU.DescribeTarget == nil || instruction.Shown == nil {
		return instruction
	}
	if target, ok := d.CPU.DescribeTarget(addr, &state.Regs, d.Modules.Code); ok {
		instruction.Operands = target.Operands
		instruction.Shown.Text += " # " + target.Text
	}
	return instruction
}

// classify explains a signal that struck the i'th frame.
func (d *diagnosis) classify(i int, signal core.Signal) fault {
	f := fault{Fault: signal.Fault(), kind: kindBySignal(signal)}
	switch {
	case i == 0 && d.Dump.Threads[0].PCLost:
		d.explainLostPC(&f)
	case d.isWild(i, signal):
		f.kind = report.BadCall
		f.instruction = d.wildCall(i)
		d.locate(&f, d.frames[i].Lookup)
	case core.IsMemoryFault(signal.Name):
		d.explainMemoryFault(&f, i, signal)
	default:
		d.explainTrap(&f, d.frames[i], signal)
	}
	return f
}

// locate gives a fault its exact address.
func (d *diagnosis) locate(f *fault, addr uint64) {
	f.Address = new(report.Address(addr))
	f.AddressIsPage = false
	f.Region = d.Region(d.judge.Runtimes, addr)
}

// kindBySignal goes by the signal and its address alone.
func kindBySignal(signal core.Signal) report.Kind {
	switch {
	case signal.Name == arch.SIGILL:
		return report.IllegalInstruction
	case signal.Name == arch.SIGFPE:
		return report.Arithmetic
	case signal.Name == arch.SIGTRAP:
		return report.OtherSignal
	case signal.HasAddress && signal.Address < pageSize:
		return report.NullDereference
	}
	return report.BadAccess
}

// explainLostPC is for a thread whose pc the kernel could not record.
func (d *diagnosis) explainLostPC(f *fault) {
	regs := &d.Dump.Threads[0].Regs
	if regs.Known != 0 && d.overflows(0, d.CPU.StackAddress(regs.Value[d.CPU.SP]), core.Signal{}) {
		f.kind = report.StackOverflow
		f.Address = nil // it is where the kernel itself failed
	}
}

// explainTrap is for an illegal instruction, an arithmetic fault or a trap.
func (d *diagnosis) explainTrap(f *fault, frame lang.Frame, signal core.Signal) {
	// Some CPUs stop past the instruction, and only the signal's address tells by how much.
	addr := frame.Lookup
	if signal.HasAddress && addr-signal.Address <= arch.MaxInstLen {
		addr = d.CPU.InstructionAtFault(signal.Address, d.Modules.Code)
	}
	instruction := d.instructionAt(frame, addr)
	code := d.Modules.Code(addr)
	decoded, ok := d.CPU.Decode(code, arch.CodePointer(addr, frame.InThumb))
	existsToFault := ok && decoded.Flow == arch.Halt
	if signal.HasAddress || existsToFault || instruction.mayTrap() {
		f.instruction = instruction.Shown
	}
	// An illegal instruction may have no length. Its first bytes are then shown as a listing shows them.
	isIllegal := signal.Name == arch.SIGILL && signal.HasAddress
	if isIllegal && f.instruction == nil && len(code) > 0 {
		f.instruction = show(d.CPU.Spell(code, addr, frame.Mode), addr, code)
	}
	if access, ok := d.misalignedAccess(instruction, signal); ok && signal.HasAddress {
		instruction.Blame(access)
		f.Misaligned = true
		d.locate(f, access.At)
	}
	switch {
	case signal.Name != arch.SIGTRAP:
	case instruction.Raises == arch.SIGFPE:
		// Some releases of qemu-user do not read the code in such a trap.
		f.kind = report.Arithmetic
	case existsToFault || instruction.Raises == arch.SIGTRAP:
		// On some CPUs __builtin_trap raises this signal.
		f.kind = report.IllegalInstruction
	}
}

// isWild reports whether the i'th frame stands where there is no code. On some CPUs data can be run until it faults.
func (d *diagnosis) isWild(i int, signal core.Signal) bool {
	pc := d.frames[i].Lookup
	mapping, _ := d.Dump.Mappings.At(pc)
	isData := d.Modules.At(pc) == nil && mapping.IsWritable()
	ranData := signal.Name == arch.SIGILL && isData && d.wildCall(i) != nil
	// Code that is not at hand, or is not read, may be of a variant with shorter instructions.
	mayBeVariant := d.CPU.UnsupportedVariant != nil && len(d.Modules.Code(pc)) == 0
	isMisaligned := pc%d.CPU.CodeAlign != 0 && !mayBeVariant
	return d.Modules.NotCode(pc) || isMisaligned || ranData
}

// wildCall returns the call that led to the i'th frame, if its operand still holds that address. A tail call's does not.
func (d *diagnosis) wildCall(i int) *report.Instruction {
	if i+1 == len(d.frames) {
		return nil
	}
	wild, caller := d.frames[i], d.frames[i+1]
	if caller.Call.Flow != arch.Call || caller.Trust == report.Guessed {
		return nil
	}
	// The registers are still those of the call, but the instruction set may have changed with it.
	atCall := arch.Context{Regs: wild.Regs, Mode: caller.Mode}
	call := d.instructionIn(&atCall, caller.PC-caller.Call.LenWithSlot())
	if call.Shown == nil {
		return nil
	}
	holdsTarget := func(access Access) bool {
		stored, err := d.Words.At(access.At, 0)
		return err == nil && stored == wild.Lookup
	}
	via := caller.Call.Via.First()
	if target, known := wild.Regs.Get(via); known && target&d.CPU.AddressMask == wild.Lookup {
		call.showRegister(via)
	} else if !slices.ContainsFunc(call.Accesses(), holdsTarget) {
		return nil
	}
	call.Shown.Access = arch.Execute
	return call.Shown
}
