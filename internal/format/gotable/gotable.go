// Package gotable reads pclntab, the table of functions, frames and lines that
// every Go program keeps, stripped or not. It knows the layouts since Go 1.18.
package gotable

import (
	"bytes"
	"cmp"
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
	// funcDataWord is the number of moduledata's word that points at go:func.*.
	funcDataWord int
}

// Table is one file's pclntab.
type Table struct {
	version
	file    *object.File
	quantum uint64
	count   int
	// text and funcData are what the table's offsets count from.
	text, funcData                       uint64
	names, units, files, values, records []byte
}

// Read returns the file's table, or nil.
func Read(file *object.File) *Table {
	section := file.Section(".gopclntab")
	if section.Size == 0 {
		section = file.Section(".data.rel.ro.gopclntab")
	}
	data, _ := section.Bytes() // without them, no magic matches
	t, namesAt := parse(file, data)
	if t != nil {
		t.text = cmp.Or(t.text, file.Section(".text").Addr)
		t.readModuleData(section.Addr, section.Addr+namesAt)
	}
	return t
}

func parse(file *object.File, data []byte) (_ *Table, namesAt uint64) {
	c, t := file.Cursor(data), &Table{file: file}
	switch c.Uint(4) {
	case 0xfffffff0:
		t.version = version{flagsAt: 37, callSize: 20, callNameAt: 12, funcDataWord: 38}
	case 0xfffffff1:
		t.version = version{flagsAt: 41, callSize: 16, callNameAt: 4, funcDataWord: 40}
	default:
		return nil, 0
	}
	c.Skip(2)
	t.quantum = uint64(c.Byte())
	c.Skip(1) // the size of a pointer
	count, _, text := c.Address(), c.Address(), c.Address()
	for _, part := range []*[]byte{&t.names, &t.units, &t.files, &t.values, &t.records} {
		offset := c.Address()
		*part, namesAt = elfraw.Slice(data, offset, uint64(len(data))), cmp.Or(namesAt, offset)
	}
	t.count, t.text = int(min(count, uint64(len(t.records))/8)), text
	return t, namesAt
}

// readModuleData finds the runtime's moduledata by its first two words, which point at the table and at its names.
func (t *Table) readModuleData(tableAt, namesAt uint64) {
	const textWord = 22
	head := make([]byte, 2*t.file.WordSize)
	t.file.PutWord(head, tableAt)
	t.file.PutWord(head[t.file.WordSize:], namesAt)
	for _, name := range []string{".go.module", ".noptrdata"} {
		data, _ := t.file.Section(name).Bytes()
		if at := bytes.Index(data, head); at >= 0 && len(data)-at > (t.funcDataWord+1)*t.file.WordSize {
			t.text, t.funcData = t.file.Word(data[at:], textWord), t.file.Word(data[at:], t.funcDataWord)
			return
		}
	}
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
