package debuginfo

import (
	"bytes"
	"debug/dwarf"
	"slices"
)

// sequence is a run of rows for adjoining code. Each function that was folded has its own, for the same addresses.
type sequence struct {
	// first is the row at the start of the code, and at the one for the address that was asked about.
	first, at row
}

// sequencesAt returns those of a unit that cover some code, and gives l the unit's files.
func (t *lineTables) sequencesAt(l *lines, code SharedCode) (found []sequence) {
	if !l.table.present() {
		return nil
	}
	var current sequence
	previous := dwarf.LineEntry{EndSequence: true}
	discarded := false
	t.visitRows(l, func(next *dwarf.LineEntry) bool {
		if previous.EndSequence {
			current = sequence{}
			discarded = t.isDiscarded(next.Address)
		} else if !discarded && previous.Address <= code.Addr && code.Addr < next.Address {
			current.at = row{file: previous.File, line: previous.Line}
			found = append(found, current)
		}
		if next.Address == code.Start && current.first.line == 0 {
			current.first = row{file: next.File, line: next.Line}
		}
		previous = *next
		return len(found) < maxSharers
	})
	return found
}

// tablesFor returns, by the offset of a line table, the searches for whose code it may start a sequence.
func (t *lineTables) tablesFor(searches []*search) map[uint64][]*search {
	byStart := map[uint64][]*search{}
	for _, s := range searches {
		byStart[s.Start] = append(byStart[s.Start], s)
	}
	byTable := map[uint64][]*search{}
	tableCount := map[*search]int{}
	for offset, start := range t.sequenceStarts {
		for _, s := range byStart[start] {
			if tableCount[s] < maxSharers && !slices.Contains(byTable[offset], s) {
				byTable[offset] = append(byTable[offset], s)
				tableCount[s]++
			}
		}
	}
	return byTable
}

// sequenceStarts yields the offset of each line table, with each address at which it may start a sequence.
// It looks for the bytes of DW_LNE_set_address, which is far quicker than running the tables' programs.
func (t *lineTables) sequenceStarts(yield func(offset, start uint64) bool) {
	const setAddress = 2
	opcode := []byte{0, byte(1 + t.layout.WordSize), setAddress}
	for offset := uint64(0); offset < t.line.Size; {
		table, err := t.line.Record(offset)
		if err != nil {
			return // the tables before it still serve
		}
		for _, rest, ok := bytes.Cut(table, opcode); ok; _, rest, ok = bytes.Cut(rest, opcode) {
			if !yield(offset, t.layout.UintAt(rest, 0, t.layout.WordSize)) {
				return
			}
		}
		offset += uint64(len(table))
	}
}
