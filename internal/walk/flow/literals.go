package flow

import "corestack/internal/arch"

// Arm's compilers put constants among a function's instructions, often right after a call that never
// returns. Most such words decode as instructions, and only the loads that use them show that they are none.

// noteLiterals records the data that the instruction at pc uses. If a call was taken to return there, it does not.
func (p *pass) noteLiterals(pc uint64, inst *arch.Inst) {
	p.literals.Add(inst)
	for _, literal := range inst.Literals {
		call := p.precedingCall[arch.CodePointer(literal.Start, p.cpu.IsThumb(pc))]
		if call != 0 && p.suspectCall == 0 {
			p.suspectCall = call
		}
	}
}

// runsIntoData reports whether control would go on from the end of an instruction, at next, into data.
func (p *pass) runsIntoData(next uint64) bool {
	return p.literals.Contains(next) || p.owner != nil && p.owner.literals.Contains(next)
}
