package gotable

import (
	"debug/elf"
	"slices"
	"testing"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

func FuzzTable(f *testing.F) {
	f.Add(fixture.Hex(f, `
		fffffff1 0000 01 04 00000001 00000001 00001000 # one function and one file, from 0x1000
		00000028 00000030 00000034 00000038 00000040 # where the parts are
		00 6600 6700 000000  00000000  662e6700 # names, units, files
		00 0210 00 0220 00 00 # values
		00000000 0000000c 00000020 # the index
		00000000 00000001 00000000 00000000 00000004 00000004 00000004 00000003 00000000 00000000 00000004 # the record
		00000000 00000000 00000001  00000000 00000000 00000000 00000074 # its tables and data
		00000003 00000018 # the inlined call`), uint32(0x1008))
	f.Fuzz(func(t *testing.T, data []byte, addr uint32) {
		const loadedAt = 0x8000
		file := &object.File{
			Header: elfraw.Header{Layout: memory.Layout{Order: memory.BigEndian, WordSize: 4}},
			Data:   data, Loads: []elf.ProgHeader{{Vaddr: loadedAt, Filesz: uint64(len(data))}},
		}
		table := parse(file, data)
		if table == nil {
			return
		}
		table.funcData = loadedAt
		if function, ok := table.At(uint64(addr)); ok {
			function.FrameSize(uint64(addr))
			if calls := function.Place(uint64(addr)).Calls; calls[len(calls)-1].Name != function.Name || !slices.Contains(table.Symbols(), function.Symbol) {
				t.Fatalf("%+v stands for %v", function.Symbol, calls)
			}
		}
	})
}
