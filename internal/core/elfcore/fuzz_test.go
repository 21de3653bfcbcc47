package elfcore_test

import (
	"bytes"
	"debug/elf"
	"io"
	"slices"
	"testing"

	"corestack/internal/arch/all"
	"corestack/internal/core"
	"corestack/internal/core/elfcore"
	"corestack/internal/format/elfraw"
	"corestack/tools/fixture"
)

// A core that can be read can be cut down for a bundle, and then has the same threads.
func FuzzNotes(f *testing.F) {
	for _, owner := range []string{"CORE", "FreeBSD", "NetBSD-CORE", "NetBSD-CORE@1", "OpenBSD@1"} {
		for _, kinds := range [][]elf.NType{{1, 3, 6, 0x53494749, 0x46494c45}, {1, 2, 8, 10, 16, 17}, {10, 11, 20, 23}, {5, 13, 16, 7}, {1, 33}} {
			var notes []byte
			for _, kind := range kinds {
				notes = append(notes, note(owner, kind, bytes.Repeat([]byte{0, 0, 0, 0, 1, 0, 0, 0}, 110))...)
			}
			f.Add(uint8(len(notes)), notes, []byte{})
		}
	}
	f.Add(uint8(6), slices.Concat(status(11), siginfo(11, 1, 8)), make([]byte, 8))
	f.Fuzz(func(t *testing.T, choice uint8, notes, edits []byte) {
		cpu := all.Arches[int(choice)%len(all.Arches)]
		c := fixture.Core{Order: cpu.Order.Standard(), Word: cpu.WordSize, Machine: cpu.Machines[0], Notes: [][]byte{notes}}
		c.Loads = []fixture.Load{{ProgHeader: elf.ProgHeader{Type: elf.PT_LOAD, Vaddr: 0x1000, Memsz: 0x2000, Flags: elf.PF_W}, Data: []byte("/bin/app\x00")}}
		data := fixture.NewVictim(c.Bytes(t)).Edited(edits)
		dump, err := readFrom(bytes.NewReader(data), data)
		if err != nil {
			return
		}
		header, _ := elfraw.ParseHeader(data)
		cut, err := elfcore.Cut(core.NewPagedFile(bytes.NewReader(data), uint64(len(data))), header, len(dump.SymbolTables) > 0, dump.Process.Secrets(nil, ""))
		if err != nil {
			t.Fatal(err)
		}
		data, _ = io.ReadAll(cut)
		if again, err := readFrom(bytes.NewReader(data), data); dump.Warnings == nil && (err != nil || len(again.Threads) != len(dump.Threads)) {
			t.Fatalf("%d threads, but once it is cut: %v", len(dump.Threads), err)
		}
	})
}
