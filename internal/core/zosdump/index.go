package zosdump

import "slices"

// index holds sections in the order in which their records were written.
type index []*section

// find returns the first of the best copies of a page.
func (x index) find(o owner, address uint64) location {
	var best location
	var bestRank copyRank
	for _, s := range x {
		p, ok := s.lookUp(o, address)
		if ok && (!best.exists() || p.rank < bestRank) {
			best = location{part: s.part, record: uint64(p.record)}
			bestRank = p.rank
		}
	}
	return best
}

// asids lists the address spaces that have any storage.
func (x index) asids() []owner {
	var found []owner
	for _, s := range x {
		for o := range s.lowPages {
			if o != shared {
				found = append(found, o)
			}
		}
	}
	return sortedSet(found)
}

// lowAddresses lists an address space's pages below 16 MiB.
func (x index) lowAddresses(asid owner) []uint64 {
	var found []uint64
	for _, s := range x {
		found = append(found, s.lowPages[asid]...)
	}
	return sortedSet(found)
}

// firstHeader returns the first header record and its location, or nil.
func (x index) firstHeader() ([]byte, location) {
	for _, s := range x {
		if s.header != nil {
			return s.header, s.headerAt
		}
	}
	return nil, location{}
}

// firstError returns why a section could not be scanned, or nil.
func (x index) firstError() error {
	for _, s := range x {
		if s.err != nil {
			return s.err
		}
	}
	return nil
}

// damagedCount is the number of records that have no eyecatcher.
func (x index) damagedCount() int {
	count := 0
	for _, s := range x {
		count += s.damaged
	}
	return count
}

func (x index) isRedacted() bool {
	return slices.ContainsFunc(x, func(s *section) bool { return s.redacted })
}

// sortedSet sorts values in place, and drops the duplicates.
func sortedSet[T owner | uint64](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
