// Package flow works out a function's frame from its code, and states it as
// the row of call frame information that the compiler left out. It follows the
// branches from the function's start and tracks what the instructions do to the
// stack pointer, the return address and the saved registers. It knows no CPU:
// each one's Decode turns instructions into effects.
//
// A start that no table gives is a hypothesis, and so is the state of code that
// no branch leads to. Compiled code keeps rules that a wrong hypothesis soon
// breaks; when none survives, or several do, the analysis declines.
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
}

// Analyzer answers for any address of a process. It is not safe for concurrent use.
type Analyzer struct {
	cpu     *arch.Arch
	program Program
	entry   *state
	// Budget is the number of instructions that may still be executed; then all is declined.
	Budget int
	// allowance is the part of it that the present question has left.
	allowance int

	decoded map[uint64]*arch.Inst
	returns map[uint64]bool
	// pops has the bytes of its caller's arguments that a function takes off the stack.
	pops       map[uint64]int64
	references map[uint64]*references
	regions    map[uint64]*region
}

// New returns an Analyzer for a program of this CPU.
func New(cpu *arch.Arch, program Program) *Analyzer {
	// This is two or three seconds, and enough for every function of a C library.
	const budget = 2_000_000
	return &Analyzer{
		cpu: cpu, program: program, entry: entryState(cpu), Budget: budget,
		decoded: map[uint64]*arch.Inst{}, returns: map[uint64]bool{}, pops: map[uint64]int64{},
		references: map[uint64]*references{}, regions: map[uint64]*region{},
	}
}

// meter limits one question, so that a single hard function cannot starve the rest. The result charges the Budget.
func (a *Analyzer) meter() (charge func()) {
	const maxPerQuestion = 500_000 // vfprintf takes 150,000
	granted := min(a.Budget, maxPerQuestion)
	a.allowance = granted
	return func() { a.Budget -= granted - a.allowance }
}

// AtEntry returns the row for a function that has not run an instruction yet.
func AtEntry(cpu *arch.Arch) *cfi.Row { return entryState(cpu).frame(cpu).Row }

// Before returns the frame of a function that was stopped at pc, or nil.
func (a *Analyzer) Before(pc uint64) *Frame {
	return a.find(pc, func(f *function) *state { return f.before[pc].join(f.inSlot[pc]) }, func() *Frame { return a.readAhead(pc, true) })
}

// InCall returns the frame of a function whose call will return to pc, or nil.
func (a *Analyzer) InCall(pc uint64) *Frame {
	return a.find(pc-1, func(f *function) *state { return f.inCall[pc] }, func() *Frame { return a.readAhead(pc, false) })
}

// find asks the functions that may hold addr, the best attested first.
func (a *Analyzer) find(addr uint64, stateIn func(*function) *state, readAhead func() *Frame) *Frame {
	if !a.cpu.CanAnalyze() {
		return a.afterPrologue(addr)
	}
	defer a.meter()()
	for f := range a.candidates(addr) {
		s := stateIn(f)
		switch frame := s.frame(a.cpu); {
		case s == nil:
		case s.isOutermost(a.cpu), f.confirmed && f.flaws&contradictions == 0 && s.hasDiscardedLink(a.cpu):
			return &Frame{Row: &cfi.Row{CFA: cfi.Rule{Source: a.cpu.SP}}, cpu: a.cpu}
		case frame == nil:
			return readAhead()
		case f.flaws&contradictions == 0:
			return frame
		default:
			// Assembly can have a convention of its own, and then only its returns tell.
			ahead := readAhead()
			if ahead == nil && f.flaws&badReturn == 0 || ahead != nil && frame.agrees(ahead) {
				return frame
			}
			return ahead
		}
	}
	return readAhead()
}

// afterPrologue takes the frame to be as the function's first instructions left it, if they saved the return address.
func (a *Analyzer) afterPrologue(addr uint64) *Frame {
	const maxPrologue = 128
	extent := a.program.Extent(addr)
	if a.cpu.Prologue == nil || extent.Kind != core.Function {
		return nil
	}
	code := a.program.Code(extent.Start)
	frame := a.entry.after(a.cpu, a.cpu.Prologue(code[:min(uint64(len(code)), addr-extent.Start, maxPrologue)]), arch.SetOf(a.cpu.Link)).frame(a.cpu)
	if frame != nil {
		frame.Row.BodyOnly = true
	}
	return frame
}

func (f *Frame) agrees(other *Frame) bool {
	offset, known := f.CFAFrom(other.Row.CFA.Source)
	return known && offset == other.Row.CFA.Offset
}

// Reaches reports whether a call to target can still be running at addr, by way of tail calls if need be.
func (a *Analyzer) Reaches(target, addr uint64) bool {
	const maxTailCalls = 16
	defer a.meter()()
	seen := map[uint64]bool{target: true}
	for pending := []uint64{target}; len(pending) > 0 && len(seen) <= maxTailCalls; pending = pending[1:] {
		extent := a.program.Extent(pending[0])
		if extent.Kind == core.NoFile || extent.Kind != core.Gap && extent.Contains(addr) {
			return true
		}
		if name := a.program.Callee(pending[0]); name != "" && extent.Kind != core.Function {
			// A PLT stub leads to another file, or to the function of its name.
			if a.program.Text(addr).Start != a.program.Text(pending[0]).Start || a.program.Callee(a.program.Extent(addr).Start) == name {
				return true
			}
			continue
		}
		if !a.cpu.CanAnalyze() {
			return extent.Kind != core.Function
		}
		f := a.regionFrom(pending[0], extent).first()
		if f == nil || f.leavesIndirectly || f.holds(addr, a.cpu) {
			return true
		}
		for _, next := range f.tailCalls {
			if !seen[next] {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	return len(seen) > maxTailCalls
}

// CallsFrom reports whether the code that starts at entry makes a call that returns to pc, before it passes pc.
func (a *Analyzer) CallsFrom(entry, pc uint64) bool {
	defer a.meter()()
	return a.cpu.CanAnalyze() && a.follow(entry, core.Extent{Start: entry, End: pc, Kind: core.Function}).inCall[pc] != nil
}

// decode returns the instruction at pc, or nil.
func (a *Analyzer) decode(pc uint64) *arch.Inst {
	inst, known := a.decoded[pc]
	if !known {
		if decoded, ok := a.cpu.Decode(a.program.Code(pc), pc); ok {
			inst = &decoded
		}
		if inst != nil && inst.Cases != nil {
			home := a.program.Extent(pc)
			trimTable(inst, func(_, target uint64) bool { return home.Kind != core.NoFile && !home.Contains(target) })
		}
		a.decoded[pc] = inst
	}
	return inst
}

// next returns the address after an instruction and its delay slot.
func (a *Analyzer) next(pc uint64, inst *arch.Inst) uint64 {
	if inst.Delay != arch.NoDelay {
		return pc + 2*inst.Len
	}
	return pc + inst.Len + inst.TableSize
}

// skipPadding returns the first address from pc on that is not filling.
func (a *Analyzer) skipPadding(pc uint64) uint64 {
	const maxPadding = 128
	for limit := pc + maxPadding; pc < limit; {
		if inst := a.decode(pc); inst != nil && inst.Padding {
			pc += inst.Len
		} else if code := a.program.Code(pc); len(code) >= 2 && code[0] == 0 && code[1] == 0 && a.cpu.CodeAlign <= 2 {
			pc += 2
		} else {
			break
		}
	}
	return pc
}
