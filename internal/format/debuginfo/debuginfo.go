// Package debuginfo answers from DWARF 2 to 5 which calls, source lines and variables an address
// stands for. It reads one unit at a time, and only the units that hold the addresses asked for.
package debuginfo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// Call is one function at one source position.
type Call struct {
	// LinkageName is the mangled name, if one is recorded. Name is the source
	// name; without a LinkageName it is qualified by its enclosing scopes.
	Name, LinkageName string
	// File is absolute, or relative to Directory.
	File, Directory string
	Line            int
	// Checksum is the MD5 sum of File as it was compiled, where that is stated.
	Checksum string
	// DefinedIn is the file that defines the function, where that is stated. File can be one that it includes.
	DefinedIn string
	// Parameters spells the parameter types of a function in C or C++, where they are stated.
	Parameters string
	// Language is that of the unit which declares the function.
	Language Language
	// Declaration tells the function from others of its name.
	Declaration EntryID
}

// EntryID stands for one entry of a file's DWARF.
type EntryID struct{ splitUnit, offset uint64 }

// Place is what DWARF knows of an address.
type Place struct {
	// Calls come innermost first; all but the last were inlined. None if no unit covers the address.
	Calls []Call
	// Entry is where the last of them starts, or 0 if that is not known.
	Entry uint64
	// Sites are those of its calls that the instruction at the address may be.
	Sites []CallSite
	// IsShared says that another function, or another unit, claims the address too.
	IsShared bool
	// Vanished names the functions that gcc may have folded into this one, if it is a clone.
	Vanished []string
}

// Data is the DWARF of one file. It is not safe for concurrent use.
type Data struct {
	file       *object.File
	companions Companions
	// shared is the supplementary file's DWARF, once that has been sought and found.
	shared       *Data
	sharedSought bool

	// whole is the program's DWARF, if this is that of a companion or of one section of type units.
	whole *Data
	// isSplit says that file is a .dwo or .dwp file, and holdsOnlyTypes that info is DWARF 4's .debug_types.
	isSplit, holdsOnlyTypes bool
	// These indexes are made when they are first needed.
	unitsOfGlobal map[string][]unitPlace
	signatures    *typeUnits
	definitions   definitions

	layout memory.Layout
	// codeStart tells real addresses from those of functions that the linker discarded.
	codeStart uint64

	section func(name string) *object.Section

	info, abbrev, aranges, str, lineStr, strOffsets, addr, ranges, rngLists, loc, locLists *object.Section

	// lines is nil until a line is asked for.
	lines *lineTables

	lastAbbrevKey abbrevKey
	lastAbbrevs   *abbrevTable
	// unitStarts and referenced serve references from one unit into another.
	unitStarts []uint64
	referenced map[uint64]*unit
	emptyUnits int
	// damage is the first fault met. Work goes on, and loses only what depends on it.
	damage *error
}

// Present reports whether a file has DWARF to read.
func Present(file *object.File) bool { return file.Section(".debug_info").Size > 0 }

// New prepares to read a file's DWARF. It reads nothing yet.
func New(file *object.File, companions Companions) *Data {
	d := newData(file.Layout, file.CodeStart(), file.Section)
	d.file, d.companions = file, companions
	return d
}

func newData(layout memory.Layout, codeStart uint64, section func(name string) *object.Section) *Data {
	return &Data{
		layout:     layout,
		codeStart:  codeStart,
		section:    section,
		info:       section(".debug_info"),
		abbrev:     section(".debug_abbrev"),
		aranges:    section(".debug_aranges"),
		str:        section(".debug_str"),
		lineStr:    section(".debug_line_str"),
		strOffsets: section(".debug_str_offsets"),
		addr:       section(".debug_addr"),
		ranges:     section(".debug_ranges"),
		rngLists:   section(".debug_rnglists"),
		loc:        section(".debug_loc"),
		locLists:   section(".debug_loclists"),
		damage:     new(error),
		unitStarts: []uint64{0},
		referenced: map[uint64]*unit{},
	}
}

// HasMetDamage reports whether any answer so far has come with an error.
func (d *Data) HasMetDamage() bool { return *d.damage != nil }

func (d *Data) note(err error) { *d.damage = cmp.Or(*d.damage, err) }

// query is an address that is being resolved, and where its answer goes.
type query struct {
	addr  uint64
	place *Place
	// rangeStart is where the range of .debug_aranges starts that holds it, once that is known.
	rangeStart uint64
}

// visitUnits gives each unit the queries that lie in it.
func (d *Data) visitUnits(queries []query, visit func(*unit, []query)) {
	d.visitAssigned(d.assignUnits(queries), visit)
}

// visitAssigned is visitUnits for queries that have been assigned. It uses the assignment up.
func (d *Data) visitAssigned(a *assignment, visit func(*unit, []query)) {
	// Units are visited in order, so that a compressed section is inflated once.
	// Clang lists none in .debug_aranges, so while an address is unplaced, none is passed over.
	for offset := range d.unitOffsets {
		if len(a.unplaced) == 0 {
			break
		}
		if _, isListed := slices.BinarySearch(a.listed, offset); !isListed {
			a.unplaced = d.visitIfCovered(offset, a.unplaced, visit)
		} else if found := a.byUnit[offset]; found != nil {
			d.visitUnit(offset, found, visit)
			delete(a.byUnit, offset)
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(a.byUnit)) {
		d.visitUnit(offset, a.byUnit[offset], visit)
	}
}

// unitOffsets yields where each unit starts. It reads nothing of one until the caller has had it.
func (d *Data) unitOffsets(yield func(uint64) bool) {
	for offset := uint64(0); offset < d.info.Size && yield(offset); {
		var ok bool
		if offset, ok = d.unitEnd(offset); !ok {
			return
		}
	}
}

// unitEnd allows for a little padding between units, but not for megabytes of it.
func (d *Data) unitEnd(offset uint64) (uint64, bool) {
	const smallestUnit, maxEmpty = 12, 10_000
	end, err := d.info.RecordEnd(offset)
	if err == nil && end-offset < smallestUnit {
		if d.emptyUnits++; d.emptyUnits > maxEmpty {
			err = fmt.Errorf(".debug_info at %#x: too many units are empty", offset)
		}
	}
	d.note(err)
	return end, err == nil
}

func (d *Data) visitUnit(offset uint64, queries []query, visit func(*unit, []query)) {
	if u := d.loadUnit(offset); u != nil {
		visit(u, queries)
	}
}

// visitIfCovered gives a unit the queries that its own ranges cover, and returns the others.
func (d *Data) visitIfCovered(offset uint64, queries []query, visit func(*unit, []query)) []query {
	u := d.loadUnit(offset)
	if u == nil {
		return queries
	}
	covered := u.rangesOf(&u.root)
	var inside, outside []query
	for _, q := range queries {
		if covered.contain(q.addr) {
			inside = append(inside, q)
		} else {
			outside = append(outside, q)
		}
	}
	if len(inside) > 0 {
		visit(u, inside)
	}
	return outside
}

// within returns the indexes of the sorted queries that lie in [start, end).
func within(queries []query, start, end uint64) (first, limit int) {
	first = sort.Search(len(queries), func(i int) bool { return queries[i].addr >= start })
	for limit = first; limit < len(queries) && queries[limit].addr < end; {
		limit++
	}
	return first, limit
}
