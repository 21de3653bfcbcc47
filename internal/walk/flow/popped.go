package flow

import "corestack/internal/arch"

// On i386 a function that returns a struct pops the struct's address, and its caller pops the other arguments. Where the
// callee's code is not known, only the caller's can show that. Linux's compilers keep the stack aligned at every such call,
// so the hypothesis is that a word was popped if the next call or the return would otherwise be just that word off.

// afterUnknownPop returns the state after the call at pc, given the one that holds if its callee pops nothing.
func (p *pass) afterUnknownPop(pc uint64, call *arch.Inst, returned *state) *state {
	if p.cpu.ResultPopAlign == 0 || p.guessesNoPops || !p.hasUnknownPops(call) {
		return returned
	}
	excess, known := returned.excessAtCall(p.cpu)
	if known && excess != 0 {
		p.isUnaligned = true
	}
	if !known || p.isUnaligned || !p.isWordTooDeep(addressAfter(pc, call), returned) {
		return returned
	}
	p.hasGuessedPop = true
	return returned.withSP(p.cpu, p.cpu.SP, int64(p.cpu.WordSize))
}

// hasUnknownPops reports whether a call goes through a pointer, or to code that jumps through one before it shows a return.
func (a *Analyzer) hasUnknownPops(call *arch.Inst) bool {
	if !call.Direct {
		return true
	}
	if !a.mayReturn(call.Target, 0) {
		return false
	}
	_, hasSeenReturn := a.pops[call.Target]
	return !hasSeenReturn
}

// excessAtCall returns how far the stack pointer is below an address at which a call would be aligned.
func (s *state) excessAtCall(cpu *arch.Arch) (excess int64, known bool) {
	sp, known := s.spOffset(cpu)
	return (entryCFA(cpu) - sp) % cpu.ResultPopAlign, known
}

// isWordTooDeep reads on from start, and reports whether the first place that fixes the stack pointer finds it a word too low.
func (p *pass) isWordTooDeep(start uint64, s *state) bool {
	const maxSteps = 400
	word := int64(p.cpu.WordSize)
	seen := map[uint64]bool{}
	// A call of the file's own code need not be aligned, so the first of those is only the last resort.
	var atOwnCalls []int64
	for paths := []path{{pc: start, state: s}}; len(paths) > 0 && len(seen) < maxSteps; {
		at := paths[len(paths)-1]
		paths = paths[:len(paths)-1]
		inst := p.decode(at.pc)
		if inst == nil || seen[at.pc] {
			continue
		}
		seen[at.pc] = true
		p.queryBudget--

		after := at.state.after(p.cpu, inst.Effects, inst.Clobbers)
		excess, known := after.excessAtCall(p.cpu)
		sp, _ := after.spOffset(p.cpu)
		mayLeave := inst.Flow == arch.JumpIndirect || inst.Direct && inst.Flow != arch.Call && p.isOtherFunction(inst.Target, p.bounds)
		switch {
		case !known:
			continue
		case inst.Flow == arch.Return, mayLeave && sp >= -word:
			return sp == -word
		case inst.Flow == arch.Call && p.hasUnknownPops(inst):
			return excess == word
		case inst.Flow == arch.Call:
			var isThunk bool
			if after, isThunk = p.returnFrom(inst, after); !isThunk {
				atOwnCalls = append(atOwnCalls, excess)
			}
			if !p.callReturns(at.pc, inst, p.bounds) {
				continue
			}
		case inst.Direct:
			paths = append(paths, path{pc: inst.Target, state: after})
		}
		if inst.FallsThrough() {
			paths = append(paths, path{pc: addressAfter(at.pc, inst), state: after})
		}
	}
	return len(atOwnCalls) > 0 && atOwnCalls[0] == word
}

// doubtsItsPops reports whether the pass has guessed that a callee pops a word, in code that may not keep the stack aligned.
func (p *pass) doubtsItsPops() bool {
	return p.hasGuessedPop && (p.isUnaligned || p.isContradicted())
}

// jumpsByReturn follows a return that goes to an address which the function has pushed, and reports whether this is one.
// i386's lazy resolver leaves so, and pops with the same instruction its own words and the two that the PLT pushed.
func (p *pass) jumpsByReturn(pc uint64, inst *arch.Inst, s *state) bool {
	word := int64(p.cpu.WordSize)
	sp, known := s.spOffset(p.cpu)
	popsMoreThanResult := inst.Pops > word
	if !popsMoreThanResult || !known || sp >= 0 || sp+word+inst.Pops < 0 {
		return false
	}
	jumped := s.withSP(p.cpu, p.cpu.SP, word+inst.Pops)
	if jumped.hasPoppedTooMuch(p.cpu) {
		p.flaws |= badReturn
	}
	p.jumpIndirectly(pc, inst, jumped)
	return true
}
