package cfi_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"corestack/internal/format/cfi"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

var bigEndian32 = memory.Layout{Order: memory.BigEndian, WordSize: 4}

const (
	// Code alignment 2, data alignment -4, return column 24; the CFA is r15+4 and holds the return address below it.
	commonFields = "02 7c 18  0c0f04 9801"
	version1     = "ffffffff 01 00 " + commonFields
	function     = "00000000 00001000 00020000 " // of CIE 0, from 0x1000 to 0x21000
)

func table(t *testing.T, records ...string) *cfi.Table {
	var section []byte
	for _, record := range records {
		body := fixture.Hex(t, record)
		section = slices.Concat(binary.BigEndian.AppendUint32(section, uint32(len(body))), body)
	}
	return debugFrame(section)
}

func debugFrame(section []byte) *cfi.Table {
	return cfi.DebugFrame(object.NewSection(".debug_frame", bigEndian32, section), bigEndian32, 0x1000)
}

// Each case is one that delve gets wrong when it is given the instructions as they are.
func TestRows(t *testing.T) {
	const initial = "cfa=r15+4 ra=[cfa-4]"
	for _, test := range []struct {
		name, program string
		rows          map[uint64]string
	}{
		{
			name: "long advances", program: "030100 0e08  0400008000 0e0c",
			rows: map[uint64]string{
				0xfff: "none", 0x11ff: initial, 0x1200: "cfa=r15+8 ra=[cfa-4]",
				0x11200: "cfa=r15+12 ra=[cfa-4]", 0x21000: "none",
			},
		},
		{
			name: "restore goes back to the CIE's rule", program: "091808 8202  41 d8 c2",
			rows: map[uint64]string{0x1000: "cfa=r15+4 ra=r8 r2=[cfa-8]", 0x1002: initial},
		},
		{
			name: "the signing of PAuth_LR is passed over", program: "2c 0e10  41 2b027f 0e20",
			rows: map[uint64]string{0x1000: "cfa=r15+16 ra=[cfa-4]", 0x1002: "cfa=r15+32 ra=[cfa-4]"},
		},
		{
			name: "clang saves d8 and d31 of Arm's VFP", program: "0e18 05880204 059f0206",
			rows: map[uint64]string{0x1000: "cfa=r15+24 ra=[cfa-4]"},
		},
		{
			name: "val_offset is scaled", program: "140f18",
			rows: map[uint64]string{0x1000: initial + " r15=cfa-96"},
		},
		{
			name: "a window is part of the remembered state", program: "0a 41 2d 41 0b",
			rows: map[uint64]string{0x1000: initial, 0x1002: initial + " window", 0x1004: initial},
		},
		{
			name: "a register replaces an expression", program: "0f027f08 41 0d0e",
			rows: map[uint64]string{0x1000: "cfa=expr(7f08) ra=[cfa-4]", 0x1002: "cfa=r14+4 ra=[cfa-4]"},
		},
		{
			name: "the outermost frame", program: "0718",
			rows: map[uint64]string{0x1000: "cfa=r15+4 ra=undefined"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			for addr, want := range test.rows {
				if row, err := table(t, version1, function+test.program).Row(addr); row.String() != want || err != nil {
					t.Errorf("at %#x: got %v, %v; want %s", addr, row, err, want)
				}
			}
		})
	}
}

func TestFraming(t *testing.T) {
	for name, table := range map[string]*cfi.Table{
		"version 4":            table(t, "ffffffff 04 00 04 00 "+commonFields, function+"0e10"),
		"unsorted":             table(t, version1, "00000000 00030000 00000010", function+"0e10"),
		"a discarded function": table(t, version1, function+"0e10", "00000000 00000001 00008000 0e20"),
		"a bad FDE beside it":  table(t, version1, "00000099 00030000 00000010", function+"0e10"),
		"64-bit DWARF": debugFrame(fixture.Hex(t, `ffffffff 0000000000000012 ffffffffffffffff 03 00 `+commonFields+`
			ffffffff 0000000000000012 0000000000000000 00001000 00020000 0e10`)),
	} {
		if row, err := table.Row(0x1004); row.String() != "cfa=r15+16 ra=[cfa-4]" {
			t.Errorf("%s: got %v, %v", name, row, err)
		}
	}
}

func TestDamagedInstructionsAreAnError(t *testing.T) {
	for want, program := range map[string]string{
		"unknown instruction": "3f",
		"no remembered state": "0b",
		"runs past the end":   "0f7f",
		"too many":            strings.Repeat("0a", 100),
		"does not exist":      "07ffff01",
	} {
		if row, err := table(t, version1, function+program).Row(0x1000); row != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v; want an error with %q", row, err, want)
		}
	}
}

// No instruction that passes the filter may make delve panic.
func FuzzTable(f *testing.F) {
	f.Add(fixture.Hex(f, "0000000e "+version1+" 00000020 "+function+" 091808 8202 41 d8 0a 41 2d 0b 0f027f08 140f18 0718"), uint32(0x1004))
	f.Add(fixture.Hex(f, "00000017 ffffffff 01 7a504c5200 02 7c 18 04 010000 1b 0c0f04 0000000f 00000000 00001000 00020000 00 0e10"), uint32(0x1100))
	f.Fuzz(func(t *testing.T, section []byte, addr uint32) {
		table := debugFrame(section)
		row, err := table.Row(uint64(addr))
		if start, end, covered := table.Extent(uint64(addr)); row != nil && (!covered || uint64(addr)-start >= end-start) {
			t.Fatalf("the row %v is from an FDE for %#x-%#x", row, start, end)
		} else if err != nil && strings.Contains(err.Error(), "invalid instructions") {
			t.Fatal(err)
		}
	})
}
