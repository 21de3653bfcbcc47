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

// sequencesAt returns, for each search, those of a unit that cover its address. The searches must be sorted. It gives l the unit's files.
func (t *lineTables) sequencesAt(l *lines, searches []*search) [][]sequence {
	found := make([][]sequence, len(searches))
	if !l.table.present() {
		return found
	}
	queries := make([]query, len(searches))
	isStart := map[uint64]bool{}
	for i, s := range searches {
		queries[i] = query{addr: s.Addr}
		isStart[s.Start] = true
	}
	// firstRows has the present sequence's, at each of those starts.
	firstRows := map[uint64]row{}
	previous := dwarf.LineEntry{EndSequence: true}
	discarded := false
	t.visitRows(l, func(next *dwarf.LineEntry) bool {
		if previous.EndSequence {
			clear(firstRows)
			discarded = t.isDiscarded(next.Address)
		} else if !discarded {
			for i, limit := within(queries, previous.Address, next.Address); i < limit; i++ {
				if len(found[i]) < maxSharers {
					found[i] = append(found[i], sequence{first: firstRows[searches[i].Start], at: row{file: previous.File, line: previous.Line}})
				}
			}
		}
		if isStart[next.Address] && firstRows[next.Address].line == 0 {
			firstRows[next.Address] = row{file: next.File, line: next.Line}
		}
		previous = *next
		return true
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
