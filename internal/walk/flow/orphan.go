package flow

import (
	"maps"
	"math/bits"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// An orphan is code that no branch leads to: a case of a switch, which has the
// state at the jump, or an exception's landing pad, which has that of the function's body.

func (p *pass) adopt(addr uint64) {
	if s, _ := p.stateOfOrphan(addr); s != nil {
		p.run(addr, s)
	}
}

// stateOfOrphan returns the one hypothesis that holds, or nil. It is confirmed if the code rejoins the function or returns.
func (p *pass) stateOfOrphan(addr uint64) (_ *state, confirmed bool) {
	var survivors []*state
	for _, s := range p.hypotheses() {
		trial := p.try(addr, s)
		// A flaw that the function has anyway says nothing of the hypothesis, nor does a register that only some paths save.
		if trial.flaws &^= p.flaws&^contradictions | s.registerFlaw(p.cpu); !trial.isPlausible() {
			continue
		}
		if survivors = append(survivors, s); trial.confirmed {
			p.noReturn = trial.noReturn
			return s, true
		}
	}
	if len(survivors) != 1 {
		return nil, false
	}
	return survivors[0], false
}

// try follows an orphan as far as the code that is already settled.
func (p *pass) try(addr uint64, s *state) *pass {
	for noReturn := maps.Clone(p.noReturn); ; {
		trial := p.newPass(p.home)
		trial.settled, trial.noReturn = p.function, noReturn
		if trial.run(addr, s); trial.suspect == 0 || noReturn[trial.suspect] {
			return trial
		}
		noReturn[trial.suspect] = true
	}
}

// adoptInColdPart takes in the orphans of the part that gcc moved away. Without
// a symbol, that is known to reach from its first entry until other code starts.
func (p *pass) adoptInColdPart() {
	const maxColdPart = 32 << 10
	if len(p.coldEntries) == 0 {
		return
	}
	start, last := slices.Min(p.coldEntries), slices.Max(p.coldEntries)
	part := p.program.Extent(start)
	if part.Kind == core.Part {
		start, last = part.Start, part.End-1
	}
	if part.Kind == core.Function || !part.Contains(last) || last-start > maxColdPart {
		return
	}
	for addr := start; addr < part.End && p.allowance > 0; p.allowance-- {
		switch inst := p.decode(addr); {
		case inst == nil:
			return
		case p.before[addr] != nil || inst.Padding && addr <= last:
			addr += inst.Len
		case addr > last && p.startsOtherCode(addr, inst, part):
			return
		default:
			if p.adopt(addr); p.before[addr] == nil {
				addr = p.endOfBlock(addr, part)
			}
		}
	}
}

// startsOtherCode reports whether addr may start a function or another's cold part. gcc puts a nop before one that opens with a landing pad.
func (a *Analyzer) startsOtherCode(addr uint64, inst *arch.Inst, gap core.Extent) bool {
	return inst.Padding || len(a.referencesAround(addr).jumpsInto(addr, addr+1)) > 0 || a.follow(addr, gap).isPlausible()
}

// switchesInFrame reports whether an indirect jump is known to stay in the function.
func (p *pass) switchesInFrame() bool {
	for _, s := range p.atJump {
		if bare, _ := s.isBare(p.cpu); !bare {
			return true
		}
	}
	return false
}

// hypotheses returns the distinct frames that unreached code can have.
func (p *pass) hypotheses() []*state {
	p.allowance -= (len(p.atJump) + len(p.inCall)) / 8
	var found []*state
	add := func(s *state) {
		if s == nil || !s.isFramed(p.cpu) {
			return
		}
		if i := slices.IndexFunc(found, func(other *state) bool { return !other.contradicts(p.cpu, s) }); i >= 0 {
			found[i] = found[i].join(s)
		} else {
			found = append(found, s)
		}
	}
	for _, pc := range slices.Sorted(maps.Keys(p.atJump)) {
		add(p.atJump[pc])
	}
	add(p.body())
	return found
}

// body returns the state with the frame whole and no arguments pushed; nil if the function makes no call.
func (p *pass) body() *state {
	var best *state
	for _, pc := range slices.Sorted(maps.Keys(p.inCall)) {
		switch s := p.inCall[pc].withoutArguments(p.cpu); {
		case !s.isFramed(p.cpu):
		case best == nil || s.saved() > best.saved() || s.saved() == best.saved() && s.contradicts(p.cpu, best) && s.regs[p.cpu.SP].offset > best.regs[p.cpu.SP].offset:
			best = s
		case !s.contradicts(p.cpu, best):
			best = best.join(s)
		}
	}
	return best
}

func (s *state) savedRegs() (regs arch.RegSet) {
	for _, saved := range s.slots {
		regs |= arch.SetOf(saved.holds)
	}
	return regs
}

// saved counts the registers and windows that the function has saved.
func (s *state) saved() int { return bits.OnesCount64(uint64(s.savedRegs())) + int(s.windows) }

// withoutArguments pops down to the lowest saved register, where a CPU pushes all arguments.
func (s *state) withoutArguments(cpu *arch.Arch) *state {
	if _, known := s.depth(cpu); !cpu.PushesArguments || !known {
		return s
	}
	popped, seen := *s, arch.RegSet(0)
	popped.regs[cpu.SP].offset = 0
	for _, saved := range s.slots {
		if !seen.Has(saved.holds) {
			popped.regs[cpu.SP].offset = min(popped.regs[cpu.SP].offset, saved.offset)
		}
		seen |= arch.SetOf(saved.holds)
	}
	if len(s.slots) <= 1 { // with no saves, nothing marks where the locals end
		popped.regs[cpu.SP] = unknown
	}
	return &popped
}
