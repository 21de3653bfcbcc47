package object

import (
	"debug/elf"
	"slices"

	"corestack/internal/format/elfraw"
)

// DataSymbol is a Variable, a label, or a thread-local variable. The last has as its Start an offset into each thread's block.
type DataSymbol struct {
	Variable
	IsLocal, IsThreadLocal bool
	isLabel                bool
	// index is its place in its table.
	index uint64
}

// DataSymbols yields those in the full symbol table, or else the dynamic one.
func (f *File) DataSymbols(yield func(DataSymbol) bool) {
	table, names, _ := f.symbolTable()
	f.dataSymbolsIn(table, names, yield)
}

// Exports yields those in the dynamic symbol table.
func (f *File) Exports(yield func(DataSymbol) bool) {
	table := f.elf.SectionByType(elf.SHT_DYNSYM)
	if table != nil && uint64(table.Link) < uint64(len(f.elf.Sections)) {
		f.dataSymbolsIn(f.stored(table), f.stored(f.elf.Sections[table.Link]), yield)
	}
}

func (f *File) dataSymbolsIn(table, names []byte, yield func(DataSymbol) bool) {
	size := f.symbolSize()
	for index := range len(table) / size {
		raw := table[index*size:]
		info, section := f.symbolKind(raw)
		kind := elf.ST_TYPE(info)
		// An assembler's label, and one that the linker makes, has no type.
		isData := kind == elf.STT_OBJECT || kind == elf.STT_TLS || kind == elf.STT_NOTYPE
		if !isData || section == elf.SHN_UNDEF || section == elf.SHN_ABS {
			continue
		}
		name := elfraw.Slice(names, uint64(f.Order.Uint32(raw)), MaxNameLength)
		symbol := DataSymbol{
			Variable: Variable{Start: f.Word(raw, symbolValueWord), Size: f.Word(raw, symbolSizeWord), name: name},
			IsLocal:  elf.ST_BIND(info) == elf.STB_LOCAL, IsThreadLocal: kind == elf.STT_TLS,
			isLabel: kind == elf.STT_NOTYPE, index: uint64(index),
		}
		if !yield(symbol) {
			return
		}
	}
}

// Relocated returns the addresses at which the dynamic linker puts the address of one of the Exports, or a copy of it.
func (f *File) Relocated(export DataSymbol) (addrs []uint64) {
	for r := range f.relocations {
		if r.symbol == export.index && r.addend == 0 {
			addrs = append(addrs, r.addr)
		}
	}
	return addrs
}

// IsCopy reports whether one of a program's Exports is a library's variable, which the dynamic linker has moved there.
func (f *File) IsCopy(export DataSymbol) bool {
	return slices.Contains(f.Relocated(export), export.Start)
}
