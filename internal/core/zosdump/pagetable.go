package zosdump

import "hash/maphash"

// owner is what a page is filed under: an ASID, or shared.
type owner uint16

const (
	// master is the master scheduler's ASID. Common storage is filed under it too.
	master  owner = 1
	maxASID owner = 0x7fff
	// shared stands for 64-bit shared storage, which has no ASID.
	shared owner = 0xffff
)

// page is an entry of a pageTable. It is kept small, since a 4 GiB dump has a million.
type page struct {
	address uint64
	record  uint32
	owner   owner
	rank    copyRank
}

// pageTable finds a page by its owner and address. It hashes them, since sorting a million pages took a second.
type pageTable struct {
	pages []page
	// slots is a hash table with linear probing. A slot holds an index into pages plus one, or zero if it is empty.
	slots []uint32
	// lowPages has a key for each owner, and lists the addresses of its pages below 16 MiB.
	lowPages map[owner][]uint64
}

var hashSeed = maphash.MakeSeed()

// newPageTable makes room for this many pages. Half of the slots stay empty, so that a search ends soon.
func newPageTable(capacity uint64) pageTable {
	return pageTable{
		pages:    make([]page, 0, capacity),
		slots:    make([]uint32, 2*capacity),
		lowPages: map[owner][]uint64{},
	}
}

// slot returns the slot that holds a page, or else the empty one where it belongs.
func (t *pageTable) slot(o owner, address uint64) *uint32 {
	// The owner goes into the bits at each end, which addresses use least.
	key := address ^ uint64(o)<<48 ^ uint64(o)
	count := uint64(len(t.slots))
	for i := maphash.Comparable(hashSeed, key) % count; ; i = (i + 1) % count {
		slot := &t.slots[i]
		if *slot == 0 {
			return slot
		}
		occupant := &t.pages[*slot-1]
		if occupant.address == address && occupant.owner == o {
			return slot
		}
	}
}

func (t *pageTable) lookUp(o owner, address uint64) (page, bool) {
	slot := t.slot(o, address)
	if *slot == 0 {
		return page{}, false
	}
	return t.pages[*slot-1], true
}

// insert keeps the first copy of a page, since a later one may have been taken after it changed.
// It gives way, though, to one of a better rank.
func (t *pageTable) insert(entry page) {
	slot := t.slot(entry.owner, entry.address)
	switch {
	case *slot == 0:
		t.pages = append(t.pages, entry)
		*slot = uint32(len(t.pages))
	case entry.rank < t.pages[*slot-1].rank:
		t.pages[*slot-1] = entry
	}

	low, isKnownOwner := t.lowPages[entry.owner]
	switch {
	case entry.address < theLine:
		t.lowPages[entry.owner] = append(low, entry.address)
	case !isKnownOwner:
		t.lowPages[entry.owner] = nil
	}
}
