package flow

import (
	"iter"
	"slices"

	"corestack/internal/core"
)

// region is the code from one likely start up to the next, divided into functions.
type region struct {
	core.Extent
	functions []*function
	// passes are those of the functions. They are kept only until the whole region is divided.
	passes []*pass
	// startsWithFunction says that the first of the functions starts where the region does.
	startsWithFunction bool
}

// functionAtStart returns the function that starts where the region does, or nil.
func (r *region) functionAtStart() *function {
	if !r.startsWithFunction {
		return nil
	}
	return r.functions[0]
}

// covers reports whether one of the functions found last has an instruction at addr.
func (r *region) covers(addr uint64) bool {
	return slices.ContainsFunc(r.recentFunctions(), func(f *function) bool { return f.hasInstructionAt(addr) })
}

// hasLiteralAt reports whether one of them has data there.
func (r *region) hasLiteralAt(addr uint64) bool {
	return slices.ContainsFunc(r.recentFunctions(), func(f *function) bool { return f.literals.Contains(addr) })
}

func (r *region) recentFunctions() []*function {
	const count = 4
	return r.functions[max(0, len(r.functions)-count):]
}

// candidates yields the functions that may hold addr, the likeliest first.
func (a *Analyzer) candidates(addr uint64) iter.Seq[*function] {
	return func(yield func(*function) bool) {
		own := a.regionAround(addr)
		if own == nil {
			return
		}
		for _, f := range own.functions {
			if !f.isJumpTarget && !yield(f) {
				return
			}
		}

		// A cold part belongs to the function that jumps into it.
		tried := map[*region]bool{own: true}
		for _, j := range a.likelyJumpsInto(own, addr) {
			parent := a.regionAround(j.source)
			if parent == nil || tried[parent] {
				continue
			}
			tried[parent] = true
			for _, f := range parent.functions {
				if !yield(f) {
					return
				}
			}
		}

		// No function has claimed the code that is jumped to, so it may be a function after all.
		for _, f := range own.functions {
			if f.isJumpTarget && !yield(f) {
				return
			}
		}
	}
}

// likelyJumpsInto returns the jumps by which another function may reach addr in r, the likeliest first.
func (a *Analyzer) likelyJumpsInto(r *region, addr uint64) []jump {
	const maxEachSide = 24
	refs := a.referencesAround(addr)

	// As a rule, a cold part is entered at addr or shortly before it.
	before := slices.Clone(refs.jumpsInto(r.Start, addr+1))
	slices.Reverse(before)
	before = before[:min(len(before), maxEachSide)]

	after := refs.jumpsInto(addr+1, r.End)
	after = after[:min(len(after), maxEachSide)]

	// Assembly also branches to code just past the end of its symbol, as clone does for a new thread.
	fromPrevious := []jump{{source: r.Start - a.cpu.CodeAlign}}
	return slices.Concat(before, after, fromPrevious)
}

// regionAround returns the region that holds addr, or nil.
func (a *Analyzer) regionAround(addr uint64) *region {
	const maxRegionSize = 1 << 20
	extent := a.program.Extent(addr)
	if extent.Kind == core.NoFile {
		return nil
	}
	if extent.Kind == core.Gap {
		called, isComplete := a.calledRegionBefore(addr, extent)
		switch {
		case !isComplete:
			return nil
		case called == nil:
		case a.inSameSet(called.Start, addr):
			return called
		default:
			extent.Start = min(a.startAfter(called), addr)
		}
	}
	if addr-extent.Start > maxRegionSize {
		return nil
	}
	return a.regionFrom(extent.Start, extent)
}

// calledRegionBefore returns the region that starts at the nearest call target in a gap, in either instruction set; or nil. A target
// that leads to no plausible function is passed over, as it may lie inside an instruction. After too many of those, it gives up.
func (a *Analyzer) calledRegionBefore(addr uint64, gap core.Extent) (_ *region, isComplete bool) {
	const maxFalseTargets = 64
	targets := a.referencesAround(addr).callTargetsIn(a.cpu.CodeAddress(gap.Start), addr+1)
	for i, target := range slices.Backward(targets) {
		if len(targets)-i > maxFalseTargets {
			return nil, false
		}
		bounds := gap
		if !a.inSameSet(target, addr) {
			bounds = a.program.Extent(target)
		}
		if r := a.regionFrom(target, bounds); r.startsWithFunction {
			return r, true
		}
	}
	return nil, true
}

// regionFrom returns the region that begins at start, which lies in extent.
func (a *Analyzer) regionFrom(start uint64, extent core.Extent) *region {
	if cached := a.regions[start]; cached != nil {
		return cached
	}
	r := &region{Extent: core.Extent{Start: start, End: extent.End, Kind: extent.Kind}}
	a.regions[start] = r

	isGuess := start != extent.Start
	if !a.divide(r, isGuess) {
		return r
	}
	for _, p := range r.passes {
		p.adoptInColdPart()
	}
	r.passes = nil
	return r
}

// divide sweeps a region and assigns its code to functions. It moves the region's end up to where the next one starts.
// If the start is only a guess, and no function turns out to begin there, it gives up and returns false.
func (a *Analyzer) divide(r *region, startIsGuess bool) bool {
	var current *pass
	for addr := r.Start; addr < r.End && a.queryBudget > 0; a.queryBudget-- {
		inst := a.decode(addr)
		switch {
		case inst == nil && len(a.program.Code(addr)) == 0:
			r.End = addr
		case inst == nil, r.hasLiteralAt(addr):
			addr += a.cpu.CodeAlign
		case r.covers(addr):
			addr += inst.Len + inst.TableSize
		case a.isPaddingIn(r, addr):
			addr = a.skipPadding(addr)
		case a.startsNextRegion(r, addr):
			r.End = addr
		case current != nil && current.isLaterLiteral(addr):
			addr += a.cpu.CodeAlign
		default:
			current = a.assign(r, addr, current)
			if startIsGuess && !r.startsWithFunction {
				return false
			}
			if !r.covers(addr) {
				addr = a.endOfBlock(addr, r.Extent)
			}
		}
	}
	return true
}

// isPaddingIn reports whether addr is padding between functions, and not a no-op that a function begins with.
func (a *Analyzer) isPaddingIn(r *region, addr uint64) bool {
	if a.skipPadding(addr) == addr {
		return false
	}
	if addr != r.Start {
		return true
	}
	return r.Kind == core.Gap && !a.isCalled(addr)
}

// startsNextRegion reports whether addr is a later call target in a gap, with a plausible function at it.
func (a *Analyzer) startsNextRegion(r *region, addr uint64) bool {
	if addr == r.Start || r.Kind != core.Gap {
		return false
	}
	if a.isCalledInOtherSet(addr) && a.analyze(inOtherSet(addr), a.program.Extent(inOtherSet(addr))).isPlausible() {
		return true
	}
	return a.isCalled(addr) && a.analyze(addr, r.Extent).isPlausible()
}
