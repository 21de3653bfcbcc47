package cause

import (
	"cmp"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
)

// misalignment returns how the dump's system reports a misaligned access on its CPU.
func (d *diagnosis) misalignment() arch.Raised {
	return cmp.Or(d.Dump.Port().Misalignment, arch.Raised{Signal: arch.SIGBUS, Code: arch.BusAlignment})
}

// misalignedAccess returns the operand that raised a signal by its alignment. The instruction must
// insist on an alignment that the address lacks, and the signal must be the one for that.
func (d *diagnosis) misalignedAccess(instruction *Instruction, signal core.Signal) (Access, bool) {
	expected := d.misalignment()
	hasOtherCode := signal.Code != "" && signal.Code != expected.Code
	if signal.Name != expected.Signal || hasOtherCode {
		return Access{}, false
	}
	for _, access := range instruction.Accesses() {
		if access.Align != 0 && access.At%access.Align != 0 {
			return access, true
		}
	}
	return Access{}, false
}

// instructionOfMemoryFault returns the one at the pc, unless the kernel has left the pc past a misaligned access at the signal's address.
func (d *diagnosis) instructionOfMemoryFault(frame lang.Frame, signal core.Signal) *Instruction {
	atPC := d.instructionAt(frame, frame.Lookup)
	overshoot := d.Dump.Port().MisalignmentOvershoot
	if _, isAtPC := d.misalignedAccess(atPC, signal); isAtPC || overshoot == 0 || !signal.HasAddress {
		return atPC
	}
	previous := d.instructionAt(frame, frame.Lookup-overshoot)
	if access, ok := d.misalignedAccess(previous, signal); ok && access.At == signal.Address {
		return previous
	}
	return atPC
}
