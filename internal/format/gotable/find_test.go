//go:build linux

package gotable_test

import (
	"bytes"
	"debug/elf"
	"os"
	"testing"

	"corestack/internal/format/gotable"
	"corestack/internal/format/object"
	"corestack/tools/fixture"
)

// Each of these changes this test's own executable, as a linker or a later release might.
func TestLayoutsAreConfirmed(t *testing.T) {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	original := fixture.Read(t, path)
	headers, err := elf.NewFile(bytes.NewReader(original))
	if err != nil {
		t.Fatal(err)
	}
	file, err := object.Parse(original)
	if err != nil {
		t.Fatal(err)
	}
	word := uint64(file.WordSize)
	table := headers.Section(".gopclntab").Offset
	// In Go 1.26, moduledata has a section of its own, and its word 40 points at the inlined calls.
	funcData := headers.Section(".go.module").Offset + 40*word
	names := headers.Section(".shstrtab").Offset
	for _, test := range []struct {
		name                 string
		change               func(data []byte)
		hasTable, isDoubtful bool
	}{
		{name: "the section has another name", hasTable: true, change: func(data []byte) {
			data[names+uint64(bytes.Index(data[names:], []byte(".gopclntab")))] = '_'
		}},
		{name: "fields are put before the pointer", hasTable: true, change: func(data []byte) {
			copy(data[funcData+5*word:], data[funcData:funcData+word])
			clear(data[funcData : funcData+5*word])
		}},
		{name: "the pointer is gone", hasTable: true, isDoubtful: true, change: func(data []byte) { clear(data[funcData : funcData+8*word]) }},
		{name: "the magic number is new", isDoubtful: true, change: func(data []byte) { file.Order.Standard().PutUint32(data[table:], 0xfffffff2) }},
	} {
		data := bytes.Clone(original)
		test.change(data)
		changed, err := object.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := gotable.Read(changed); (got != nil) != test.hasTable || (err != nil) != test.isDoubtful {
			t.Errorf("if %s: has a table is %t, and the error is %v", test.name, got != nil, err)
		}
	}
}
