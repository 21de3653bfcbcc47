package object

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"
)

// entriesPerBucket is the average to aim for. Symbols lie evenly enough that few buckets have many more.
const entriesPerBucket = 32

// An index finds the entries of a symbol table by address. A backtrace needs a few dozen of what may be a million,
// so the entries are only dealt into buckets, each for a range of addresses. A bucket is decoded and sorted when it is first needed.
// It is safe for concurrent use.
type index struct {
	table indexedTable
	// The first bucket starts at low, and each has 1<<shift addresses. The outer two also take what lies beyond them.
	low     uint64
	shift   int
	buckets []bucket
	// earlier links each entry to the one that was put in its bucket before it.
	earlier []link
}

// An indexedTable has entries that are numbered from zero.
type indexedTable interface {
	count() int
	// spans is quick, and may include an entry that decode refuses.
	spans(visit func(number int, start, size uint64))
	decode(number int) (entry symbolEntry, ok bool)
}

// A link is one more than an entry's number, or zero for no entry.
type link uint32

type bucket struct {
	last link
	// No entry with a size ends after ownReach in this bucket, or after reach in this and all lower ones.
	ownReach, reach uint64
	sorted          atomic.Pointer[[]symbolEntry]
}

// newIndex is right for any range of addresses, and quick if most of the entries lie from low to high.
func newIndex(table indexedTable, low, high uint64) *index {
	count := table.count()
	length := max(low, high) - low
	shift := max(bits.Len64(length)-bits.Len(uint(count/entriesPerBucket)), 0)
	x := &index{table: table, low: low, shift: shift, buckets: make([]bucket, length>>shift+1), earlier: make([]link, count)}
	table.spans(func(number int, start, size uint64) {
		b := &x.buckets[x.bucketOf(start)]
		x.earlier[number] = b.last
		b.last = link(number + 1)
		b.ownReach = max(b.ownReach, start+size)
	})
	var reach uint64
	for i := range x.buckets {
		reach = max(reach, x.buckets[i].ownReach)
		x.buckets[i].reach = reach
	}
	return x
}

func (x *index) bucketOf(addr uint64) int {
	into := max(addr, x.low) - x.low
	return int(min(into>>x.shift, uint64(len(x.buckets)-1)))
}

// entriesIn returns those of a bucket by their start, and then in the table's order.
func (x *index) entriesIn(i int) []symbolEntry {
	b := &x.buckets[i]
	if b.last == 0 {
		return nil
	}
	if sorted := b.sorted.Load(); sorted != nil {
		return *sorted
	}
	var entries []symbolEntry
	for next := b.last; next != 0; next = x.earlier[next-1] {
		if entry, ok := x.table.decode(int(next - 1)); ok {
			entries = append(entries, entry)
		}
	}
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b symbolEntry) int { return cmp.Compare(a.start, b.start) })
	var reach uint64
	for i := range entries {
		if entries[i].sized {
			reach = max(reach, entries[i].end)
		}
		entries[i].reach = reach
	}
	b.sorted.Store(&entries)
	return entries
}

// split divides a bucket's entries into those that start at or before addr, and the others.
func (x *index) split(i int, addr uint64) (upTo, after []symbolEntry) {
	entries := x.entriesIn(i)
	n := sort.Search(len(entries), func(n int) bool { return entries[n].start > addr })
	return entries[:n], entries[n:]
}

// covering returns the entries that have a size and hold addr, the last first.
func (x *index) covering(addr uint64) (found []symbolEntry) {
	for i := x.bucketOf(addr); i >= 0 && x.buckets[i].reach > addr; i-- {
		if x.buckets[i].ownReach <= addr {
			continue
		}
		upTo, _ := x.split(i, addr)
		for _, entry := range slices.Backward(upTo) {
			if entry.reach <= addr {
				break
			}
			if entry.sized && entry.end > addr {
				found = append(found, entry)
			}
		}
	}
	return found
}

// nearest returns the entries that share the highest start at or before addr, the last first.
func (x *index) nearest(addr uint64) (found []symbolEntry) {
	for i := x.bucketOf(addr); i >= 0 && found == nil; i-- {
		upTo, _ := x.split(i, addr)
		for _, entry := range slices.Backward(upTo) {
			if found != nil && entry.start != found[0].start {
				break
			}
			found = append(found, entry)
		}
	}
	return found
}

// nextStart returns where the first entry after addr starts, or the highest address if there is none.
func (x *index) nextStart(addr uint64) uint64 {
	for i := x.bucketOf(addr); i < len(x.buckets); i++ {
		if _, after := x.split(i, addr); len(after) > 0 {
			return after[0].start
		}
	}
	return math.MaxUint64
}

// all yields the entries by their start.
func (x *index) all(yield func(symbolEntry) bool) {
	for i := range x.buckets {
		for _, entry := range x.entriesIn(i) {
			if !yield(entry) {
				return
			}
		}
	}
}
