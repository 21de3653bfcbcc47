package object

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// sortedByStart is a stable sort that first deals the entries into ranges of addresses. They lie
// so evenly that little is left to compare.
func sortedByStart(entries iter.Seq[symbolEntry]) []symbolEntry {
	count, low, high := 0, ^uint64(0), uint64(0)
	for entry := range entries {
		count, low, high = count+1, min(low, entry.start), max(high, entry.start)
	}
	if count == 0 {
		return nil
	}
	shift := max(bits.Len64(high-low)-bits.Len(uint(count))+1, 0)
	next := make([]uint32, (high-low)>>shift+2)
	for entry := range entries {
		next[(entry.start-low)>>shift+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	sorted := make([]symbolEntry, count)
	for entry := range entries {
		at := &next[(entry.start-low)>>shift]
		sorted[*at], *at = entry, *at+1
	}
	first := uint32(0)
	for _, limit := range next {
		if limit-first > 1 {
			slices.SortStableFunc(sorted[first:limit], func(a, b symbolEntry) int { return cmp.Compare(a.start, b.start) })
		}
		first = limit
	}
	return sorted
}
