package object

import (
	"debug/elf"
	"slices"
)

// Pointers yields the address and the value of each pointer that the dynamic linker sets to a place in the file
// itself. Some linkers leave such a word zero in the file.
func (f *File) Pointers(yield func(addr, value uint64) bool) {
	const offsetWord, infoWord, addendWord, entryWords = 0, 1, 2, 3
	// The symbol's index lies above the type of relocation.
	typeBits := 8
	if f.WordSize == 8 {
		typeBits = 32
	}
	size := entryWords * f.WordSize
	for _, section := range f.elf.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		data := f.stored(section)
		for entry := range slices.Chunk(data[:len(data)-len(data)%size], size) {
			hasSymbol := f.Word(entry, infoWord)>>typeBits != 0
			if !hasSymbol && !yield(f.Word(entry, offsetWord), f.Word(entry, addendWord)) {
				return
			}
		}
	}
}
