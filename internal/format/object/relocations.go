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
	// statesAddend is false where the addend is stored at addr.
	statesAddend bool
	// isInPLT says that it is in .rela.plt.
	isInPLT bool
}

// relocations yields them all.
func (f *File) relocations(yield func(relocation) bool) {
	const offsetWord, infoWord, addendWord = 0, 1, 2
	// The symbol's index lies above the type of relocation.
	typeBits := 8
	if f.WordSize == 8 {
		typeBits = 32
	}
	for _, section := range f.elf.Sections {
		statesAddend := section.Type == elf.SHT_RELA
		if !statesAddend && section.Type != elf.SHT_REL || section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		size := (infoWord + 1) * f.WordSize
		if statesAddend {
			size += f.WordSize
		}
		data := f.stored(section)
		isInPLT := section.Name == ".rela.plt"
		for entry := range slices.Chunk(data[:len(data)-len(data)%size], size) {
			r := relocation{addr: f.Word(entry, offsetWord), symbol: f.Word(entry, infoWord) >> typeBits, statesAddend: statesAddend, isInPLT: isInPLT}
			if f.Machine == elf.EM_MIPS && f.WordSize == 8 {
				r.symbol = f.mips64Symbol(entry)
			}
			if statesAddend {
				r.addend = f.Word(entry, addendWord)
			}
			if !yield(r) {
				return
			}
		}
	}
	f.OrderedGOT().asRelocations(yield)
}

// Pointers yields the address and the value of each pointer that the dynamic linker sets to a place in the file
// itself. Some linkers leave such a word zero in the file.
func (f *File) Pointers(yield func(addr, value uint64) bool) {
	for r := range f.relocations {
		if r.symbol == 0 && r.statesAddend && !yield(r.addr, r.addend) {
			return
		}
	}
}
