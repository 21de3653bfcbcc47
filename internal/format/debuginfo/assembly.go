package debuginfo

import (
	"debug/dwarf"
	"maps"
	"path"
	"slices"
	"strings"
)

// Many stacks start in one of libc's assembly routines, such as memcpy or a system call, or end in one, such as clone.
// Their units lie megabytes into a compressed .debug_info, and say no more than the symbol and the line table do.
// This file answers from those two, since .debug_line is a fraction of the size.

// maxAssemblyUnit is well above the size of a unit that an assembler writes, and below that of nearly all others.
const maxAssemblyUnit = 1 << 10

// resolveAssembly answers the queries in the last of the units, if those are assembly, and takes them out of the assignment.
func (d *Data) resolveAssembly(a *assignment) {
	if !d.info.IsCompressed() || a.unplaced != nil {
		return
	}
	tables := d.newLineTables()
	small, spared := d.lastSmallUnits(a)
	if small == nil || spared < tables.line.Size {
		return
	}
	unitByStart := map[uint64]uint64{}
	for _, unit := range small {
		unitByStart[a.byUnit[unit][0].rangeStart] = unit
	}
	for offset, start := range tables.sequenceStarts {
		unit, isWanted := unitByStart[start]
		if !isWanted {
			continue
		}
		if d.answerAsAssembly(a.byUnit[unit], tables, offset) {
			delete(a.byUnit, unit)
		}
		delete(unitByStart, start)
		if len(unitByStart) == 0 {
			return
		}
	}
}

// lastSmallUnits returns the units with queries that come after the last large one. Without them,
// spared bytes of .debug_info need not be inflated.
func (d *Data) lastSmallUnits(a *assignment) (small []uint64, spared uint64) {
	var lastLarge, last uint64
	for _, unit := range slices.Sorted(maps.Keys(a.byUnit)) {
		last = unit
		end := d.info.Size
		if next, _ := slices.BinarySearch(a.listed, unit+1); next < len(a.listed) {
			end = a.listed[next]
		}
		if end-unit <= maxAssemblyUnit {
			small = append(small, unit)
		} else {
			small = nil
			lastLarge = unit
		}
	}
	return small, last - lastLarge
}

// answerAsAssembly answers all of a unit's queries from the line table at offset, or else none of them.
func (d *Data) answerAsAssembly(queries []query, tables *lineTables, offset uint64) bool {
	// Only version 5 has the directory of the compilation, and the unit's own file first.
	directory, isStated := tables.directoryOf(offset)
	if !isStated {
		return false
	}
	l := &lines{table: value{form: formSecOffset, number: offset}, directory: path.Clean(directory), queries: queries, rows: make([]row, len(queries))}
	tables.read(l)
	if l.err != nil || len(l.files) == 0 || !isAssemblySource(l.files[0].LineFile) {
		return false
	}
	places := make([]Place, len(queries))
	for i, q := range queries {
		symbol, _ := d.file.Symbols().At(q.addr)
		if !symbol.IsFunction || q.place.IsShared || !isAssemblySource(l.rows[i].file) {
			return false
		}
		call := Call{Name: symbol.Name, Language: Assembly}
		l.position(&call, l.rows[i])
		places[i] = Place{Calls: []Call{call}, Entry: symbol.Start}
	}
	for i, q := range queries {
		*q.place = places[i]
	}
	return true
}

func isAssemblySource(file *dwarf.LineFile) bool {
	return file != nil && strings.EqualFold(path.Ext(file.Name), ".s")
}

// directoryOf returns the first directory of the table at offset, if that has version 5.
func (t *lineTables) directoryOf(offset uint64) (string, bool) {
	table, err := t.line.Record(offset)
	if err != nil {
		return "", false
	}
	header, err := readLineHeader(t.layout.Cursor(table))
	if err != nil || len(header.directories) == 0 {
		return "", false
	}
	return t.nameIn(table, header.directories[0]), true
}
