package flow

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// references lists what looks like a call or a far jump in a file's code. Some
// are mere bytes of other instructions, so each is only a hypothesis.
type references struct {
	text memory.Block
	// called is sorted, and jumps by target.
	called []uint64
	jumps  []jump
}

type jump struct{ target, source uint64 }

// referencesAround indexes the code that holds addr. That takes about 3 ms for each megabyte.
func (a *Analyzer) referencesAround(addr uint64) *references {
	const window = 32 << 20
	text := a.program.Text(addr)
	if skipped := (addr - text.Start) / window * window; skipped < uint64(len(text.Data)) {
		text = memory.Block{Start: text.Start + skipped, Data: text.Data[skipped:min(skipped+window, uint64(len(text.Data)))]}
	}
	if known := a.references[text.Start]; known != nil {
		return known
	}
	r := &references{text: text}
	for at := uint64(0); at < uint64(len(text.Data)); at += a.cpu.CodeAlign {
		switch flow, target := a.cpu.FarTransfer(text.Data[at:], text.Start+at); {
		case flow == arch.Next || target%a.cpu.CodeAlign != 0 || text.From(target) == nil:
		case flow == arch.Jump:
			r.jumps = append(r.jumps, jump{target: target, source: text.Start + at})
		case target-(text.Start+at) > 2*a.cpu.ReturnOffset: // a call of the next instructions only reads the pc
			r.called = append(r.called, target)
		}
	}
	slices.Sort(r.called)
	r.called = slices.Compact(r.called)
	slices.SortFunc(r.jumps, func(a, b jump) int { return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.source, b.source)) })
	a.references[text.Start] = r
	return r
}

func (a *Analyzer) isCalled(addr uint64) bool {
	_, found := slices.BinarySearch(a.referencesAround(addr).called, addr)
	return found
}

// calledIn returns the call targets from start up to end.
func (r *references) calledIn(start, end uint64) []uint64 {
	first, _ := slices.BinarySearch(r.called, start)
	limit, _ := slices.BinarySearch(r.called, end)
	return r.called[first:max(first, limit)]
}

// jumpsInto returns the jumps whose targets lie from start up to end.
func (r *references) jumpsInto(start, end uint64) []jump {
	byTarget := func(j jump, addr uint64) int { return cmp.Compare(j.target, addr) }
	first, _ := slices.BinarySearchFunc(r.jumps, start, byTarget)
	limit, _ := slices.BinarySearchFunc(r.jumps, end, byTarget)
	return r.jumps[first:max(first, limit)]
}
