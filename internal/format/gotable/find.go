package gotable

import (
	"bytes"
	"debug/elf"
	"errors"
	"iter"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
)

// These say what could not be confirmed.
var (
	errNoTable = errors.New("its table of functions is not one of Go 1.18 to 1.27")
	errNoCalls = errors.New("its inlined calls are not where Go 1.18 to 1.27 keep them")
)

// Read returns the table of a file that holds Go code, and nil for any other file. The error says that
// a layout could not be confirmed. There may be a table all the same, which lacks its inlined calls.
func Read(file *object.File) (*Table, error) {
	section := file.Section(".gopclntab")
	isGo := section.Size != 0 || file.Section(".go.buildinfo").Size != 0 || file.Section(".note.go.buildid").Size != 0
	if !isGo || file.DebugOnly() {
		return nil, nil
	}
	t, record := locate(file, section.Addr)
	if t == nil || !t.findText(record) {
		return nil, errNoTable
	}
	t.data = Span{Start: record[dataWord], End: record[dataWord+1]}
	t.bss = Span{Start: record[bssWord], End: record[bssWord+1]}
	if !t.findFuncData(record) {
		return t, errNoCalls
	}
	return t, nil
}

// locate returns the table, and the moduledata that points at it. Unless the table starts the
// section at sectionAt, it is found by its content, since the C linker may merge that section into another.
func locate(file *object.File, sectionAt uint64) (*Table, []uint64) {
	if t := readAt(file, sectionAt); t != nil {
		return t, t.moduleData(sectionAt)
	}
	for magic := range versions {
		start := make([]byte, 6) // two bytes of padding follow it
		file.Order.Standard().PutUint32(start, uint32(magic))
		for _, load := range file.Loads {
			for addr := range occurrences(file, load, start) {
				t := readAt(file, addr)
				if t == nil {
					continue
				}
				// A program may hold another as data, but the runtime points only at its own table.
				if record := t.moduleData(addr); record != nil {
					return t, record
				}
			}
		}
	}
	return nil, nil
}

// occurrences yields the first few addresses in a segment at which these bytes start a word.
func occurrences(file *object.File, load elf.ProgHeader, wanted []byte) iter.Seq[uint64] {
	const most = 64
	return func(yield func(uint64) bool) {
		data := elfraw.Slice(file.Data, load.Off, load.Filesz)
		offset := 0
		for count := 0; count < most; offset++ {
			distance := bytes.Index(data[offset:], wanted)
			if distance < 0 {
				return
			}
			offset += distance
			addr := load.Vaddr + uint64(offset)
			if addr%uint64(file.WordSize) != 0 {
				continue
			}
			count++
			if !yield(addr) {
				return
			}
		}
	}
}

// readAt returns the table at addr, if its first and last records bear out their layout.
func readAt(file *object.File, addr uint64) *Table {
	t := parse(file, file.BytesAt(addr))
	if t == nil || t.count == 0 {
		return nil
	}
	for _, index := range []int{0, t.count - 1} {
		f := t.function(index)
		if t.text+f.field(entryAt) != f.Start || f.End <= f.Start || !t.startsName(f.field(nameAt)) {
			return nil
		}
	}
	return t
}

// startsName reports whether an offset is that of a function's name, and not of a place within one.
func (t *Table) startsName(offset uint64) bool {
	if offset == 0 {
		return true
	}
	return offset < uint64(len(t.names)) && t.names[offset-1] == 0 && t.names[offset] != 0
}
