package zosdump

import (
	"maps"
	"slices"

	"corestack/internal/format/mvs"
	"corestack/internal/memory"
)

// index holds the sections of all parts, in the order in which they were written.
type index []*section

// location is where a record lies; part is nil if nowhere.
type location struct {
	part   *part
	record uint64
}

// find returns the first copy of a page, preferring one of virtual storage.
func (x index) find(o owner, address uint64) location {
	var fallback location
	for _, s := range x {
		if position := *s.slot(o, address); position != 0 {
			p := s.pages[position-1]
			found := location{part: s.part, record: uint64(p.record)}
			if !p.secondary {
				return found
			} else if fallback.part == nil {
				fallback = found
			}
		}
	}
	return fallback
}

func (x index) isRedacted() bool {
	return slices.ContainsFunc(x, func(s *section) bool { return s.redacted })
}

// asids lists the address spaces that have any storage.
func (x index) asids() []owner {
	var found []owner
	for _, s := range x {
		found = slices.AppendSeq(found, maps.Keys(s.low))
	}
	return slices.DeleteFunc(sortedSet(found), func(o owner) bool { return o == shared })
}

// lowAddresses lists an address space's pages below 16 MiB.
func (x index) lowAddresses(asid owner) []uint64 {
	var found []uint64
	for _, s := range x {
		found = append(found, s.low[asid]...)
	}
	return sortedSet(found)
}

func sortedSet[T owner | uint64](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}

// view is the storage that one address space sees.
type view struct {
	index   index
	asid    owner
	private privateAreas
	// pagesRead, unless it is nil, gathers the records whose pages are read.
	pagesRead map[location]bool
	// recent remembers look-ups, since fields are read one by one.
	recent [16]struct {
		valid   bool
		address uint64
		location
	}
}

// sees reports whether a page belongs to the address space, or to all of them.
func (v *view) sees(o owner, address uint64) bool {
	switch o {
	case v.asid, shared:
		return true
	case common:
		// The master scheduler's private storage is filed under the same ASID.
		return !v.private.contains(address)
	}
	return false
}

// addresses lists the pages that the address space sees.
func (v *view) addresses() []uint64 {
	var found []uint64
	for _, s := range v.index {
		for _, p := range s.pages {
			if v.sees(p.owner, p.address) {
				found = append(found, p.address)
			}
		}
	}
	return sortedSet(found)
}

func (v *view) locate(address uint64) location {
	slot := &v.recent[address/mvs.PageSize%uint64(len(v.recent))]
	if !slot.valid || slot.address != address {
		slot.valid, slot.address = true, address
		for _, o := range [...]owner{v.asid, common, shared} {
			if !v.sees(o, address) {
				continue
			}
			if slot.location = v.index.find(o, address); slot.part != nil {
				break
			}
		}
		if v.pagesRead != nil && slot.part != nil {
			v.pagesRead[slot.location] = true
		}
	}
	return slot.location
}

// Read implements memory.Reader.
func (v *view) Read(p []byte, addr uint64) error {
	for len(p) > 0 {
		within := addr % mvs.PageSize
		at, size := v.locate(addr-within), min(uint64(len(p)), mvs.PageSize-within)
		if at.part == nil {
			return memory.ErrNotDumped
		}
		if err := at.part.cache.Read(p[:size], at.part.offset(at.record)+prefixSize+within); err != nil {
			return err
		}
		p, addr = p[size:], addr+size
	}
	return nil
}
