package python

import (
	"cmp"
	"errors"
	"slices"

	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
)

// interpreter is one copy of CPython in a process.
type interpreter struct {
	*lang.Process
	module *module.Module
	// runtime is the address of _PyRuntime.
	runtime uint64

	isLoaded bool
	// anchors are those of all thread states, by address.
	anchors []anchor
	// stackPointers are those of all threads, in order.
	stackPointers []uint64
	frames        map[frameKey]*report.Frame
	// warning is nil unless frames are missing.
	warning *report.Warning
}

type anchor struct {
	addr  uint64
	state *threadState
}

// load reads the Python stacks of all threads, once.
func (in *interpreter) load() {
	if in.isLoaded {
		return
	}
	in.isLoaded = true
	version, err := in.readVersion()
	if err != nil {
		in.warning = new(report.UnknownLayout.Warn(
			"the Python frames of %s are not shown, since %v; corestack reads those of Python 3.%d to 3.%d", in.module.Name, err, oldestMinor, newestMinor))
		return
	}
	l, err := in.readLayout(version)
	if err != nil {
		in.warnOfDamage(err)
		return
	}
	states, err := newReader(in.Process, l).threadStates(in.runtime)
	if err != nil {
		in.warnOfDamage(err)
	}
	for _, state := range states {
		for _, addr := range state.anchors {
			in.anchors = append(in.anchors, anchor{addr: addr, state: state})
		}
	}
	slices.SortStableFunc(in.anchors, func(a, b anchor) int { return cmp.Compare(a.addr, b.addr) })
}

func (in *interpreter) warnOfDamage(err error) {
	if errors.Is(err, errLimit) {
		in.warning = new(report.LimitReached.Warn(
			"some threads lack their Python frames, since at most %d frames and %d MiB of names and line tables are read", maxNodes, maxBytes>>20))
		return
	}
	in.warning = new(report.BadPythonState.Warn(
		"Python frames are missing, since the interpreter's state cannot be read: %v; if the dump is whole, an extension may have overwritten it", err))
}

// anchorsIn returns those from start up to end.
func (in *interpreter) anchorsIn(start, end uint64) []anchor {
	compare := func(a anchor, addr uint64) int { return cmp.Compare(a.addr, addr) }
	first, _ := slices.BinarySearchFunc(in.anchors, start, compare)
	count, _ := slices.BinarySearchFunc(in.anchors[first:], end, compare)
	return in.anchors[first : first+count]
}

// restOfStack returns where the stack that sp lies in ends, or else where that of another thread starts.
func (in *interpreter) restOfStack(sp uint64) (end uint64) {
	if in.stackPointers == nil {
		for i := range in.Dump.Threads {
			other, _ := in.Dump.Threads[i].Regs.Get(in.CPU.SP)
			in.stackPointers = append(in.stackPointers, in.CPU.StackAddress(other))
		}
		slices.Sort(in.stackPointers)
	}
	stack, _ := in.Dump.Mappings.WritableRun(sp)
	if next, _ := slices.BinarySearch(in.stackPointers, sp+1); next < len(in.stackPointers) {
		return min(stack.End, in.stackPointers[next])
	}
	return stack.End
}
