// Package cda reads the line tables that 64-bit XL C/C++ embeds in a program, in IBM's Common Debug Architecture.
// Each compile unit may have one small ELF file of DWARF, which is loaded with the code.
package cda

import (
	"bytes"
	"encoding/binary"

	"corestack/internal/format/mvs"
	"corestack/internal/memory"
)

const (
	// tag is "CDADWARF" in EBCDIC. It is followed by the length of the ELF file, in eight bytes, and by that file.
	tag        = "\xc3\xc4\xc1\xc4\xe6\xc1\xd9\xc6"
	headerSize = uint64(len(tag) + 8)

	// MaxTableSize bounds one unit's ELF file.
	MaxTableSize = 64 << 20
	// MaxSearched bounds all that a Finder reads.
	MaxSearched = 1 << 30
)

// ID ties a table to one compilation of its unit, which has the same bytes before its timestamp.
type ID [16]byte

// Finder finds the tables in an address space or a program object. It is not safe for concurrent use.
type Finder struct {
	storage  memory.Reader
	tables   map[ID]*Table
	searched map[uint64]bool
	spent    uint64
}

// NewFinder returns one that has read nothing yet.
func NewFinder(storage memory.Reader) *Finder {
	return &Finder{storage: storage, tables: map[ID]*Table{}, searched: map[uint64]bool{}}
}

// Find returns a unit's table, or nil. Tables follow the code, so it searches from start on, up to end.
// If end is zero, it searches up to the first page that is missing.
func (f *Finder) Find(id ID, start, end uint64) *Table {
	for page := start &^ (mvs.PageSize - 1); f.tables[id] == nil && f.spent < MaxSearched; page += mvs.PageSize {
		if end != 0 && page >= end {
			break
		}
		if !f.searchPage(page) && end == 0 {
			break
		}
	}
	return f.tables[id]
}

// searchPage keeps the tables that start in a page. It returns false if the page is missing.
func (f *Finder) searchPage(page uint64) bool {
	if isThere, isSearched := f.searched[page]; isSearched {
		return isThere
	}
	f.spent += mvs.PageSize
	var window [mvs.PageSize + len(tag) - 1]byte
	f.searched[page] = f.storage.Read(window[:mvs.PageSize], page) == nil
	if !f.searched[page] {
		return false
	}
	_ = f.storage.Read(window[mvs.PageSize:], page+mvs.PageSize) // without it, no tag runs on into the next page

	for at := 0; f.spent < MaxSearched; at += len(tag) {
		skipped := bytes.Index(window[at:], []byte(tag))
		if skipped < 0 {
			break
		}
		at += skipped
		f.readTable(page + uint64(at))
	}
	return true
}

// readTable passes over a tag that has no whole table behind it. The text also occurs in programs that read such tables.
func (f *Finder) readTable(addr uint64) {
	const magic = "\x7fELF"
	var head [headerSize + uint64(len(magic))]byte
	if f.storage.Read(head[:], addr) != nil || string(head[headerSize:]) != magic {
		return
	}
	size := binary.BigEndian.Uint64(head[len(tag):])
	if size > MaxTableSize {
		return
	}
	f.spent += size
	image := make([]byte, size)
	if f.storage.Read(image, addr+headerSize) != nil {
		return
	}
	if table := Parse(image); table != nil {
		f.tables[table.ID] = table
	}
}
