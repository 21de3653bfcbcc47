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
	reader   *reader
	states   []*threadState
	// unknown says why its version is not read, and damage why some of its thread states were not found.
	unknown, damage error
	anchors         anchorIndex
	// stackPointers are those of all threads, in order.
	stackPointers []uint64
	frames        map[frameKey]*report.Frame
}

// load reads the Python stacks of all threads, once.
func (in *interpreter) load() {
	if in.isLoaded {
		return
	}
	in.isLoaded = true
	version, err := in.readVersion()
	if err != nil {
		in.unknown = err
		return
	}
	l, err := in.readLayout(version)
	if err != nil {
		in.damage = err
		return
	}
	in.reader = newReader(in.Process, l)
	in.states, in.damage = in.reader.threadStates(in.runtime)
	in.anchors = indexAnchors(in.states...)
}

// warnings has one that says why frames are missing, if any are.
func (in *interpreter) warnings() (warnings []report.Warning) {
	err := in.damage
	for _, state := range in.states {
		err = cmp.Or(err, state.err)
	}
	switch {
	case in.unknown != nil:
		return append(warnings, report.UnknownLayout.Warn("the Python frames of %s are not shown, since %v; corestack reads those of Python 3.%d to 3.%d",
			in.module.Name, in.unknown, oldestMinor, newestMinor))
	case errors.Is(err, errLimit):
		return append(warnings, report.LimitReached.Warn("some threads lack their Python frames, since at most %d frames and %d MiB of names and line tables are read",
			maxNodes, maxBytes>>20))
	case err != nil:
		return append(warnings, report.BadPythonState.Warn("Python frames are missing, since the interpreter's state cannot be read: %v; "+
			"if the dump is whole, an extension may have overwritten it", err))
	}
	return nil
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
