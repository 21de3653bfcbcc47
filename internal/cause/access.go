package cause

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// probeReach is how far a probe of the stack reaches ahead of the stack pointer.
const probeReach = 32 << 10

// explainMemoryFault is for SIGSEGV and SIGBUS, at an instruction of the i'th frame.
func (d *diagnosis) explainMemoryFault(f *fault, i int, signal core.Signal) {
	frame := d.frames[i]
	instruction := d.instructionOfMemoryFault(frame, signal)
	f.instruction = instruction.Shown
	access, isFound := d.misalignedAccess(instruction, signal)
	address := access.At
	if isFound {
		f.Misaligned = true
	} else {
		access, address, isFound = d.faultingAccess(instruction, signal)
	}
	if !isFound {
		access, isFound = d.accessOfInnerGuard(instruction, frame.SP, signal)
		address = access.At
	}
	if isFound {
		signal.HasAddress = true
		signal.Address = address
		f.kind = report.BadAccess
		if instruction.Blame(access) {
			f.kind = report.NullDereference
		}
		d.locate(f, signal.Address)
	} else if signal.HasAddress {
		f.Region = d.Region(d.judge.Runtimes, signal.Address)
	}

	// POWER stores as it moves the stack pointer, which then still has its old value.
	storesNewFrame := isFound && access.Base == d.CPU.SP && access.Access == arch.Write
	switch {
	case d.overflows(i, frame.SP, signal), storesNewFrame && d.overflows(i, access.At, signal):
		f.kind = report.StackOverflow
	case isFound && instruction.ReadsDescriptor:
		d.explainBadDescriptor(f, instruction, access)
	case !isFound && instruction.Shown != nil:
		d.explainRefusedJump(f, frame, instruction)
	}
}

// faultingAccess returns the operand at fault, and the exact address.
func (d *diagnosis) faultingAccess(instruction *Instruction, signal core.Signal) (access Access, address uint64, found bool) {
	isBusError := signal.Name == arch.SIGBUS
	if signal.HasAddress {
		access, found = instruction.AccessOf(signal.Address, signal.AddressIsPage)
		if found && signal.AddressIsPage {
			return access, max(signal.Address, access.At), true
		}
		// A bus error may come with the instruction's address.
		if found || !isBusError {
			return access, signal.Address, found
		}
	}
	// With no address to confirm it, the access itself must be one that fails.
	if refused, ok := d.forbiddenAccess(instruction); ok {
		return refused.access, refused.address, true
	}
	all := instruction.Accesses()
	if isBusError && len(all) == 1 {
		return all[0], all[0].At, true
	}
	if !isBusError {
		refused, ok := d.straddlingAccess(instruction)
		return refused.access, refused.address, ok
	}
	return Access{}, 0, false
}

// explainRefusedJump is for a CPU that faults on a bad target before it goes there.
func (d *diagnosis) explainRefusedJump(f *fault, frame lang.Frame, instruction *Instruction) {
	decoded, _ := d.CPU.DecodeAt(arch.CodePointer(frame.Lookup, frame.InThumb), d.Modules.Code)
	isTransfer := decoded.Flow == arch.Call || decoded.Flow == arch.Return || decoded.Flow == arch.JumpIndirect
	// In a run of conditional instructions the transfer comes last, and so is not the one that faulted.
	transferIsLater := len(decoded.Parts) > 1
	if !isTransfer || decoded.Direct || transferIsLater {
		return
	}
	f.kind = report.BadCall
	instruction.Shown.Access = arch.Execute
	via := decoded.Via.First()
	if target, known := frame.Regs.Get(via); known {
		instruction.showRegister(via)
		d.locate(f, target)
	} else if decoded.Flow == arch.Return && d.CPU.Link == arch.NoReg {
		d.locate(f, d.Words.Field(frame.SP, 0))
	}
}

// overflows reports whether a fault lies past the end of the i'th frame's stack, and where that frame was to be.
func (d *diagnosis) overflows(i int, sp uint64, signal core.Signal) bool {
	if sp == 0 {
		return false
	}
	stack := d.stackOfCallers(i)
	if stack.End == 0 {
		stack = d.stackAbove(sp)
	}
	if !signal.HasAddress {
		return sp < stack.Start
	}
	isPastEnd := signal.Address < stack.Start || d.hitsInnerGuard(i, stack, signal)
	return isPastEnd && signal.Address+probeReach >= sp
}

// stackOfCallers returns the stack that the i'th frame's outermost caller lies on, short of an older signal; empty if there is none.
func (d *diagnosis) stackOfCallers(i int) (stack core.Mapping) {
	for j := i; j < len(d.frames); j++ {
		frame := d.frames[j]
		if j > i && frame.Method == report.BySignal {
			break
		}
		if frame.Stack.End != 0 && frame.Stack.End != stack.End {
			stack = frame.Stack
		}
	}
	return stack
}

// stackAbove serves with no caller to show which is the stack, so that must be close.
func (d *diagnosis) stackAbove(sp uint64) core.Mapping {
	const nearby = 1 << 20
	below, _ := d.Dump.Mappings.Index(sp)
	for _, mapping := range d.Dump.Mappings[below+1:] {
		if mapping.Start-sp >= nearby {
			break
		}
		if stack, ok := d.Dump.Mappings.WritableRun(mapping.Start); ok {
			return stack
		}
	}
	return core.Mapping{}
}
