package cause

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// explainMemoryFault is for SIGSEGV and SIGBUS, at an instruction of the i'th frame.
func (d *diagnosis) explainMemoryFault(f *fault, i int, signal core.Signal) {
	frame := d.frames[i]
	instruction := d.instructionAt(frame, frame.Lookup)
	f.instruction = instruction.Shown
	access, isFound := d.faultingAccess(instruction, &signal)
	if isFound {
		f.kind = report.BadAccess
		if instruction.Blame(access) {
			f.kind = report.NullDereference
		}
		d.locate(f, signal.Address)
	} else if signal.HasAddress {
		f.Region = d.Modules.Region(signal.Address)
	}

	// POWER stores as it moves the stack pointer, which then still has its old value.
	storesNewFrame := isFound && access.Base == d.CPU.SP && access.Access == arch.Write
	if d.overflows(i, frame.SP, signal) || storesNewFrame && d.overflows(i, access.At, signal) {
		f.kind = report.StackOverflow
	} else if !isFound && instruction.Shown != nil {
		d.explainRefusedJump(f, frame, instruction)
	}
}

// faultingAccess returns the operand at fault. If it finds one, it gives the signal the exact address.
func (d *diagnosis) faultingAccess(instruction *Instruction, signal *core.Signal) (Access, bool) {
	isMisaligned := signal.Name == arch.SIGBUS
	access, isFound := instruction.AccessOf(signal.Address, signal.AddressIsPage)
	// A misaligned access may be reported with no address, or with the instruction's.
	if !isFound && (!signal.HasAddress || isMisaligned) {
		access, isFound = d.forbiddenAccess(instruction)
		if all := instruction.Accesses(); !isFound && len(all) == 1 && isMisaligned {
			access = all[0]
			isFound = true
		}
		if isFound {
			signal.Address = access.At
		}
	}
	// With no address to confirm it, the access itself must be one that fails.
	if isFound && !signal.HasAddress {
		isFound = signal.Address == access.At && (isMisaligned || d.isForbidden(access))
	}
	if !isFound {
		return access, false
	}
	if signal.AddressIsPage {
		signal.Address = max(signal.Address, access.At)
	}
	signal.HasAddress = true
	return access, true
}

// explainRefusedJump is for a CPU that faults on a bad target before it goes there.
func (d *diagnosis) explainRefusedJump(f *fault, frame lang.Frame, instruction *Instruction) {
	decoded, _ := d.CPU.Decode(d.Modules.Code(frame.Lookup), frame.Lookup)
	isTransfer := decoded.Flow == arch.Call || decoded.Flow == arch.Return || decoded.Flow == arch.JumpIndirect
	if !isTransfer || decoded.Direct {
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

// forbiddenAccess returns the operand that the process could not have used. Of two, the read is made first.
func (d *diagnosis) forbiddenAccess(instruction *Instruction) (first Access, found bool) {
	for _, access := range instruction.Accesses() {
		isEarlier := access.Access == arch.Read && first.Access != arch.Read
		if d.isForbidden(access) && (!found || isEarlier) {
			first = access
			found = true
		}
	}
	return first, found
}

func (d *diagnosis) isForbidden(access Access) bool {
	mapping, isListed := d.Dump.Mappings.At(access.At)
	if !isListed {
		// Not every dump lists the mappings of its files.
		return d.Modules.At(access.At) == nil
	}
	writesReadOnly := access.Access == arch.Write && mapping.Permissions&elf.PF_W == 0
	return mapping.Permissions == 0 || writesReadOnly
}

// overflows reports whether a fault lies past the end of the i'th frame's stack, and where that frame was to be.
func (d *diagnosis) overflows(i int, sp uint64, signal core.Signal) bool {
	// A probe reaches ahead of the stack pointer.
	const probeReach = 32 << 10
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
	return signal.Address < stack.Start && signal.Address+probeReach >= sp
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
