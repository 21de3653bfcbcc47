package module

import (
	"bytes"
	"errors"
	"slices"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
)

// codeCopy is executable memory that lies where a module's code should, but does not map its file.
type codeCopy struct {
	start, end uint64
	// isForeign says that it holds other code than the file does, and so is no part of the module.
	isForeign bool
}

// compareCopies returns the module's copies, with those marked that do not hold the file's code. Where no build ID
// vouches for the file, any difference rejects it. Otherwise a few bytes may differ, as breakpoints do.
func (m *Module) compareCopies(file *object.File, bias uint64) ([]codeCopy, error) {
	const samples = 16
	copies := slices.Clone(m.copies)
	page := make([]byte, headSize)
	for i, c := range copies {
		step := max(headSize, (c.end-c.start)/samples&^(headSize-1))
		for at := c.start; at-c.start < c.end-c.start; at = at&^(headSize-1) + step {
			// The file header is left out, since strip rewrites it.
			from := max(at, m.Start+file.Size)
			stored := elfraw.Slice(file.BytesAt(from-bias), 0, min(c.end-from, headSize-from%headSize))
			dumped := page[:len(stored)]
			if m.set.dump.Memory.Read(dumped, from) != nil || bytes.Equal(dumped, stored) {
				continue
			}
			if m.buildID == "" {
				return nil, errors.New("its code differs from the copy in the dump")
			}
			copies[i].isForeign = copies[i].isForeign || !isNearlyEqual(dumped, stored)
		}
	}
	return copies, nil
}

// isNearlyEqual allows one byte in eight to differ.
func isNearlyEqual(a, b []byte) bool {
	differing := 0
	for i := range a {
		if a[i] != b[i] {
			differing++
		}
	}
	return differing <= len(a)/8
}

// disowns reports whether addr lies in other code that was put over the module's.
func (m *Module) disowns(addr uint64) bool {
	i := slices.IndexFunc(m.copies, func(c codeCopy) bool { return addr >= c.start && addr < c.end })
	return i >= 0 && m.File() != nil && m.copies[i].isForeign
}
