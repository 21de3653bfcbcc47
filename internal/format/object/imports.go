package object

import (
	"debug/elf"
	"slices"
	"strings"

	"corestack/internal/format/elfraw"
)

// Imports names the functions that a file reaches through the dynamic linker.
type Imports struct {
	file *File
	// symbols and names are the dynamic table. A name is read only when it is asked for, since they lie all over megabytes.
	symbols, names []byte
	// These give a symbol's index. bySlot is keyed by the address that the dynamic linker patches, and byStub
	// by the address in the PLT stub that the slot points to until then.
	bySlot, byStub map[uint64]uint64
}

// Imports reads the relocations that name a symbol.
func (f *File) Imports() *Imports {
	imports := &Imports{file: f, bySlot: map[uint64]uint64{}, byStub: map[uint64]uint64{}}
	table := f.elf.SectionByType(elf.SHT_DYNSYM)
	if table == nil || uint64(table.Link) >= uint64(len(f.elf.Sections)) {
		return imports
	}
	imports.symbols = f.stored(table)
	imports.names = f.stored(f.elf.Sections[table.Link])
	for r := range f.relocations {
		if r.symbol == 0 {
			continue
		}
		imports.bySlot[r.addr] = r.symbol
		if initial := f.BytesAt(r.addr); r.isInPLT && len(initial) >= f.WordSize {
			imports.byStub[f.Word(initial, 0)] = r.symbol
		}
	}
	return imports
}

// name returns that of the symbol with this index, or nothing.
func (i *Imports) name(index uint64) string {
	const nameFieldSize = 4
	field := elfraw.Slice(i.symbols, index*uint64(i.file.symbolSize()), nameFieldSize)
	if index == 0 || len(field) < nameFieldSize {
		return ""
	}
	return NameAt(i.names, uint64(i.file.Order.Uint32(field)))
}

// At returns the function that a GOT slot or a PLT stub leads to, or nothing. On SPARC the stub is the slot.
func (i *Imports) At(addr uint64) string {
	// A stub's second half, where the slot first points, starts within this distance.
	const maxFirstHalf = 16
	if name := i.Slot(addr); name != "" {
		return name
	}
	if plt := i.file.elf.Section(".plt"); plt == nil || addr-plt.Addr >= plt.Size {
		return ""
	}
	for at := addr + 1; at < addr+maxFirstHalf; at++ {
		if name := i.name(i.byStub[at]); name != "" {
			return name
		}
	}
	return ""
}

// Slot returns the function whose address the dynamic linker puts at addr, or nothing.
func (i *Imports) Slot(addr uint64) string { return i.name(i.bySlot[addr]) }

// Resolver returns the function that picks, by the kind of CPU, the address that is put in a slot which names no symbol.
func (f *File) Resolver(slot uint64) (uint64, bool) {
	// POWER lists such slots among the other relocations.
	iplt := f.elf.Section(".iplt")
	isInIPLT := iplt != nil && slot-iplt.Addr < iplt.Size
	for r := range f.relocations {
		if r.addr == slot && r.symbol == 0 && (r.isInPLT || isInIPLT) {
			return f.CodeOf(r.addend), true
		}
	}
	return 0, false
}

// InPLT reports whether addr lies in a section of PLT stubs.
func (f *File) InPLT(addr uint64) bool {
	return slices.ContainsFunc(f.elf.Sections, func(section *elf.Section) bool {
		holdsCode := section.Flags&elf.SHF_EXECINSTR != 0 && addr-section.Addr < section.Size
		return holdsCode && (strings.HasPrefix(section.Name, ".plt") || section.Name == ".iplt" || section.Name == ".MIPS.stubs")
	})
}

// InGOT reports whether addr lies in a table of addresses that only the dynamic linker writes. POWER calls its table .plt.
func (f *File) InGOT(addr uint64) bool {
	return slices.ContainsFunc(f.elf.Sections, func(section *elf.Section) bool {
		holdsData := section.Flags&elf.SHF_EXECINSTR == 0 && addr-section.Addr < section.Size
		return holdsData && (strings.HasPrefix(section.Name, ".got") || section.Name == ".plt" || section.Name == ".iplt")
	})
}
