package cda_test

import (
	"bytes"
	"slices"
	"testing"

	"corestack/internal/format/cda"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

const (
	codeAt     = 0x10000
	ppa2Offset = 0x200
)

var (
	id    = cda.ID{1, 2, 3, 15: 0xab}
	table = fixture.LineTable{
		ID: id[:], PPA2Offset: ppa2Offset, Directory: "/u/pay/src", Files: []string{"rate.c", "tax.h"},
		Rows: []fixture.LineRow{
			{Offset: 0x10, File: 1, Line: 30}, {Offset: 0x20, File: 1, Line: 31}, {Offset: 0x20, File: 2, Line: 7},
			{Offset: 0x30, File: 1, Line: 0}, {Offset: 0x40, File: 3, Line: 9}, {Offset: 0x50, File: 1, Line: 33}, {Offset: 0x60, File: 1, Line: 33},
		},
	}
)

// find puts a table where its tag runs over the end of a page.
func find(data []byte, id cda.ID) *cda.Table {
	storage := slices.Concat(make([]byte, 0xffc), data, make([]byte, 0x2000))
	return cda.NewFinder(memory.Block{Start: codeAt, Data: storage}).Find(id, codeAt+ppa2Offset, 0)
}

func TestPositions(t *testing.T) {
	found := find(table.Bytes(), id)
	if found == nil {
		t.Fatal("the table was not found")
	}
	at := func(file string, line int) cda.Position {
		return cda.Position{Directory: "/u/pay/src", File: file, Line: line}
	}
	for _, test := range []struct {
		name   string
		offset uint64
		want   cda.Position
	}{
		{name: "before the first row", offset: 0x0e},
		{name: "inside a row", offset: 0x1e, want: at("rate.c", 30)},
		{name: "the last of two rows", offset: 0x20, want: at("tax.h", 7)},
		{name: "line zero", offset: 0x30},
		{name: "a file that is not listed", offset: 0x40},
		{name: "the last row", offset: 0x5e, want: at("rate.c", 33)},
		{name: "past the end", offset: 0x60},
	} {
		if got, _ := found.PositionOf(codeAt+test.offset, codeAt+ppa2Offset); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestOnlyAUnitsOwnTableIsFound(t *testing.T) {
	if find(table.Bytes(), cda.ID{9}) != nil {
		t.Error("the table of another compilation was taken")
	}
	if find(bytes.Replace(table.Bytes(), []byte("\x7fELF"), []byte("text"), 1), id) != nil {
		t.Error("a tag with no ELF file was taken")
	}
}

func FuzzLineTable(f *testing.F) {
	f.Add(table.Bytes(), uint64(0x20))
	f.Fuzz(func(t *testing.T, data []byte, offset uint64) {
		found := find(data, id)
		if found == nil {
			return
		}
		if position, ok := found.PositionOf(codeAt+offset, codeAt+ppa2Offset); ok && (position.Line <= 0 || position.File == "") {
			t.Errorf("got %+v", position)
		}
	})
}
