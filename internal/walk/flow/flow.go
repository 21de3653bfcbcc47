// Package flow works out a function's frame from its code, and states it as
// the row of call frame information that the compiler left out. It is a forward
// data-flow analysis: it follows the branches from the function's start and
// tracks what the instructions do to the stack pointer, the return address and
// the saved registers. It knows no CPU: each one's Decode turns instructions
// into effects.
//
// Where no table gives a function's start, the analysis has to guess it. It
// also has to guess the state of code that no branch leads to. Such a guess is
// called a hypothesis. Compiled code keeps rules that a wrong hypothesis soon
// breaks. When no hypothesis survives, or several do, the analysis declines to
// answer.
//
// A query goes through these steps:
//
//   - region.go and entry.go divide the code around an address into functions.
//   - pass.go and execute.go work out the state (state.go) at each instruction
//     of a function, and orphan.go adds the code that no branch leads to.
//   - row.go turns the state at the address into a row.
//   - If that fails, ahead.go reads on from the address to a return.
package flow

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/memory"
)

// Program is what the analysis needs to know about the code of a process.
type Program interface {
	// Code returns the bytes from addr on: a whole instruction, if they can be had.
	Code(addr uint64) []byte
	// Extent returns what the symbols and unwind tables say of the code around addr.
	Extent(addr uint64) core.Extent
	// Text returns the code of the file that holds addr; none if it is not at hand.
	Text(addr uint64) memory.Block
	// Callee returns the name of the function that starts at addr, or that a PLT stub or GOT slot there leads to.
	Callee(addr uint64) string
	// ResolveTransfer gives the indirect call or jump at addr its target or its slot, if earlier instructions show that.
	ResolveTransfer(addr uint64, inst *arch.Inst)
}

// Analyzer answers for any address of a process. That of an instruction is given as a code pointer.
// It is not safe for concurrent use.
type Analyzer struct {
	cpu     *arch.Arch
	program Program
	// entry is the state in which every function starts.
	entry *state

	// Budget is the number of instructions that may still be executed. Once it is spent, no more code is analysed.
	Budget int
	// queryBudget is the part of the Budget that the present query has left.
	queryBudget int

	// decoded has the instructions by address, with nil for those that cannot be decoded.
	decoded map[uint64]*arch.Inst
	// returns says, by a function's start, whether it may return.
	returns map[uint64]bool
	// pops has, by a function's start, how many bytes of its caller's arguments it takes off the stack.
	pops map[uint64]int64
	// references and regions are kept by the address at which they start.
	references map[uint64]*references
	regions    map[uint64]*region
}

// New returns an Analyzer for a program of this CPU.
func New(cpu *arch.Arch, program Program) *Analyzer {
	// This is two or three seconds, and enough for every function of a C library.
	const budget = 2_000_000
	if cpu.HasThumb() {
		program = thumbView{program}
	}
	return &Analyzer{
		cpu:        cpu,
		program:    program,
		entry:      entryState(cpu),
		Budget:     budget,
		decoded:    map[uint64]*arch.Inst{},
		returns:    map[uint64]bool{},
		pops:       map[uint64]int64{},
		references: map[uint64]*references{},
		regions:    map[uint64]*region{},
	}
}

// beginQuery grants one query a share of the Budget, so that a single hard function cannot starve the rest.
func (a *Analyzer) beginQuery() (granted int) {
	const maxPerQuery = 500_000 // vfprintf takes 150,000
	a.queryBudget = min(a.Budget, maxPerQuery)
	return a.queryBudget
}

// endQuery charges the Budget with what the query has spent of its share.
func (a *Analyzer) endQuery(granted int) {
	a.Budget -= granted - a.queryBudget
}

// AtEntry returns the row for a function that has not run an instruction yet.
func AtEntry(cpu *arch.Arch) *cfi.Row {
	return entryState(cpu).frame(cpu).Row
}

// Before returns the frame of a function that was stopped at an address in this mode, or nil.
func (a *Analyzer) Before(addr uint64, mode arch.Mode) *Frame {
	pc := arch.CodePointer(addr, mode.InThumb)
	return a.find(query{pc: a.startOfOutlinedCall(pc), stopped: true, mode: mode})
}

// InCall returns the frame of a function whose call will return to pc, or nil.
func (a *Analyzer) InCall(pc uint64) *Frame {
	return a.find(query{pc: pc})
}

// query is the place whose frame is wanted.
type query struct {
	pc uint64
	// stopped says that the instruction at pc is about to run. Otherwise pc is a return address.
	stopped bool
	mode    arch.Mode
}

// address returns an address within the function. A return address may lie just past its end.
func (q query) address(cpu *arch.Arch) uint64 {
	if q.stopped {
		return q.pc
	}
	return q.pc - cpu.CodeAlign
}

// stateIn returns the state that f has at the place, or nil if f does not reach it.
func (q query) stateIn(cpu *arch.Arch, f *function) *state {
	if q.stopped {
		return f.before[q.pc].join(f.inDelaySlot[q.pc]).join(f.stateInPart(cpu, q.pc, q.mode.Flags))
	}
	return f.inCall[q.pc]
}

// find takes its answer from the likeliest function that reaches the place.
func (a *Analyzer) find(q query) *Frame {
	if !a.cpu.CanAnalyze() {
		return nil
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	for f := range a.candidates(q.address(a.cpu)) {
		if s := q.stateIn(a.cpu, f); s != nil {
			return a.frameIn(f, s, q)
		}
	}
	return a.readAhead(q)
}

// frameIn answers a query from s, which is the state of f at the place.
func (a *Analyzer) frameIn(f *function, s *state, q query) *Frame {
	if f.otherLink != 0 {
		return s.frameReturningTo(a.cpu, f.otherLink.First())
	}
	isSound := !f.isContradicted()
	// A new thread goes on to exit after its call. Before a call that never returns, any function may let its return address go.
	mayOnlyEnd := a.cpu.NoReturnSkipsSaves && !q.stopped && f.before[q.pc] == nil
	startsThread := isSound && f.confirmed && !mayOnlyEnd && s.hasDiscardedLink(a.cpu, f.savesLink)
	if startsThread || s.isOutermost(a.cpu) {
		return outermostFrame(a.cpu)
	}
	frame := s.frame(a.cpu)
	if frame == nil {
		return a.readAhead(q)
	}
	if isSound {
		return frame
	}

	// Assembly can have a convention of its own. Then only what it does before a return shows its frame.
	ahead := a.readAhead(q)
	if ahead == nil {
		if f.flaws&badReturn != 0 {
			return nil
		}
		return frame
	}
	if frame.hasSameCFA(ahead) {
		return frame
	}
	return ahead
}
