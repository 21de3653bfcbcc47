package core

import (
	"debug/elf"
	"sort"
)

// Mapping is a range of addresses with one set of permissions.
type Mapping struct {
	Start, End  uint64
	Permissions elf.ProgFlag
}

// Contains reports whether addr lies in the mapping.
func (m Mapping) Contains(addr uint64) bool { return addr >= m.Start && addr < m.End }

// IsWritable reports whether the process could write to the mapping.
func (m Mapping) IsWritable() bool { return m.Permissions&elf.PF_W != 0 }

// IsExecutable reports whether the process could run code in the mapping.
func (m Mapping) IsExecutable() bool { return m.Permissions&elf.PF_X != 0 }

// Mappings are sorted by address.
type Mappings []Mapping

// Index returns the position of the mapping that holds addr.
func (m Mappings) Index(addr uint64) (int, bool) {
	i := sort.Search(len(m), func(i int) bool { return m[i].Start > addr }) - 1
	return i, i >= 0 && m[i].Contains(addr)
}

// At returns the mapping that holds addr.
func (m Mappings) At(addr uint64) (Mapping, bool) {
	if i, ok := m.Index(addr); ok {
		return m[i], true
	}
	return Mapping{}, false
}

// WritableRun returns the unbroken writable memory from addr's mapping upwards.
// One stack can be several mappings, for instance after mlock or madvise.
func (m Mappings) WritableRun(addr uint64) (Mapping, bool) {
	i, ok := m.Index(addr)
	if !ok || !m[i].IsWritable() {
		return Mapping{}, false
	}
	run := m[i]
	for _, next := range m[i+1:] {
		if next.Start != run.End || next.Permissions != run.Permissions {
			break
		}
		run.End = next.End
	}
	return run, true
}
