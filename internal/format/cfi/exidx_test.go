package cfi_test

import (
	"debug/elf"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

// FuzzARMIndex takes a segment that starts with .ARM.exidx. The rest of it serves as .ARM.extab.
func FuzzARMIndex(f *testing.F) {
	const loadedAt, sp, pc = 0x1000, 13, 15
	segment := fixture.Hex(f, `
		00010000 b0a80180 # at 0x1100: vsp += 8, pop {r4, lr}
		08010000 14000000 # at 0x1110: in the first record below
		10010000 14000000 # at 0x1120: in the second
		18010000 01000000 # at 0x1130: cannot unwind
		40970181 b0b00884 # vsp = r7, vsp -= 4, pop {r7, lr}
		00010000 c901b201 b0b0a981 # a personality routine; vsp += 0x208, pop {d8-d9}, pop {r4, r5, lr}`)
	for _, addr := range []uint32{0x1104, 0x1114, 0x1124, 0x1134} {
		f.Add(segment, uint32(32), addr)
	}
	f.Fuzz(func(t *testing.T, data []byte, indexSize, addr uint32) {
		file := &object.File{
			Header: elfraw.Header{Layout: memory.Layout{Order: memory.LittleEndian, WordSize: 4}, Machine: elf.EM_ARM},
			Data:   data,
			Loads:  []elf.ProgHeader{{Vaddr: loadedAt, Filesz: uint64(len(data))}},
			Progs:  []elf.ProgHeader{{Type: elf.PT_ARM_EXIDX, Vaddr: loadedAt, Filesz: uint64(indexSize)}},
		}
		row := cfi.ARMRow(file, uint64(addr))
		if row == nil {
			return
		}
		if row.CFA.Source > pc || row.CFA.Offset%4 != 0 {
			t.Fatalf("the row is %v", row)
		}
		for _, saved := range row.Saved {
			if !arch.Span(4, sp-1).Has(saved.Reg) || saved.Kind != cfi.AtCFA || saved.Offset%4 != 0 {
				t.Fatalf("the row is %v", row)
			}
		}
	})
}
