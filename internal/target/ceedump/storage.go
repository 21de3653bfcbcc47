package ceedump

import (
	"cmp"
	"slices"
	"sort"

	"corestack/internal/memory"
)

// run is a stretch of storage. If it is longer than its data, the data repeats.
type run struct {
	start  uint64
	length uint64
	data   []byte
}

func (r run) end() uint64 { return r.start + r.length }

// storage is the memory that one report prints. It has nothing else: what is not printed is never read as zeros.
type storage struct {
	runs []run
	// isIndexed says that the runs are in order, and that each ends after the one before it.
	isIndexed bool
	// batch is the number of one of the batches of rows that the runs came from, counting from 1.
	batch int
	// used has what was read, which a bundle has to keep.
	used []memory.Block
}

func (s *storage) add(runs ...run) {
	s.runs = append(s.runs, runs...)
	s.isIndexed = false
}

// index drops each run that an earlier one covers. A report prints some storage many times.
func (s *storage) index() {
	slices.SortStableFunc(s.runs, func(a, b run) int { return cmp.Compare(a.start, b.start) })
	var covered uint64
	s.runs = slices.DeleteFunc(s.runs, func(r run) bool {
		addsNothing := r.end() <= covered
		covered = max(covered, r.end())
		return addsNothing
	})
	s.isIndexed = true
}

// Read implements memory.Reader.
func (s *storage) Read(p []byte, addr uint64) error {
	if !s.isIndexed {
		s.index()
	}
	for i := range p {
		at := addr + uint64(i)
		found := sort.Search(len(s.runs), func(n int) bool { return s.runs[n].end() > at })
		if found == len(s.runs) || s.runs[found].start > at {
			return memory.ErrNotDumped
		}
		r := s.runs[found]
		p[i] = r.data[(at-r.start)%uint64(len(r.data))]
	}
	return nil
}

// notingReader notes in a storage what is read from it.
type notingReader struct{ *storage }

// Read implements memory.Reader.
func (r notingReader) Read(p []byte, addr uint64) error {
	err := r.storage.Read(p, addr)
	if err == nil {
		r.used = append(r.used, memory.Block{Start: addr, Data: slices.Clone(p)})
	}
	return err
}
