package flow

import (
	"iter"
	"maps"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// region is the code from one likely start up to the next, divided into functions.
type region struct {
	core.Extent
	functions []*function
	// entered says that the first of them starts where the region does.
	entered bool
}

func (r *region) first() *function {
	if !r.entered {
		return nil
	}
	return r.functions[0]
}

// candidates yields the functions that may hold addr: those around it, and those that jump there from afar.
func (a *Analyzer) candidates(addr uint64) iter.Seq[*function] {
	const maxJumps = 24
	return func(yield func(*function) bool) {
		sure := func(r *region) bool {
			return !slices.ContainsFunc(r.functions, func(f *function) bool { return !f.doubtful && !yield(f) })
		}
		home := a.regionAround(addr)
		if home == nil || !sure(home) {
			return
		}
		// A cold part is entered at or shortly before addr, as a rule.
		r, tried := a.referencesAround(addr), map[*region]bool{home: true, nil: true}
		before, after := slices.Clone(r.jumpsInto(home.Start, addr+1)), r.jumpsInto(addr+1, home.End)
		slices.Reverse(before)
		for _, j := range slices.Concat(before[:min(len(before), maxJumps)], after[:min(len(after), maxJumps)]) {
			if parent := a.regionAround(j.source); !tried[parent] {
				if tried[parent] = true; slices.ContainsFunc(parent.functions, func(f *function) bool { return !yield(f) }) {
					return
				}
			}
		}
		for _, f := range home.functions {
			if f.doubtful && !yield(f) {
				return
			}
		}
	}
}

// regionAround returns the region that holds addr, or nil. A call target that
// leads to no sound function is passed over, as it may lie inside an instruction.
func (a *Analyzer) regionAround(addr uint64) *region {
	const maxFalseTargets, maxRegion = 3, 1 << 20
	extent := a.program.Extent(addr)
	if extent.Kind == core.NoFile {
		return nil
	}
	if extent.Kind == core.Gap {
		called := a.referencesAround(addr).calledIn(extent.Start, addr+1)
		for i, target := range slices.Backward(called) {
			if r := a.regionFrom(target, extent); r.entered || len(called)-i > maxFalseTargets {
				return r
			}
		}
	}
	if addr-extent.Start > maxRegion {
		return nil
	}
	return a.regionFrom(extent.Start, extent)
}

// regionFrom divides the code from start on, which lies in extent.
func (a *Analyzer) regionFrom(start uint64, extent core.Extent) *region {
	if known := a.regions[start]; known != nil {
		return known
	}
	r := &region{Extent: core.Extent{Start: start, End: extent.End, Kind: extent.Kind}}
	a.regions[start] = r
	var current *pass
	covered := func(addr uint64) bool {
		return slices.ContainsFunc(r.functions[max(0, len(r.functions)-4):], func(f *function) bool { return f.before[addr] != nil || f.inSlot[addr] != nil })
	}
	for addr := start; addr < r.End && a.Budget > 0; {
		switch inst := a.decode(addr); {
		case inst == nil:
			addr += a.cpu.CodeAlign
		case covered(addr):
			addr += inst.Len + inst.TableSize
		case a.skipPadding(addr) != addr && (addr != start || r.Kind == core.Gap && !a.isCalled(addr)):
			addr = a.skipPadding(addr)
		case addr != start && r.Kind == core.Gap && a.isCalled(addr):
			r.End = addr
		default:
			if current = a.assign(r, addr, current); !covered(addr) {
				addr = a.endOfBlock(addr, r.Extent)
			}
		}
	}
	return r
}

// assign makes the code at addr a new function, or part of the current one. It returns the one that the code after it may belong to.
func (a *Analyzer) assign(r *region, addr uint64, current *pass) *pass {
	isFirst := addr == r.Start
	isStated := isFirst && r.Kind == core.Function
	if !isFirst && r.Kind != core.Gap {
		if current != nil {
			current.adopt(addr)
		}
		return current
	}
	isCalled := isStated || isFirst && a.isCalled(addr)
	isJumpedTo := !isCalled && slices.ContainsFunc(a.referencesAround(addr).jumpsInto(addr, addr+1), func(j jump) bool {
		return current == nil || j.source < r.Start || j.source >= r.End || j.source > addr+maxLocalJump
	})
	p := a.follow(addr, core.Extent{Start: r.Start, End: r.End, Kind: r.Kind})
	isBorneOut := p.confirmed || p.saves || p.leavesIndirectly
	if isStated || isCalled && p.flaws&contradictions == 0 || p.isPlausible() && isBorneOut && !p.runsInto(current) {
		p.doubtful, r.entered = isJumpedTo, r.entered || isFirst
		r.functions = append(r.functions, p.function)
		return p
	}
	if isJumpedTo || current == nil {
		return nil
	}
	current.adopt(addr)
	return current
}

// maxLocalJump tells a jump within a function from one to a cold part, where no table bounds either.
const maxLocalJump = 16 << 10

// runsInto reports whether a supposed function shares code with the one before it, as one of its switch cases would.
func (p *pass) runsInto(previous *pass) bool {
	if previous == nil {
		return false
	}
	for pc, s := range p.before {
		if other := previous.before[pc]; other != nil && other.contradicts(p.cpu, s) {
			return true
		}
	}
	return false
}

// endOfBlock returns the first address after addr that control cannot fall into.
func (a *Analyzer) endOfBlock(addr uint64, home core.Extent) uint64 {
	for addr < home.End {
		inst := a.decode(addr)
		if a.Budget--; inst == nil || a.Budget < 0 {
			return addr + a.cpu.CodeAlign
		}
		ends := !inst.FallsThrough() || a.isTailCall(addr, inst) || inst.Flow == arch.Call && !a.continuesAfter(addr, inst, home)
		if addr = a.next(addr, inst); ends {
			break
		}
	}
	return addr
}

// adopt takes in code that no branch leads to: a case of a switch, with the state at
// the jump, or an exception's landing pad, with the state of the function's body.
func (p *pass) adopt(addr uint64) {
	var survivors []*state
	for _, s := range p.hypotheses() {
		trial := p.newPass(p.home)
		trial.settled, trial.noReturn = p.function, p.noReturn
		// A flaw that the function has anyway says nothing of the hypothesis.
		trial.run(addr, s)
		for trial.suspect != 0 && !p.noReturn[trial.suspect] {
			noReturn := maps.Clone(trial.noReturn)
			noReturn[trial.suspect] = true
			trial = p.newPass(p.home)
			trial.settled, trial.noReturn = p.function, noReturn
			trial.run(addr, s)
		}
		if trial.flaws &^= p.flaws &^ contradictions; !trial.isPlausible() {
			continue
		}
		if survivors = append(survivors, s); trial.confirmed {
			survivors, p.noReturn = []*state{s}, trial.noReturn
			break
		}
	}
	if len(survivors) == 1 {
		p.run(addr, survivors[0])
	}
}

// hypotheses returns the distinct frames that unreached code can have.
func (p *pass) hypotheses() []*state {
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

// saved counts the registers and windows that the function has saved.
func (s *state) saved() (count int) {
	var regs arch.RegSet
	for _, saved := range s.slots {
		regs |= arch.SetOf(saved.holds)
	}
	for range regs.All {
		count++
	}
	return count + int(s.windows)
}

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
