package flow

import (
	"maps"
	"math/bits"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// An orphan is code of a function that no branch leads to. It is a case of a switch, which has
// the state at the indirect jump, or an exception's landing pad, which has that of the function's body.

// adopt makes the orphan at addr part of the function, if its state can be worked out.
func (p *pass) adopt(addr uint64) {
	if s, _ := p.stateOfOrphan(addr); s != nil {
		p.run(addr, s)
	}
}

// stateOfOrphan returns the first hypothesis that is confirmed, or else the only plausible one, or nil.
// A hypothesis is confirmed if the code then rejoins the function or returns.
func (p *pass) stateOfOrphan(addr uint64) (_ *state, confirmed bool) {
	var plausible []*state
	for _, s := range p.hypotheses() {
		trial := p.runTrial(addr, s)
		// A lesser flaw that the function has anyway says nothing of the hypothesis.
		trial.flaws &^= p.flaws &^ contradictions
		// Nor does a register that is lost from the start, because only some paths save it.
		trial.flaws &^= s.registerFlaw(p.cpu)
		if !trial.isPlausible() {
			continue
		}
		if trial.confirmed {
			p.noReturn = trial.noReturn
			return s, true
		}
		plausible = append(plausible, s)
	}
	if len(plausible) != 1 {
		return nil, false
	}
	return plausible[0], false
}

// runTrial follows an orphan from state s as far as the function's known code, and leaves the function unchanged.
func (p *pass) runTrial(addr uint64, s *state) *pass {
	noReturn := maps.Clone(p.noReturn)
	for {
		trial := p.newPass(p.bounds)
		trial.owner = p.function
		trial.noReturn = noReturn
		trial.guessesNoPops = p.guessesNoPops || p.isUnaligned
		trial.run(addr, s)
		if !trial.hasNewSuspect() {
			return trial
		}
		noReturn[trial.suspectCall] = true
	}
}

// adoptInColdPart adopts the orphans in the part of the function that gcc moved away.
func (p *pass) adoptInColdPart() {
	const maxColdPart = 32 << 10
	if len(p.coldEntries) == 0 {
		return
	}
	// The code from first to last is known to be the function's. Without a
	// symbol for the part, it may go on from there until other code starts.
	first := slices.Min(p.coldEntries)
	last := slices.Max(p.coldEntries)
	part := p.program.Extent(first)
	if part.Kind == core.Part {
		first = part.Start
		last = part.End - 1
	}
	if part.Kind == core.Function || !part.Contains(last) || last-first > maxColdPart {
		return
	}

	for addr := first; addr < part.End && p.queryBudget > 0; p.queryBudget-- {
		inst := p.decode(addr)
		if inst == nil {
			return
		}
		isInnerPadding := inst.Padding && addr <= last
		if p.before[addr] != nil || isInnerPadding {
			addr += inst.Len
			continue
		}
		if addr > last && p.startsOtherCode(addr, inst, part) {
			return
		}
		p.adopt(addr)
		if p.before[addr] == nil {
			addr = p.endOfBlock(addr, part)
		}
	}
}

// startsOtherCode reports whether addr may start another function, or another function's cold part.
func (a *Analyzer) startsOtherCode(addr uint64, inst *arch.Inst, gap core.Extent) bool {
	if inst.Padding {
		return true // gcc puts a nop before a cold part that opens with a landing pad
	}
	return len(a.jumpsTo(addr)) > 0 || a.analyze(addr, gap).isPlausible()
}

// hypotheses returns the distinct frames that an orphan can have.
func (p *pass) hypotheses() []*state {
	const statesPerInstruction = 8 // looking at this many states is charged as one instruction
	p.queryBudget -= (len(p.atIndirectJump) + len(p.inCall)) / statesPerInstruction

	var found []*state
	for _, pc := range slices.Sorted(maps.Keys(p.atIndirectJump)) {
		found = addHypothesis(p.cpu, found, p.atIndirectJump[pc])
	}
	if body := p.bodyState(); body != nil {
		found = addHypothesis(p.cpu, found, body)
	}
	return found
}

// addHypothesis joins s with the first state in found that it agrees with, or else appends it.
func addHypothesis(cpu *arch.Arch, found []*state, s *state) []*state {
	if !s.canUnwind(cpu) {
		return found
	}
	for i, other := range found {
		if !other.contradicts(cpu, s) {
			found[i] = other.join(s)
			return found
		}
	}
	return append(found, s)
}

// bodyState returns the state with the frame whole and no arguments pushed.
// It is taken from the function's calls, so it is nil if there are none.
func (p *pass) bodyState() *state {
	var best *state
	for _, pc := range slices.Sorted(maps.Keys(p.inCall)) {
		s := p.withoutArguments(p.inCall[pc])
		if !s.canUnwind(p.cpu) {
			continue
		}
		if best == nil || s.isBetterBody(p.cpu, best) {
			best = s
		} else if !s.contradicts(p.cpu, best) {
			best = best.join(s)
		}
	}
	return best
}

// isBetterBody prefers the state that has saved more. Of two different frames that
// have saved as much, it prefers the smaller, since the larger has arguments pushed.
func (s *state) isBetterBody(cpu *arch.Arch, other *state) bool {
	if s.saveCount() != other.saveCount() {
		return s.saveCount() > other.saveCount()
	}
	return s.contradicts(cpu, other) && s.regs[cpu.SP].offset > other.regs[cpu.SP].offset
}

// saveCount counts the registers and windows that the function has saved.
func (s *state) saveCount() int {
	return bits.OnesCount64(uint64(s.savedRegs())) + int(s.windows)
}

// noteRest is given the state at a jump or a branch. Compilers pop a call's arguments before those, and keep the frame aligned.
func (p *pass) noteRest(s *state) {
	if p.cpu.ResultPopAlign == 0 {
		return
	}
	excess, known := s.excessAtCall(p.cpu)
	if known && excess == 0 && (p.atRest == nil || s.isBetterBody(p.cpu, p.atRest)) {
		p.atRest = s
	}
}

// withoutArguments pops those of a call, on a CPU that pushes them all.
func (p *pass) withoutArguments(s *state) *state {
	cpu := p.cpu
	_, known := s.spOffset(cpu)
	if !known || !cpu.PushesArguments {
		return s
	}
	// Where the stack is kept aligned, the locals lie below the saved registers. Elsewhere they lie above them.
	localsAreLowest := cpu.ResultPopAlign != 0
	popped := *s
	switch {
	case localsAreLowest && p.atRest != nil:
		popped.regs[cpu.SP] = p.atRest.regs[cpu.SP]
	case !localsAreLowest && len(s.slots) > 1:
		popped.regs[cpu.SP].offset = s.lowestSave()
	default:
		// Nothing marks where the locals end.
		popped.regs[cpu.SP] = unknown
	}
	return &popped
}

// lowestSave returns the offset of the lowest saved register. Only a
// register's first slot counts, since a later one is an argument.
func (s *state) lowestSave() int64 {
	var lowest int64
	var seen arch.RegSet
	for _, saved := range s.slots {
		if !seen.Has(saved.holds) {
			lowest = min(lowest, saved.offset)
		}
		seen |= arch.SetOf(saved.holds)
	}
	return lowest
}
