package zosdump

import (
	"slices"

	"corestack/internal/format/mvs"
	"corestack/internal/memory"
)

// index holds the sections of all parts, in the order in which they were written.
type index []*section

// location is where a page's bytes lie; part is nil if nowhere.
type location struct {
	part   *part
	offset uint64
}

// find returns the first copy of a page; a later one may have been taken after it changed.
func (x index) find(o owner, address uint64) location {
	wanted := page{owner: o, address: address}
	var fallback location
	for _, s := range x {
		i, _ := slices.BinarySearchFunc(s.pages, wanted, comparePlaces)
		for ; i < len(s.pages) && comparePlaces(s.pages[i], wanted) == 0; i++ {
			found := location{part: s.part, offset: s.part.offset(uint64(s.pages[i].record)) + prefixSize}
			if !s.pages[i].secondary {
				return found
			} else if fallback.part == nil {
				fallback = found
			}
		}
	}
	return fallback
}

// asids lists the address spaces that have any storage.
func (x index) asids() []owner {
	var found []owner
	for _, s := range x {
		for i, p := range s.pages {
			if p.owner != shared && (i == 0 || s.pages[i-1].owner != p.owner) {
				found = append(found, p.owner)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// addresses lists the pages that these owners have below a limit.
func (x index) addresses(limit uint64, owners ...owner) []uint64 {
	var found []uint64
	for _, s := range x {
		for _, o := range owners {
			first, _ := slices.BinarySearchFunc(s.pages, page{owner: o}, comparePlaces)
			end, _ := slices.BinarySearchFunc(s.pages, page{owner: o, address: limit}, comparePlaces)
			for _, p := range s.pages[first:end] {
				found = append(found, p.address)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// view is the storage that one address space sees.
type view struct {
	index index
	asid  owner
	// recent remembers look-ups, since fields are read one by one.
	recent [16]struct {
		valid   bool
		address uint64
		location
	}
}

func (v *view) locate(address uint64) location {
	slot := &v.recent[address/mvs.PageSize%uint64(len(v.recent))]
	if !slot.valid || slot.address != address {
		slot.valid, slot.address = true, address
		for _, o := range [...]owner{v.asid, common, shared} {
			if slot.location = v.index.find(o, address); slot.part != nil {
				break
			}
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
		if err := at.part.cache.Read(p[:size], at.offset+within); err != nil {
			return err
		}
		p, addr = p[size:], addr+size
	}
	return nil
}
