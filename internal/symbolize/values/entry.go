package values

import (
	"corestack/internal/arch"
	"corestack/internal/format/expr"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// An entry value is what a register held when its function was entered. The caller's record of the call says how
// to compute it, often from an entry value of the caller's own, so in a recursion each frame asks all those outside it.

// entryKey is a location in one frame of one stack.
type entryKey struct {
	activation *walk.Activation
	location   string
}

type entryValue struct {
	number uint64
	err    error
}

// passedKey is a location in a call, by the addresses that its two frames are named by.
type passedKey struct {
	callee, caller uint64
	location       string
}

// atEntry returns the entry value of a location.
func (f *frame) atEntry(location []byte) (uint64, error) {
	key := entryKey{activation: f.Activation, location: string(location)}
	if known, isKnown := f.entryValues[key]; isKnown {
		return known.number, known.err
	}
	number, err := f.askCaller(location)
	// A variable further out may get to the end within the limit.
	if f.detours <= maxDetours {
		f.entryValues[key] = entryValue{number: number, err: err}
	}
	return number, err
}

func (f *frame) askCaller(location []byte) (uint64, error) {
	caller := f.frame(f.thread, f.stack, f.index+1)
	isInCall := caller != nil && !caller.Stopped && !caller.MayFollowGap && caller.Trust != report.Guessed
	if !isInCall {
		return 0, expr.ErrOptimizedOut
	}
	key := passedKey{callee: f.Lookup, caller: caller.Lookup, location: string(location)}
	program, isKnown := f.passed[key]
	if !isKnown {
		program = f.passedBy(caller, location)
		f.passed[key] = program
	}
	if len(program) == 0 {
		return 0, expr.ErrOptimizedOut
	}
	return caller.machine().Eval(program)
}

// passedBy returns the caller's expression for a location, if it is certain that this very call entered the function.
func (f *frame) passedBy(caller *frame, location []byte) []byte {
	if !f.isEnteredBy(caller.Call) || f.function().MakesTailCalls() {
		return nil
	}
	return caller.function().Passed(f.dump.Arch.RecordedReturns(caller.PC-caller.module.Bias()), location)
}

func (f *frame) isEnteredBy(call *arch.Inst) bool {
	entry := f.scope.Entry + f.module.Bias()
	if call.Direct && call.Target == entry {
		return true
	}
	name := f.modules.Callee(max(call.Target, call.Slot)) // of a PLT stub
	return name != "" && name == f.modules.Callee(entry) && f.modules.At(entry) != f.modules.At(max(call.Target, call.Slot))
}
