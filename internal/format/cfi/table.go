package cfi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// Table is one section of call frame information. It is not safe for concurrent use.
type Table struct {
	layout  memory.Layout
	section memory.Block
	isEH    bool
	cies    map[uint64]*cie

	// search is .eh_frame_hdr's table: pairs of a function and its FDE, both relative to searchBase.
	search     []byte
	searchBase uint64

	// Without that table, the first lookup lists the FDEs.
	codeStart uint64
	index     []indexEntry
	indexed   bool
	damage    error
}

type indexEntry struct{ start, offset uint64 }

const searchEntrySize = 8

// EHFrame returns the file's .eh_frame, which may be empty.
func EHFrame(file *object.File) *Table {
	t := &Table{layout: file.Layout, isEH: true, cies: map[uint64]*cie{}}
	if at, ok := file.EHFrameHeader(); ok {
		c := file.Cursor(file.BytesAt(at))
		version, startEncoding, countEncoding, entryEncoding := c.Byte(), encoding(c.Byte()), encoding(c.Byte()), encoding(c.Byte())
		start, count := startEncoding.address(&c, at), countEncoding.value(&c)
		if version == 1 && entryEncoding == dataRelative|signed4 && count > 0 && count <= c.Len()/searchEntrySize {
			t.section = memory.Block{Start: start, Data: file.BytesAt(start)}
			t.search, t.searchBase = c.Bytes(count*searchEntrySize), at
			return t
		}
	}
	section := file.Section(".eh_frame")
	t.section.Start = section.Addr
	t.section.Data, t.damage = section.Bytes()
	return t
}

// DebugFrame returns a .debug_frame section, which may be empty. FDEs below
// codeStart belong to functions that the linker discarded.
func DebugFrame(section *object.Section, layout memory.Layout, codeStart uint64) *Table {
	t := &Table{layout: layout, cies: map[uint64]*cie{}, codeStart: codeStart}
	t.section.Data, t.damage = section.Bytes()
	return t
}

// Row returns the row for addr: nil if the table has none, with an error if damage may be why.
func (t *Table) Row(addr uint64) (*Row, error) {
	function, ok, err := t.find(addr)
	if !ok {
		return nil, err
	}
	row, err := function.row(addr, t.section.Start)
	if err != nil {
		return nil, fmt.Errorf("the FDE for %#x: %w", function.start, err)
	}
	return row, nil
}

// Locate returns where the FDE lies that gave a Row for addr.
func (t *Table) Locate(addr uint64) (section string, offset uint64) {
	count, entry := t.entries()
	if section = ".debug_frame"; t.isEH {
		section = ".eh_frame"
	}
	return section, entry(firstAfter(addr, count, entry) - 1).offset
}

// Extent returns the code whose FDE covers addr, or else the gap around it that none covers.
func (t *Table) Extent(addr uint64) (start, end uint64, covered bool) {
	function, covered, _ := t.find(addr)
	if covered {
		return function.start, function.end, true
	}
	count, entry := t.entries()
	end = ^uint64(0)
	if next := firstAfter(addr, count, entry); next < count {
		end = entry(next).start
	}
	return min(function.end, addr), end, false
}

func (t *Table) entries() (count int, entry func(int) indexEntry) {
	if t.search != nil {
		return len(t.search) / searchEntrySize, t.searchEntry
	}
	t.buildIndex()
	return len(t.index), func(i int) indexEntry { return t.index[i] }
}

func firstAfter(addr uint64, count int, entry func(int) indexEntry) int {
	return sort.Search(count, func(i int) bool { return entry(i).start > addr })
}

// find returns the FDE that covers addr, or else the one before it.
func (t *Table) find(addr uint64) (fde, bool, error) {
	count, entry := t.entries()
	i := firstAfter(addr, count, entry)
	if i == 0 {
		return fde{}, false, t.damage
	}
	offset := entry(i - 1).offset
	var function fde
	r, err := t.record(offset)
	if err == nil {
		function, err = t.fde(r)
	}
	if err != nil {
		return fde{}, false, fmt.Errorf("the FDE at %#x: %w", offset, err)
	}
	if addr < function.start || addr >= function.end {
		return function, false, t.damage
	}
	return function, true, nil
}

func (t *Table) searchEntry(i int) indexEntry {
	field := func(n int) uint64 {
		relative := int32(t.layout.Order.Uint32(t.search[i*searchEntrySize+4*n:]))
		return (t.searchBase + uint64(relative)) & t.layout.WordMask()
	}
	return indexEntry{start: field(0), offset: field(1) - t.section.Start}
}

func (t *Table) buildIndex() {
	if t.indexed {
		return
	}
	t.indexed = true
	for offset := uint64(0); offset < uint64(len(t.section.Data)); {
		r, err := t.record(offset)
		if err != nil {
			if !errors.Is(err, errEndOfTable) {
				t.damage = fmt.Errorf("the record at %#x: %w", offset, err)
			}
			break
		}
		if !r.isCIE {
			if function, err := t.fde(r); err != nil {
				t.damage = fmt.Errorf("the FDE at %#x: %w", offset, err)
			} else if function.start >= t.codeStart && function.start < function.end {
				t.index = append(t.index, indexEntry{start: function.start, offset: offset})
			}
		}
		offset = r.next
	}
	slices.SortStableFunc(t.index, func(a, b indexEntry) int { return cmp.Compare(a.start, b.start) })
}
