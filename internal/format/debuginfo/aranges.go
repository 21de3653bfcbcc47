package debuginfo

import "fmt"

// assignUnits reads .debug_aranges. Every unit that it lists gets an entry, if only an empty one.
func (d *Data) assignUnits(queries []query) (byUnit map[uint64][]query, unplaced []query) {
	byUnit = map[uint64][]query{}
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
		byUnit[unit] = nil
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
			byUnit[unit] = append(byUnit[unit], q)
		} else {
			unplaced = append(unplaced, q)
		}
	}
	return byUnit, unplaced
}
