package golang

import (
	"cmp"
	"slices"
	"sort"

	"corestack/internal/core"
	"corestack/internal/module"
)

// maxRecords bounds the list, which also holds the goroutines that have ended.
const maxRecords = 1_000_000

// goroutine is what is needed of one record, the struct g.
type goroutine struct {
	record, id uint64
	// thread is the address of its struct m, or zero.
	thread     uint64
	stack      core.Mapping
	status     status
	waitReason uint8
}

// list is the runtime's variable allgs.
type list struct {
	// live are those that have not ended.
	live []goroutine
	// byStack has them in the order of their stacks, once that is needed.
	byStack []goroutine
	// length is what the variable says. damaged counts the entries that cannot be read, are no goroutine, or repeat one.
	length, damaged uint64
}

// owner returns the goroutine whose stack holds sp. A nil list has none.
func (l *list) owner(sp uint64) (goroutine, bool) {
	if l == nil {
		return goroutine{}, false
	}
	if l.byStack == nil {
		l.byStack = slices.Clone(l.live)
		slices.SortFunc(l.byStack, func(a, b goroutine) int { return cmp.Compare(a.stack.End, b.stack.End) })
	}
	i := sort.Search(len(l.byStack), func(i int) bool { return l.byStack[i].stack.End > sp })
	if i == len(l.byStack) || !l.byStack[i].stack.Contains(sp) {
		return goroutine{}, false
	}
	return l.byStack[i], true
}

// listOf returns the goroutines of a module that holds Go's runtime, or nil if their list is not found.
func (r runtime) listOf(m *module.Module) *list {
	if _, isKnown := r.lists[m]; !isKnown {
		r.lists[m] = r.findList(m)
	}
	return r.lists[m]
}

// listAt is listOf for the module that holds addr.
func (r runtime) listAt(addr uint64) *list {
	m := r.Modules.At(addr)
	if m == nil || m.GoTable() == nil {
		return nil
	}
	return r.listOf(m)
}

// findList needs no symbol. It takes the first variable that is a slice of goroutines, and the runtime has no smaller one that holds any.
func (r runtime) findList(m *module.Module) *list {
	const (
		arrayWord, lengthWord, capacityWord = 0, 1, 2
		searchedBytes                       = 16 << 20
		largestCapacity                     = 1 << 26
	)
	bss := m.GoTable().ZeroedVariables()
	size := min(bss.End-bss.Start, searchedBytes)
	for offset := uint64(0); offset < size; offset += uint64(r.CPU.WordSize) {
		slice := m.Bias() + bss.Start + offset
		array := r.Words.Field(slice, arrayWord)
		length := r.Words.Field(slice, lengthWord)
		capacity := r.Words.Field(slice, capacityWord)
		// Other pointers are not followed, or a bundle would keep what they lead to.
		isSlice := length > 0 && length <= capacity && capacity <= largestCapacity
		if !isSlice {
			continue
		}
		if offsets, ok := r.confirmLayout(array, length); ok {
			return r.readList(array, length, offsets)
		}
	}
	return nil
}

// confirmLayout finds out where this release keeps a goroutine's state, from the first entries of an array.
// The fields follow stktopsp, which is the only word there that points just below the end of the stack.
func (r runtime) confirmLayout(array, length uint64) (stateOffsets, bool) {
	const sampleSize = 4
	for i := range int(min(length, sampleSize)) {
		g := r.Words.Field(array, i)
		if g == 0 || r.Words.Field(g, gItself) != g {
			continue
		}
		high := r.Words.Field(g, gStackHigh)
		isFirst := isTopOf(high, r.Words.Field(g, gTopSP))
		isSecond := isTopOf(high, r.Words.Field(g, gTopSP+1))
		if isFirst && !isSecond {
			return stateOffsetsFrom(gTopSP, r.CPU.WordSize), true
		}
		if isSecond && !isFirst {
			return stateOffsetsFrom(gTopSP+1, r.CPU.WordSize), true
		}
	}
	return stateOffsets{}, false
}

// isTopOf reports whether sp can be the first stack pointer in a stack that ends at high.
func isTopOf(high, sp uint64) bool {
	const mostReserved = 128
	return sp != 0 && sp < high && high-sp <= mostReserved
}

func (r runtime) readList(array, length uint64, at stateOffsets) *list {
	l := &list{length: length}
	isListed := map[uint64]bool{}
	data := make([]byte, at.waitReason+1)
	for i := range int(min(length, maxRecords)) {
		record := r.Words.Field(array, i)
		if r.Words.Read(data, record) != nil {
			l.damaged++
			continue
		}
		g := goroutine{
			record:     record,
			id:         r.CPU.UintAt(data, at.id, 8),
			thread:     r.CPU.Word(data, gThread),
			stack:      core.Mapping{Start: r.CPU.Word(data, gStackLow), End: r.CPU.Word(data, gStackHigh)},
			status:     status(r.CPU.UintAt(data, at.status, 4)) &^ beingScanned,
			waitReason: data[at.waitReason],
		}
		if g.status == dead || g.status == deadExtra {
			continue
		}
		hasLayout := r.CPU.Word(data, gItself) == record && isTopOf(g.stack.End, r.CPU.UintAt(data, at.topSP, r.CPU.WordSize))
		if !hasLayout || statusNames[g.status] == "" || isListed[g.id] {
			l.damaged++
			continue
		}
		isListed[g.id] = true
		l.live = append(l.live, g)
	}
	return l
}

func (r runtime) stackOf(g uint64) core.Mapping {
	return core.Mapping{Start: r.Words.Field(g, gStackLow), End: r.Words.Field(g, gStackHigh)}
}

// modules returns those that hold Go code and may have started a runtime. Some thread is always in the code of one that has.
func (r runtime) modules() (found []*module.Module) {
	add := func(m *module.Module) {
		if m != nil && m.GoTable() != nil && !slices.Contains(found, m) {
			found = append(found, m)
		}
	}
	add(r.Modules.Main)
	for i := range r.Dump.Threads {
		add(r.Modules.At(r.Dump.Threads[i].PC))
	}
	return found
}
