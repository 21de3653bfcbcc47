package flow

import "corestack/internal/arch"

// A function with a large frame may touch each of its pages in turn, so that it cannot skip a
// guard page. It does so in a probe loop, which lowers the stack pointer until it equals another
// register. The stack pointer differs on each round, which is no contradiction there.

// isProbeLoop reports whether a probe loop starts at pc.
func (p *pass) isProbeLoop(pc uint64) bool {
	const maxUpToComparison = 4 // instructions
	for range maxUpToComparison {
		inst := p.decode(pc)
		if inst == nil {
			return false
		}
		if inst.ComparesSP != 0 {
			return true
		}
		pc += inst.Len
	}
	return false
}

// afterProbeLoop returns the state in which control falls out of the instruction at pc. That is s,
// unless the instruction closes a probe loop: then the stack pointer equals the loop's limit.
func (p *pass) afterProbeLoop(pc uint64, inst *arch.Inst, s *state) *state {
	branchesBack := inst.Flow == arch.Branch && inst.Target <= pc
	if !branchesBack || !p.isProbeLoop(inst.Target) {
		return s
	}
	for addr := inst.Target; addr <= pc; {
		inLoop := p.decode(addr)
		if inLoop == nil {
			break
		}
		if limit := inLoop.ComparesSP.First(); limit != arch.NoReg {
			return s.withSP(p.cpu, limit, 0)
		}
		addr += inLoop.Len
	}
	return s
}
