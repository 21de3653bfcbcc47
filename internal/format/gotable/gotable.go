// Package gotable reads pclntab, the table of functions, frames and lines that
// every Go program keeps, stripped or not. It knows the layouts since Go 1.18.
package gotable

import (
	"bytes"
	"sort"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
)

// version holds what moved in Go 1.20.
type version struct {
	// flagsAt is in a function's record, whose fixed part ends three bytes later.
	flagsAt uint64
	// An inlined call's record has its name and then its caller's pc at callNameAt.
	callSize, callNameAt uint64
}

// versions go by the table's first four bytes.
var versions = map[uint64]version{
	0xfffffff0: {flagsAt: 37, callSize: 20, callNameAt: 12}, // Go 1.18
	0xfffffff1: {flagsAt: 41, callSize: 16, callNameAt: 4},  // Go 1.20
}

// Table is one file's pclntab.
type Table struct {
	version
	file    *object.File
	quantum uint64
	count   int
	// namesAt counts from the table's start.
	namesAt uint64
	// text and funcData are what the table's offsets count from. Without funcData, no inlined call is known.
	text, funcData                       uint64
	names, units, files, values, records []byte
	// data and bss hold the variables that have pointers.
	data, bss Span
}

// parse reads pcHeader, of runtime/symtab.go. It returns nil if data starts with none.
func parse(file *object.File, data []byte) *Table {
	c := file.Cursor(data)
	layout, isKnown := versions[c.Uint(4)]
	padding := c.Uint(2)
	t := &Table{version: layout, file: file, quantum: uint64(c.Byte())}
	pointerSize := int(c.Byte())
	if !isKnown || padding != 0 || pointerSize != file.WordSize {
		return nil
	}
	count := c.Address()
	c.Address() // the number of files
	t.text = c.Address()
	partAt := func(offset uint64) []byte { return elfraw.Slice(data, offset, uint64(len(data))) }
	t.namesAt = c.Address()
	t.names = partAt(t.namesAt)
	t.units = partAt(c.Address())
	t.files = partAt(c.Address())
	t.values = partAt(c.Address())
	t.records = partAt(c.Address())
	t.count = int(min(count, uint64(len(t.records))/8))
	return t
}

// SourceRoot returns the folder that the standard library's sources were in, with its last slash. It is empty after -trimpath.
func (t *Table) SourceRoot() string {
	// Every release has this file, and no other project would.
	const landmark = "runtime/mgcscavenge.go\x00"
	end := max(bytes.Index(t.files, []byte(landmark)), 0)
	start := bytes.LastIndexByte(t.files[:end], 0) + 1
	return string(t.files[start:end])
}

func (t *Table) uint32At(data []byte, offset uint64) uint64 { return t.file.UintAt(data, offset, 4) }

func (t *Table) start(index int) uint64 { return t.text + t.uint32At(t.records, 8*uint64(index)) }

func (t *Table) function(index int) Func {
	f := Func{table: t, record: elfraw.Slice(t.records, t.uint32At(t.records, 8*uint64(index)+4), uint64(len(t.records)))}
	f.Symbol = object.Symbol{Name: object.NameAt(t.names, f.field(nameAt)), Start: t.start(index), End: t.start(index + 1), IsFunction: true}
	return f
}

// At returns the function that holds addr. A nil Table has none.
func (t *Table) At(addr uint64) (Func, bool) {
	if t == nil || t.count == 0 || addr < t.start(0) || addr >= t.start(t.count) {
		return Func{}, false
	}
	return t.function(sort.Search(t.count, func(i int) bool { return t.start(i) > addr }) - 1), true
}

// Symbols lists the functions.
func (t *Table) Symbols() []object.Symbol {
	symbols := make([]object.Symbol, t.count)
	for i := range symbols {
		symbols[i] = t.function(i).Symbol
	}
	return symbols
}
