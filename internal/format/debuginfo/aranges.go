package debuginfo

import (
	"fmt"
	"slices"
)

// assignment is what .debug_aranges says of some queries. Units go by their offsets.
type assignment struct {
	// listed has all the units that the section describes, in order.
	listed   []uint64
	byUnit   map[uint64][]query
	unplaced []query
}

func (d *Data) assignUnits(queries []query) *assignment {
	a := &assignment{byUnit: map[uint64][]query{}}
	owners := map[int]uint64{}
	data, err := d.aranges.Bytes()
	d.note(err)
	for sets := d.layout.Cursor(data); sets.Len() > 0; {
		setStart := sets.Pos()
		length, offsetSize := sets.InitialLength()
		headerSize := sets.Pos() - setStart
		c := d.layout.Cursor(sets.Bytes(length))
		c.Skip(2) // version
		unit := c.Uint(offsetSize)
		c.Skip(2) // the sizes of addresses and segments
		if c.Err() != nil {
			d.note(fmt.Errorf(".debug_aranges at %#x: %w", setStart, c.Err()))
			break
		}
		a.listed = append(a.listed, unit)
		pairSize := uint64(2 * d.layout.WordSize)
		c.Skip(-(headerSize + c.Pos()) % pairSize)
		for c.Len() >= pairSize {
			if start, size := c.Address(), c.Address(); start >= d.codeStart {
				for i, limit := within(queries, start, start+size); i < limit; i++ {
					if owner, taken := owners[i]; !taken {
						owners[i] = unit
						queries[i].rangeStart = start
					} else if owner != unit {
						queries[i].place.IsShared = true
					}
				}
			}
		}
	}
	for i, q := range queries {
		if unit, ok := owners[i]; ok {
			a.byUnit[unit] = append(a.byUnit[unit], q)
		} else {
			a.unplaced = append(a.unplaced, q)
		}
	}
	slices.Sort(a.listed)
	return a
}
