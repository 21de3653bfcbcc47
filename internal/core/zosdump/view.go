package zosdump

import (
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
)

// view is the storage that one address space sees: its own, common storage and shared storage.
type view struct {
	index   index
	asid    owner
	private privateAreas
	// pagesRead, unless it is nil, gathers the records whose pages are read.
	pagesRead map[location]bool
	// recent remembers look-ups, since fields are read one by one.
	recent [16]lookUp
}

// lookUp is the result of a search for a page, even if it found none.
type lookUp struct {
	valid   bool
	address uint64
	found   location
}

// Read implements memory.Reader.
func (v *view) Read(p []byte, addr uint64) error {
	for len(p) > 0 {
		within := addr % mvs.PageSize
		at := v.locate(addr - within)
		if !at.exists() {
			return memory.ErrNotDumped
		}
		size := min(uint64(len(p)), mvs.PageSize-within)
		if err := at.part.cache.Read(p[:size], at.part.pageOffset(at.record)+within); err != nil {
			return err
		}
		p = p[size:]
		addr += size
	}
	return nil
}

// locate returns the record of the page that starts at address, and notes that it is read.
func (v *view) locate(address uint64) location {
	recent := &v.recent[address/mvs.PageSize%uint64(len(v.recent))]
	if recent.valid && recent.address == address {
		return recent.found
	}
	found := v.find(address)
	*recent = lookUp{valid: true, address: address, found: found}
	if v.pagesRead != nil && found.exists() {
		v.pagesRead[found] = true
	}
	return found
}

// find tries the address space's own storage, then common storage, then shared storage.
func (v *view) find(address uint64) location {
	for _, o := range [...]owner{v.asid, master, shared} {
		if !v.sees(o, address) {
			continue
		}
		if found := v.index.find(o, address); found.exists() {
			return found
		}
	}
	return location{}
}

// sees reports whether a page belongs to the address space, or to all of them.
func (v *view) sees(o owner, address uint64) bool {
	switch o {
	case v.asid, shared:
		return true
	case master:
		// This ASID has common storage, but also the master scheduler's private storage.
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
