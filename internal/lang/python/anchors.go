package python

import (
	"cmp"
	"slices"
)

// Each call of the evaluator, _PyEval_EvalFrameDefault, keeps a record on the native stack that the interpreter's lists lead to.
// Its address is that call's anchor. It shows which thread and which native frame run some Python frames, with no name or id.

type anchor struct {
	addr  uint64
	state *threadState
}

// anchorIndex is sorted by address.
type anchorIndex []anchor

// indexAnchors takes in each state's newest C frame too, which is all that a damaged one has.
func indexAnchors(states ...*threadState) (index anchorIndex) {
	for _, state := range states {
		newest := state.cFrames[:min(len(state.cFrames), 1)]
		for _, addr := range slices.Concat(newest, state.anchors) {
			index = append(index, anchor{addr: addr, state: state})
		}
	}
	slices.SortStableFunc(index, func(a, b anchor) int { return cmp.Compare(a.addr, b.addr) })
	return index
}

// between returns those from start up to end.
func (index anchorIndex) between(start, end uint64) anchorIndex {
	compare := func(a anchor, addr uint64) int { return cmp.Compare(a.addr, addr) }
	first, _ := slices.BinarySearchFunc(index, start, compare)
	count, _ := slices.BinarySearchFunc(index[first:], end, compare)
	return index[first : first+count]
}
