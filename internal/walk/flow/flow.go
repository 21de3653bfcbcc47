// Package flow works out a function's frame from its code, and states it as
// the row of call frame information that the compiler left out. It follows the
// direct branches from the function's start and tracks what the instructions do
// to the stack pointer, the return address and the saved registers. It knows no
// CPU: each one's Decode turns instructions into effects.
//
// Where paths disagree, or code is reached only through a jump table, it declines.
package flow

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

// maxInstructions bounds the work and memory spent on one function.
const maxInstructions = 50_000

// Function is the analysis of one function.
type Function struct {
	cpu *arch.Arch
	// before holds the state as each instruction starts, and inSlot as it starts in a delay slot.
	before, inSlot map[uint64]*state
	// inCall holds the state while a call runs, by the pc that it will return to.
	inCall map[uint64]*state
	setsFP bool
}

// analysis is the work in progress.
type analysis struct {
	*Function
	code       func(addr uint64) []byte
	start, end uint64
	decoded    map[uint64]*arch.Inst
	pending    []uint64
}

// Analyze follows the function that is entered at start, as far as it stays below end.
func Analyze(cpu *arch.Arch, code func(addr uint64) []byte, start, end uint64) *Function {
	a := analysis{
		Function: &Function{cpu: cpu, before: map[uint64]*state{}, inSlot: map[uint64]*state{}, inCall: map[uint64]*state{}},
		code:     code, start: start, end: end,
		decoded: map[uint64]*arch.Inst{},
	}
	a.reach(start, entryState(cpu))
	for len(a.pending) > 0 {
		if len(a.before) > maxInstructions {
			return &Function{cpu: cpu, setsFP: true}
		}
		// The lowest address first: code is laid out so that this joins paths before following them.
		pc := a.pending[0]
		a.pending = a.pending[1:]
		a.execute(pc)
	}
	return a.Function
}

// AtEntry returns the row for a function that has not run an instruction yet.
func AtEntry(cpu *arch.Arch) *cfi.Row { return entryState(cpu).row(cpu) }

// Before returns the row for a frame that was stopped at pc, or nil.
func (f *Function) Before(pc uint64) *cfi.Row { return f.before[pc].join(f.inSlot[pc]).row(f.cpu) }

// InCall returns the row for a frame whose call will return to pc, or nil.
func (f *Function) InCall(pc uint64) *cfi.Row { return f.inCall[pc].row(f.cpu) }

// Calls reports whether the function makes a call that returns to pc.
func (f *Function) Calls(pc uint64) bool { return f.inCall[pc] != nil }

// IsLeaf reports whether the function makes no call on any path that was followed.
func (f *Function) IsLeaf() bool { return len(f.inCall) == 0 }

// SetsFramePointer reports whether the function points the frame pointer at its frame on any path.
func (f *Function) SetsFramePointer() bool { return f.setsFP }

func (a *analysis) reach(pc uint64, s *state) {
	if pc < a.start || pc >= a.end {
		return
	}
	old := a.before[pc]
	if a.before[pc] = old.join(s); a.before[pc] == old {
		return
	}
	if i, queued := slices.BinarySearch(a.pending, pc); !queued {
		a.pending = slices.Insert(a.pending, i, pc)
	}
}

func (a *analysis) decode(pc uint64) *arch.Inst {
	inst, known := a.decoded[pc]
	if !known {
		if decoded, ok := a.cpu.Decode(a.code(pc), pc); ok {
			inst = &decoded
			a.setsFP = a.setsFP || slices.ContainsFunc(inst.Effects, a.setsFramePointer)
		}
		a.decoded[pc] = inst
	}
	return inst
}

func (a *analysis) setsFramePointer(e arch.Effect) bool {
	return e.Op == arch.SaveWindow || e.Op == arch.Add && e.Dst == a.cpu.FP && e.Src == a.cpu.SP
}

func (a *analysis) execute(pc uint64) {
	inst := a.decode(pc)
	if inst == nil {
		return
	}
	next := pc + inst.Len
	taken := a.before[pc].after(a.cpu, inst.Effects, inst.Clobbers)
	notTaken := taken
	if inst.Delay != arch.NoDelay {
		delayed := a.decode(next)
		if delayed == nil {
			return
		}
		a.inSlot[next] = taken
		taken, next = taken.after(a.cpu, delayed.Effects, delayed.Clobbers), next+delayed.Len
		if inst.Delay == arch.DelayAlways {
			notTaken = taken
		}
		if inst.Flow == arch.Call && slices.ContainsFunc(delayed.Effects, a.undoesCall) {
			return
		}
	}
	switch inst.Flow {
	case arch.Next:
		a.reach(next, taken)
	case arch.Branch:
		a.reach(next, notTaken)
		a.reach(inst.Target, taken)
	case arch.Jump:
		a.reach(inst.Target, taken)
	case arch.Call:
		returned := taken.after(a.cpu, nil, ^(a.cpu.Preserved | arch.SetOf(a.cpu.SP)))
		a.inCall[next] = returned
		a.reach(next, returned)
	}
}

// undoesCall spots a delay slot that replaces the return address, which makes a tail call.
func (a *analysis) undoesCall(e arch.Effect) bool {
	return e.Op == arch.RestoreWindow || e.Op != arch.Store && e.Dst == a.cpu.Link
}
