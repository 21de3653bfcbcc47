package object

import (
	"debug/elf"
	"slices"
)

// relocation is one that the dynamic linker applies.
type relocation struct {
	addr, addend uint64
	// symbol is an index into the dynamic symbols, or zero for none.
	symbol uint64
	// isInPLT says that it is in .rela.plt.
	isInPLT bool
}

// relocations yields those that state their addend.
func (f *File) relocations(yield func(relocation) bool) {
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
		isInPLT := section.Name == ".rela.plt"
		for entry := range slices.Chunk(data[:len(data)-len(data)%size], size) {
			r := relocation{addr: f.Word(entry, offsetWord), addend: f.Word(entry, addendWord), symbol: f.Word(entry, infoWord) >> typeBits, isInPLT: isInPLT}
			if !yield(r) {
				return
			}
		}
	}
}

// Pointers yields the address and the value of each pointer that the dynamic linker sets to a place in the file
// itself. Some linkers leave such a word zero in the file.
func (f *File) Pointers(yield func(addr, value uint64) bool) {
	for r := range f.relocations {
		if r.symbol == 0 && !yield(r.addr, r.addend) {
			return
		}
	}
}
