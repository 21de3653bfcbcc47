package object

import (
	"debug/elf"
	"slices"
	"strings"
)

// HasIfunc reports whether the file defines name as an indirect function, for which the loader chooses one of another name.
func (f *File) HasIfunc(name string) bool {
	data, names, _ := f.symbolTable()
	size := f.symbolSize()
	for raw := range slices.Chunk(data[:len(data)-len(data)%size], size) {
		info, section := f.symbolKind(raw)
		if elf.ST_TYPE(info) != elf.STT_GNU_IFUNC || section == elf.SHN_UNDEF {
			continue
		}
		if unversioned, _, _ := strings.Cut(NameAt(names, uint64(f.Order.Uint32(raw))), "@"); unversioned == name {
			return true
		}
	}
	return false
}
