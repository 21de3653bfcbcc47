//go:build integration

package integration

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"testing"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
	"corestack/tools/fixture"
)

// The lines of assembly in a compressed debug file come from the line table alone. They must be
// those of the same file uncompressed, which TestLinesMatchLLVM vouches for.
func TestAssemblyInCompressedLibc(t *testing.T) {
	const everyNth = 25
	forEach(t, abisNamed("x86-64"), func(t target) {
		id := string(t.open(t.library("libc.so.6")).BuildID)
		path := filepath.Join("/usr/lib/debug/.build-id", id[:2], id[2:]+".debug")
		plainPath := filepath.Join(t.TempDir(), "plain")
		t.tool("objcopy", "--decompress-debug-sections", path, plainPath)
		compressed := t.open(path)
		plain := t.open(plainPath)
		withoutEntries := t.withoutEntries(path)

		var addresses tally
		fromLinesAlone := 0
		for i, function := range plain.Symbols().Functions() {
			if i%everyNth != 0 {
				continue
			}
			addr := (function.Start + function.End) / 2
			want := positionsAt(plain, addr)
			got := positionsAt(compressed, addr)
			addresses.compare(t, slices.Equal(got, want), "%s: got %v, want %v", function.Name, got, want)
			if got := positionsAt(withoutEntries, addr); got != nil {
				fromLinesAlone++
				addresses.compare(t, slices.Equal(got, want), "%s with no entries: got %v, want %v", function.Name, got, want)
			}
		}
		addresses.require(t, "addresses", 100, 0)
		if fromLinesAlone < 5 {
			t.Errorf("only %d addresses did without .debug_info", fromLinesAlone)
		}
	})
}

// withoutEntries returns a debug file whose compressed .debug_info cannot be inflated.
func (t target) withoutEntries(path string) *object.File {
	const compressionHeaderSize = 24
	parsed, err := elf.Open(path)
	t.check(err)
	defer parsed.Close()
	info := parsed.Section(".debug_info")
	data := fixture.Read(t, path)
	clear(data[info.Offset+compressionHeaderSize : info.Offset+info.FileSize])
	file, err := object.Parse(data)
	t.check(err)
	return file
}

// positionsAt returns the calls at an address without their names, which for assembly may be any of a function's aliases.
func positionsAt(file *object.File, addr uint64) (positions []debuginfo.Call) {
	places, _ := debuginfo.New(file, debuginfo.Companions{}).Resolve([]uint64{addr}) // damage shows as no calls
	for _, call := range places[0].Calls {
		positions = append(positions, debuginfo.Call{File: call.File, Directory: call.Directory, Line: call.Line, Checksum: call.Checksum})
	}
	return positions
}
