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
	// passes are those of the functions, until the region is whole.
	passes []*pass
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
		// Assembly also branches to code just past the end of its symbol, as clone does for a new thread.
		nearby := []jump{{source: home.Start - 1}}
		for _, j := range slices.Concat(before[:min(len(before), maxJumps)], after[:min(len(after), maxJumps)], nearby) {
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
	const maxFalseTargets, maxRegion = 64, 1 << 20
	extent := a.program.Extent(addr)
	if extent.Kind == core.NoFile {
		return nil
	}
	if extent.Kind == core.Gap {
		called := a.referencesAround(addr).calledIn(extent.Start, addr+1)
		for i, target := range slices.Backward(called) {
			if len(called)-i > maxFalseTargets {
				return nil
			}
			if r := a.regionFrom(target, extent); r.entered {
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
	for addr := start; addr < r.End && a.allowance > 0; a.allowance-- {
		switch inst := a.decode(addr); {
		case inst == nil && len(a.program.Code(addr)) == 0:
			r.End = addr
		case inst == nil:
			addr += a.cpu.CodeAlign
		case covered(addr):
			addr += inst.Len + inst.TableSize
		case a.skipPadding(addr) != addr && (addr != start || r.Kind == core.Gap && !a.isCalled(addr)):
			addr = a.skipPadding(addr)
		case addr != start && r.Kind == core.Gap && a.isCalled(addr) && a.follow(addr, r.Extent).isPlausible():
			r.End = addr
		default:
			if current = a.assign(r, addr, current); !r.entered && start != extent.Start {
				return r // nothing starts here after all
			} else if !covered(addr) {
				addr = a.endOfBlock(addr, r.Extent)
			}
		}
	}
	for _, p := range r.passes {
		p.adoptInColdPart()
	}
	r.passes = nil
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
	isCalled := isStated || isFirst && a.isCalled(addr) || a.program.Callee(addr) != ""
	isJumpedTo := !isCalled && slices.ContainsFunc(a.referencesAround(addr).jumpsInto(addr, addr+1), func(j jump) bool {
		return current == nil || j.source < r.Start || j.source >= r.End || j.source > addr+maxLocalJump
	})
	p := a.follow(addr, r.Extent)
	if p.flaws&badReturn != 0 && (isCalled || p.saves) {
		p = p.withoutNextFunction(addr)
	}
	if p.overshoot > 0 && p.flaws&contradictions == badReturn {
		p = p.belowPushes(addr)
	}
	p.saves = p.saves || isFirst && p.savedEarly.Has(a.cpu.Link) // as the head of a PLT does, which never uses it again
	mayBeOrphan := !isJumpedTo && current != nil
	isEntry := isStated || p.isPlausible() && (isCalled || (p.confirmed || p.saves || p.leavesIndirectly) && !p.runsInto(current))
	if mayBeOrphan && (!isEntry || !p.confirmed) {
		if s, confirmed := current.stateOfOrphan(addr); s != nil && (confirmed || !isEntry || !p.saves && current.switchesInFrame()) {
			current.run(addr, s)
			return current
		}
	}
	if isEntry {
		p.doubtful, r.entered = isJumpedTo, r.entered || isFirst
		r.functions, r.passes = append(r.functions, p.function), append(r.passes, p)
		return p
	}
	if mayBeOrphan {
		return current
	}
	return nil
}

// belowPushes mends the analysis of a function that pops more than it pushed, and so must be
// entered below words that are not its own. The dynamic linker's resolver gets two from the PLT,
// of which on aarch64 the upper is the return address.
func (p *pass) belowPushes(start uint64) *pass {
	mended, entry := p.newPass(p.home), *p.entry
	entry.regs[p.cpu.SP].offset = -p.overshoot
	entry.slots = []slot{{offset: min(0, entryCFA(p.cpu)-int64(p.cpu.WordSize)), holds: returnAddress(p.cpu)}}
	if mended.run(start, &entry); mended.flaws&^misalignedCall != 0 {
		return p
	}
	mended.confirmed = true
	return mended
}

// withoutNextFunction mends an analysis that ran on into another function, past a call that never returns.
func (p *pass) withoutNextFunction(start uint64) *pass {
	const maxTried = 64
	calls := slices.Sorted(maps.Keys(p.inCall))
	for _, next := range calls[:min(len(calls), maxTried)] {
		if p.fellFrom[next] == 0 || next < start || !p.home.Contains(next) {
			continue
		}
		if other := p.follow(p.skipPadding(next), p.home); other.confirmed && other.flaws == 0 {
			p.noReturn[p.fellFrom[next]] = true
			if mended := p.followExcept(start, p.home, p.noReturn); mended.flaws&contradictions == 0 {
				return mended
			}
		}
	}
	return p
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
		if a.allowance--; inst == nil || a.allowance < 0 {
			return addr + a.cpu.CodeAlign
		}
		ends := !inst.FallsThrough() || a.isTailCall(addr, inst) || inst.Flow == arch.Call && !a.continuesAfter(addr, inst, home)
		if addr = a.next(addr, inst); ends {
			break
		}
	}
	return addr
}
