// Package values reads a process's variables: the arguments and locals of a stack's frames, and whatever an expression names.
// What cannot be proved is marked unavailable.
package values

import (
	"errors"
	"maps"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/debuginfo"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize/types"
	"corestack/internal/walk"
)

// Runtimes know what DWARF does not say.
type Runtimes interface {
	// ContentsOf returns nil for a value that is no container of theirs. It gathers at most limit items.
	ContentsOf(v Value, limit uint64) (Contents, error)
	// ThreadLocalBlock returns where a thread has its copy of a module's thread-local variables.
	ThreadLocalBlock(thread *core.Thread, m *module.Module) (uint64, error)
	// GlobalName returns what DWARF calls the global that a frame's code knows by a name.
	GlobalName(frame *report.Frame, name string) string
}

// Reader serves the stacks of one dump.
type Reader struct {
	dump     *core.Dump
	modules  *module.Set
	runtimes Runtimes
	words    *memory.Words
	types    *types.Table
	// scopes are by the address that a frame is named by.
	scopes map[uint64]debuginfo.Scope
	dwarf  map[*module.Module]*debuginfo.Data
	// bound has the addresses of the static variables that have been met, by those that their own files give.
	bound map[uint64]uint64
	// passed and entryValues have the answers so far about what a function was called with.
	passed      map[passedKey][]byte
	entryValues map[entryKey]entryValue
	// detours and steps count those for the present variable.
	detours, steps int
}

// NewReader finds, in one pass, the scopes of all frames of these stacks that have activations. Any other is found when it is needed.
func NewReader(dump *core.Dump, modules *module.Set, runtimes Runtimes, stacks ...walk.Stack) *Reader {
	r := &Reader{
		dump: dump, modules: modules, runtimes: runtimes,
		words: &memory.Words{Layout: dump.Arch.Layout, Reader: modules}, types: types.NewTable(dump.Arch.WordSize),
		scopes: map[uint64]debuginfo.Scope{}, dwarf: map[*module.Module]*debuginfo.Data{}, bound: map[uint64]uint64{},
		passed: map[passedKey][]byte{}, entryValues: map[entryKey]entryValue{},
	}
	for m, wanted := range addressesByModule(modules, stacks) {
		addrs := slices.Sorted(maps.Keys(wanted))
		for i, scope := range r.debugInfo(m).Scopes(addrs) {
			r.scopes[addrs[i]+m.Bias()] = scope
		}
	}
	return r
}

func addressesByModule(modules *module.Set, stacks []walk.Stack) map[*module.Module]map[uint64]bool {
	byModule := map[*module.Module]map[uint64]bool{}
	for _, stack := range stacks {
		for _, f := range stack.Frames[:len(stack.Activations)] {
			m := modules.At(f.Lookup)
			if m == nil || m.DWARF() == nil {
				continue
			}
			if byModule[m] == nil {
				byModule[m] = map[uint64]bool{}
			}
			byModule[m][f.Lookup-m.Bias()] = true
		}
	}
	return byModule
}

// scopeAt has no calls if no DWARF describes the code at addr.
func (r *Reader) scopeAt(addr uint64) debuginfo.Scope {
	if scope, isKnown := r.scopes[addr]; isKnown {
		return scope
	}
	var scope debuginfo.Scope
	if m := r.modules.At(addr); m != nil && m.DWARF() != nil {
		scope = r.debugInfo(m).Scopes([]uint64{addr - m.Bias()})[0]
	}
	r.scopes[addr] = scope
	return scope
}

// debugInfo is nil for a module that has none.
func (r *Reader) debugInfo(m *module.Module) *debuginfo.Data {
	if _, isOpen := r.dwarf[m]; !isOpen {
		r.dwarf[m] = m.DebugInfo()
	}
	return r.dwarf[m]
}

// maxSteps bounds the reads of memory, and the members that are looked at, for one variable.
const maxSteps = 200_000

var errTooIntricate = errors.New("it takes too many steps to read")

// startVariable renews the limits.
func (r *Reader) startVariable() {
	r.detours = 0
	r.steps = 0
}

func (r *Reader) step() error {
	r.steps++
	if r.steps > maxSteps {
		return errTooIntricate
	}
	return nil
}
