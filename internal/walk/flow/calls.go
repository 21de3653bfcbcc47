package flow

import (
	"corestack/internal/arch"
	"corestack/internal/core"
)

// CallsFrom reports whether the code that starts at entry makes a call that returns to pc, before it passes pc.
func (a *Analyzer) CallsFrom(entry, pc uint64) bool {
	if !a.cpu.CanAnalyze() {
		return false
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	bounds := core.Extent{Start: entry, End: pc, Kind: core.Function}
	return a.analyze(entry, bounds).inCall[pc] != nil
}

// Reaches reports whether a call to target can still be running at addr, by way of tail calls if need be.
// When in doubt, it says yes.
func (a *Analyzer) Reaches(target, addr uint64) bool {
	const maxTailCalls = 16
	granted := a.beginQuery()
	defer a.endQuery(granted)

	seen := map[uint64]bool{target: true}
	queue := []uint64{target}
	for len(queue) > 0 && len(seen) <= maxTailCalls {
		reaches, tailCalls := a.reachesDirectly(queue[0], addr)
		if reaches {
			return true
		}
		queue = queue[1:]
		for _, next := range tailCalls {
			if !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
	return len(seen) > maxTailCalls
}

// reachesDirectly is Reaches for one function. If the answer is no, it returns the targets of that function's tail calls.
func (a *Analyzer) reachesDirectly(target, addr uint64) (reaches bool, tailCalls []uint64) {
	extent := a.program.Extent(target)
	if extent.Kind == core.NoFile {
		return true, nil
	}
	isInExtent := extent.Contains(arch.CodePointer(addr, a.cpu.IsThumb(target)))
	if extent.Kind != core.Gap && isInExtent {
		return true, nil
	}
	name := a.program.Callee(target)
	if name != "" && extent.Kind != core.Function {
		return a.stubReaches(target, name, addr), nil
	}
	if !a.cpu.CanAnalyze() {
		return extent.Kind != core.Function, nil
	}
	f := a.regionFrom(target, extent).functionAtStart()
	if f == nil || f.hasIndirectTailCall || f.contains(a.cpu, addr) {
		return true, nil
	}
	return false, f.tailCalls
}

// stubReaches reports whether a PLT stub can lead to addr. It leads to another file, or to the function of its name.
func (a *Analyzer) stubReaches(stub uint64, name string, addr uint64) bool {
	if a.program.Text(addr).Start != a.program.Text(stub).Start {
		return true
	}
	start := a.program.Extent(addr).Start
	return a.program.Callee(start) == name
}
