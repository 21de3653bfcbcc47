package cause

import (
	"corestack/internal/arch"
	"corestack/internal/report"
)

// explainBadDescriptor is for a call through a bad pointer, which faults as it reads the function's descriptor.
// Other CPUs jump there first, and the bug is the same.
func (d *diagnosis) explainBadDescriptor(f *fault, instruction *Instruction, read Access) {
	f.kind = report.BadCall
	instruction.Shown.Access = arch.Execute
	d.locate(f, read.At-uint64(read.Offset))
}
