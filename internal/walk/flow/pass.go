package flow

import (
	"maps"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// maxInstructions bounds the work and memory spent on one function.
const maxInstructions = 100_000

// pass is a function while its states are propagated to a fixed point.
type pass struct {
	*Analyzer
	*function
	// bounds is the code around the start. Jumps may leave it, but control never falls out of its end.
	bounds core.Extent
	// worklist has the instructions whose states have changed, sorted by address.
	worklist []uint64
	// owner is set in the trial of an orphan (see orphan.go). The trial stops where it
	// meets the owner's code, and only compares its state with the owner's.
	owner *function

	// precedingCall gives, by address, the call whose return leads there.
	precedingCall map[uint64]uint64
	// noReturn has the calls that were found not to return.
	noReturn map[uint64]bool
	// suspectCall would explain a contradiction if it did not return. It is zero if there is none.
	suspectCall uint64

	// These are for popped.go. isUnaligned says that a call has shown that the code keeps no alignment.
	guessesNoPops, hasGuessedPop, isUnaligned bool

	// savedEarly are the registers that were stored on the stack before any call. A thunk's does not count.
	savedEarly arch.RegSet
	hasCalled  bool
	// atRest is the likeliest state to have the whole frame and no arguments, or nil.
	atRest *state
	// excessPop is how far above its entry value the stack pointer is at an indirect jump.
	excessPop int64
	// coldEntries are the targets of the jumps that leave the bounds with the frame built.
	coldEntries []uint64
	// switches are the jumps whose tables follow them.
	switches []uint64
	// searchedForLiterals is how far isLaterLiteral has read.
	searchedForLiterals uint64
}

func (a *Analyzer) newPass(bounds core.Extent) *pass {
	return &pass{
		Analyzer:      a,
		function:      newFunction(),
		bounds:        bounds,
		precedingCall: map[uint64]uint64{},
		noReturn:      map[uint64]bool{},
	}
}

// analyze works out the states of the function that is entered at start.
func (a *Analyzer) analyze(start uint64, bounds core.Extent) *pass {
	return a.analyzeAssuming(start, bounds, map[uint64]bool{})
}

// analyzeAssuming is analyze, given some calls that do not return.
func (a *Analyzer) analyzeAssuming(start uint64, bounds core.Extent, noReturn map[uint64]bool) *pass {
	given := maps.Clone(noReturn)
	guessing := a.settle(start, bounds, noReturn, false)
	if !guessing.doubtsItsPops() {
		return guessing
	}
	if plain := a.settle(start, bounds, given, true); !plain.isContradicted() {
		return plain
	}
	return guessing
}

// settle runs passes until one finds nothing more to assume.
//
// If a call seems to return, but another path reaches its next instruction with a
// different frame, then it does not. It is added to noReturn, and the analysis starts again.
func (a *Analyzer) settle(start uint64, bounds core.Extent, noReturn map[uint64]bool, guessesNoPops bool) *pass {
	const maxRetries = 32
	for {
		p := a.newPass(bounds)
		p.noReturn = noReturn
		p.guessesNoPops = guessesNoPops
		p.run(start, a.entry)
		if p.trimTables() {
			continue
		}
		if !p.hasNewSuspect() || len(noReturn) >= maxRetries {
			return p
		}
		noReturn[p.suspectCall] = true
	}
}

// hasNewSuspect reports whether a contradiction is blamed on a call that the pass took to return.
func (p *pass) hasNewSuspect() bool {
	return p.suspectCall != 0 && !p.noReturn[p.suspectCall]
}

// trimTables shortens the switch tables that turn out to run into code, and reports whether any did.
func (p *pass) trimTables() (trimmed bool) {
	for _, pc := range p.switches {
		inst := p.decode(pc)
		table := pc + inst.Len
		isCode := func(offset, _ uint64) bool { return p.before[table+offset] != nil }
		if trimTable(inst, isCode) {
			trimmed = true
		}
	}
	return trimmed
}

// run enters the code at start in state s, and executes instructions until no state changes.
func (p *pass) run(start uint64, s *state) {
	p.propagate(start, s)
	for len(p.worklist) > 0 {
		p.queryBudget--
		if p.queryBudget < 0 || len(p.before) > maxInstructions {
			p.abandon()
			return
		}
		// The lowest address goes first. As compilers lay code out, that joins paths before following them.
		pc := p.worklist[0]
		p.worklist = p.worklist[1:]
		p.execute(pc)

		isTrial := p.owner != nil
		if isTrial && p.isContradicted() {
			return
		}
	}
}

// abandon discards the states, since they may be wrong until they have reached a fixed point.
func (p *pass) abandon() {
	*p.function = *newFunction() // in place, since a region may already hold the pointer
	p.flaws = badInstruction
	p.worklist = nil
	p.suspectCall = 0
}

// propagate joins s into the state at pc, and queues that instruction if its state changed.
func (p *pass) propagate(pc uint64, s *state) {
	if p.owner != nil && p.owner.before[pc] != nil {
		p.meetOwner(pc, s)
		return
	}
	old := p.before[pc]
	if old != nil && old.contradicts(p.cpu, s) && !p.isProbeLoop(pc) {
		p.noteBadJoin(pc)
	}
	joined := old.join(s)
	p.before[pc] = joined
	if joined == old {
		return
	}
	if i, queued := slices.BinarySearch(p.worklist, pc); !queued {
		p.worklist = slices.Insert(p.worklist, i, pc)
	}
}

// meetOwner ends a path of a trial, which has reached its owner's code at pc in state s.
func (p *pass) meetOwner(pc uint64, s *state) {
	if s.contradicts(p.cpu, p.owner.before[pc]) {
		p.noteBadJoin(pc)
	}
	p.confirmed = p.confirmed || s.canUnwind(p.cpu)
}

// noteBadJoin records that paths meet at pc with different frames. The first call to lead to such a place is blamed.
func (p *pass) noteBadJoin(pc uint64) {
	p.flaws |= badJoin
	if p.suspectCall == 0 {
		p.suspectCall = p.precedingCall[pc]
	}
}
