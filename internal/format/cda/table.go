package cda

import (
	"bytes"
	"debug/dwarf"
	"encoding/hex"
	"path"
	"sort"
	"strings"

	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// Table is one compile unit's.
type Table struct {
	ID ID
	// ppa2Offset is where the unit's PPA2 lies among the table's addresses.
	ppa2Offset uint64

	lineProgram, abbreviations, sourceFiles []byte
	// lines are nil until they are first asked for.
	lines *lineTable
}

// Position is a place in the source.
type Position struct {
	// Directory is one on the system where the compiler ran.
	Directory, File string
	Line            int
}

// Parse reads a unit's ELF file, and returns nil if it is none.
// debug/elf would inflate a section that claims to be compressed, whatever its size.
func Parse(image []byte) *Table {
	const maxAbbreviations = 1 << 20
	header, err := elfraw.ParseHeader(image)
	if err != nil || header.WordSize != 4 || header.Order != memory.BigEndian {
		return nil
	}
	section := func(name string) []byte { return sectionNamed(header, image, name) }
	t := &Table{lineProgram: section(".debug_line"), abbreviations: section(".debug_abbrev"), sourceFiles: section(".debug_srcfiles")}
	if !t.findPPA2(header, section(".symtab"), section(".strtab")) || len(t.abbreviations) > maxAbbreviations {
		return nil
	}
	return t
}

func sectionNamed(header elfraw.Header, image []byte, name string) []byte {
	headerOf := func(i uint64) []byte {
		return elfraw.Slice(image, header.SectionsAt+i*header.SectionStride, header.SectionSize())
	}
	contents := func(i uint64) []byte {
		section := header.Section(headerOf(i))
		return elfraw.Slice(image, section.Offset, section.Size)
	}
	names := contents(header.NamesSection)
	want := []byte(name + "\x00")
	for i := range header.SectionCount {
		if bytes.Equal(elfraw.Slice(names, header.UintAt(headerOf(i), 0, 4), uint64(len(want))), want) {
			return contents(i)
		}
	}
	return nil
}

// findPPA2 reads the symbol whose name spells the ID, and whose value is the PPA2's offset.
func (t *Table) findPPA2(header elfraw.Header, symbols, names []byte) bool {
	const (
		prefix     = ".ppa2_b_"
		symbolSize = 16
		valueField = 4
	)
	nameSize := uint64(len(prefix) + hex.EncodedLen(len(t.ID)))
	for at := uint64(0); at+symbolSize <= uint64(len(symbols)); at += symbolSize {
		name := elfraw.Slice(names, header.UintAt(symbols, at, 4), nameSize)
		digits, hasPrefix := bytes.CutPrefix(name, []byte(prefix))
		if !hasPrefix {
			continue
		}
		if count, _ := hex.Decode(t.ID[:], digits); count == len(t.ID) {
			t.ppa2Offset = header.UintAt(symbols, at+valueField, 4)
			return true
		}
	}
	return false
}

// PositionOf returns the place that the code at addr came from, where the unit's PPA2 lies at ppa2.
// The tables need no relocation, since their addresses count from the unit's code.
func (t *Table) PositionOf(addr, ppa2 uint64) (Position, bool) {
	if t.lines == nil {
		t.lines = runLineProgram(t.lineProgram)
	}
	rows := t.lines.rows
	offset := addr - (ppa2 - t.ppa2Offset)
	// Of the rows at one address, the last counts.
	next := sort.Search(len(rows), func(i int) bool { return rows[i].address > offset })
	if next == 0 || next == len(rows) {
		return Position{}, false
	}
	found := rows[next-1]
	if found.line <= 0 || found.file == 0 || int(found.file) > len(t.lines.files) {
		return Position{}, false
	}
	position := t.sourceFile(t.lines.files[found.file-1])
	position.Line = int(found.line)
	return position, position.File != ""
}

func (t *Table) sourceFile(offset uint64) Position {
	const directoryAttribute dwarf.Attr = 0x3910
	file := t.entryAt(offset)
	name, _ := file.Val(dwarf.AttrName).(string)
	if name == "" {
		return Position{}
	}
	position := Position{File: path.Clean(name)}
	if at, ok := file.Val(directoryAttribute).(int64); ok && !path.IsAbs(name) {
		directory, _ := t.entryAt(uint64(at)).Val(dwarf.AttrName).(string)
		if _, withoutHost, hasHost := strings.Cut(directory, ":"); hasHost {
			directory = withoutHost
		}
		if path.IsAbs(directory) {
			position.Directory = path.Clean(directory)
		} else {
			position.File = path.Join(directory, name)
		}
	}
	return position
}

// entryAt reads an entry of .debug_srcfiles, where each has a unit of its own in the form of .debug_info's. It returns an empty one if it cannot.
func (t *Table) entryAt(offset uint64) (entry *dwarf.Entry) {
	const unitHeaderSize, lengthSize = 11, 4
	defer func() {
		// debug/dwarf can panic on damaged data.
		if recover() != nil || entry == nil {
			entry = &dwarf.Entry{}
		}
	}()
	start := offset - unitHeaderSize
	length := layout.UintAt(t.sourceFiles, start, lengthSize)
	unit := elfraw.Slice(t.sourceFiles, start, lengthSize+length)
	data, err := dwarf.New(t.abbreviations, nil, nil, unit, nil, nil, nil, nil)
	if err != nil {
		return nil
	}
	entry, _ = data.Reader().Next()
	return entry
}
