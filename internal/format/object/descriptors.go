package object

import (
	"debug/elf"

	"corestack/internal/memory"
)

// In ELFv1, the older ABI of 64-bit POWER, a function's symbol and a pointer to it hold the address of its
// descriptor: a record in the section .opd, whose first word is the address of the code.

// HasDescriptors reports whether the file is for ELFv1. Linux takes any that does not say ELFv2 for that.
func (f *File) HasDescriptors() bool {
	const abiMask, elfV2 = 3, 2 // EF_PPC64_ABI
	return f.Machine == elf.EM_PPC64 && f.Order == memory.BigEndian && f.Flags&abiMask != elfV2
}

// CodeOf returns where the function starts that a pointer or a symbol stands for. That is addr, unless a descriptor lies there.
func (f *File) CodeOf(addr uint64) uint64 {
	if !f.mayBeDescriptor(addr) {
		return addr
	}
	if code, ok := f.describedAt(addr); ok {
		return code
	}
	return addr
}

// EntryCode returns the first instruction to run. Go's descriptor for it lies among the code.
func (f *File) EntryCode() uint64 {
	if !f.HasDescriptors() {
		return f.Entry
	}
	if code, ok := f.describedAt(f.Entry); ok {
		return code
	}
	return f.Entry
}

// mayBeDescriptor takes any data for one in a file that has no sections.
func (f *File) mayBeDescriptor(addr uint64) bool {
	switch {
	case !f.HasDescriptors():
		return false
	case len(f.elf.Sections) == 0:
		return !f.IsCode(addr)
	}
	return f.opd != nil && addr-f.opd.Addr < f.opd.Size
}

// lacksDescriptors is true of a debug file, which keeps only the header of .opd.
func (f *File) lacksDescriptors() bool { return f.opd != nil && f.opd.Type == elf.SHT_NOBITS }

// describedAt returns the code of the descriptor at addr.
func (f *File) describedAt(addr uint64) (code uint64, ok bool) {
	descriptor := f.BytesAt(addr)
	if len(descriptor) < f.WordSize || f.lacksDescriptors() {
		return 0, false
	}
	// In a file that comes from memory, the dynamic linker has relocated it.
	code = f.Word(descriptor, 0) - f.bias
	if code == 0 {
		code = f.relocatedDescriptors()[addr]
	}
	return code, code != 0 && f.IsCode(code)
}

// readRelocatedDescriptors is for a linker that leaves them zero in the file. It returns their words by address.
func (f *File) readRelocatedDescriptors() map[uint64]uint64 {
	words := map[uint64]uint64{}
	for addr, value := range f.Pointers {
		if f.mayBeDescriptor(addr) {
			words[addr] = value
		}
	}
	return words
}

// SymbolsFor is Symbols for the debug file of program, which has the descriptors that the symbols name.
func (f *File) SymbolsFor(program *File) *Symbols {
	if !f.lacksDescriptors() {
		return f.Symbols()
	}
	table, names, isFull := f.symbolTable()
	return f.newSymbols(program, table, names, isFull)
}
