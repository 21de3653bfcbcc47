package flow

import (
	"maps"
	"slices"

	"corestack/internal/core"
)

// FunctionAround returns the code of the function that has an instruction at addr, or one that holds it.
// It is for a gap between the tables' functions. It returns false if the analysis finds none.
func (a *Analyzer) FunctionAround(addr uint64) (core.Extent, bool) {
	if !a.cpu.CanAnalyze() {
		return core.Extent{}, false
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	r := a.regionAround(addr)
	if r == nil || a.queryBudget <= 0 {
		return core.Extent{}, false
	}
	// The functions are in the order of their starts. One that jumps into another has that one's instructions too.
	var found core.Extent
	next := r.End
	for _, f := range slices.Backward(r.functions) {
		extent := a.hull(f, core.Extent{Start: r.Start, End: next})
		if extent.Contains(addr) {
			found = extent
			break
		}
		if extent.End > extent.Start && extent.Start > addr {
			next = extent.Start
		}
	}
	return found, found.Contains(addr)
}

// hull reaches from a function's first instruction within bounds to the end of its last.
func (a *Analyzer) hull(f *function, bounds core.Extent) core.Extent {
	hull := core.Extent{Start: bounds.End, End: bounds.Start, Kind: core.Function}
	for pc := range maps.Keys(f.before) {
		inst := a.decode(pc)
		if inst != nil && bounds.Contains(pc) {
			hull.Start = min(hull.Start, pc)
			hull.End = max(hull.End, min(addressAfter(pc, inst), bounds.End))
		}
	}
	return hull
}
