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

// isLaterLiteral reports whether addr holds data that is loaded by code after it, which no path has reached
// yet. That happens among the cases of a switch whose targets are unknown, so there the code is read in a row.
func (p *pass) isLaterLiteral(addr uint64) bool {
	const reach = 4<<10 + 8 // of a load that counts from the pc
	if !p.cpu.HasThumb() || !p.hasSwitch() {
		return false
	}
	pc := max(p.searchedForLiterals, addr)
	for ; pc < min(addr+reach, p.bounds.End) && p.queryBudget > 0; p.queryBudget-- {
		inst := p.decode(pc)
		if inst == nil {
			pc += p.cpu.CodeAlign
			continue
		}
		// Data that is read as code often seems to load what follows it, but hardly ever what precedes it.
		if len(inst.Literals) == 1 && inst.Literals[0].Start < pc {
			p.literals.Add(inst)
		}
		pc = addressAfter(pc, inst)
	}
	p.searchedForLiterals = pc
	return p.literals.Contains(addr)
}
