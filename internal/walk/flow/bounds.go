package flow

import (
	"slices"

	"corestack/internal/core"
)

// FunctionAround returns the code of the function whose instructions start at addr or lie around it.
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
	next := r.End
	for _, f := range slices.Backward(r.functions) {
		extent := a.hull(f, core.Extent{Start: r.Start, End: next})
		if extent.Contains(addr) {
			extent.Start = a.cpu.CodeAddress(extent.Start)
			extent.End = a.cpu.CodeAddress(extent.End)
			return extent, true
		}
		if extent.End > extent.Start && extent.Start > addr {
			next = extent.Start
		}
	}
	return core.Extent{}, false
}

// hull reaches from a function's first instruction within bounds to the end of its last.
func (a *Analyzer) hull(f *function, bounds core.Extent) core.Extent {
	hull := core.Extent{Start: bounds.End, End: bounds.Start, Kind: core.Function}
	for pc := range f.before {
		inst := a.decode(pc)
		if inst != nil && bounds.Contains(pc) {
			hull.Start = min(hull.Start, pc)
			hull.End = max(hull.End, min(addressAfter(pc, inst), bounds.End))
		}
	}
	return hull
}
