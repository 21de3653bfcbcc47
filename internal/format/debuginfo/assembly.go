package debuginfo

import (
	"debug/dwarf"
	"maps"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Many stacks start in one of libc's assembly routines, such as memcpy or a system call, or end in one, such as clone.
// Their units lie megabytes into a compressed .debug_info, and say no more than the symbol and the line table do.
// This file answers from those two, since .debug_line is a fraction of the size.

// maxAssemblyUnit is well above the size of a unit that an assembler writes, and below that of nearly all others.
const maxAssemblyUnit = 1 << 10

// startAssembly takes the last of the units out of an assignment, if they may be assembly, and starts to answer
// their queries on another core. The function that it returns waits for that, and gives the units that must be read after all.
func (d *Data) startAssembly(a *assignment) (unanswered func() *assignment) {
	taken := &assignment{byUnit: map[uint64][]query{}}
	var search sync.WaitGroup
	tables := d.newLineTables()
	small, spared := d.lastSmallUnits(a)
	if d.info.IsCompressed() && a.unplaced == nil && spared > tables.line.Size {
		for _, unit := range small {
			taken.byUnit[unit] = a.byUnit[unit]
			delete(a.byUnit, unit)
		}
		search.Go(func() { d.answerAssembly(taken, tables) })
	}
	return func() *assignment {
		search.Wait()
		return taken
	}
}

// answerAssembly looks for each unit's line table. It takes the units that it can answer for out of the assignment.
func (d *Data) answerAssembly(a *assignment, tables *lineTables) {
	// If the mapped file shrinks, the reading of the units that are left will say so.
	debug.SetPanicOnFault(true)
	defer func() { _ = recover() }()

	unitByStart := map[uint64]uint64{}
	for unit, queries := range a.byUnit {
		unitByStart[queries[0].rangeStart] = unit
	}
	for offset, start := range tables.sequenceStarts {
		unit, isWanted := unitByStart[start]
		if !isWanted {
			continue
		}
		if d.answerFromTable(a.byUnit[unit], tables, offset) {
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

// answerFromTable answers all of a unit's queries from the line table at offset if it is of assembly, or else none of them.
func (d *Data) answerFromTable(queries []query, tables *lineTables, offset uint64) bool {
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
