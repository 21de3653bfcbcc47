package object

import "debug/elf"

// OrderedGOT is the GOT of a file for MIPS, which has no relocations. Its first slots hold
// addresses in the file itself. Each of the others belongs to a dynamic symbol, in the symbols' order.
type OrderedGOT struct {
	Start uint64
	// IsOnly says that the file is known to have no other. A linker makes several where one would exceed 64 KiB.
	IsOnly bool
	// SymbolSlots is where the slot of the first dynamic symbol would lie.
	SymbolSlots uint64

	file *File
	// The symbols from firstSymbol up to symbolCount have slots, which start at fixedEnd.
	fixedEnd, firstSymbol, symbolCount uint64
}

// OrderedGOT returns the zero value for a file of another CPU, or without sections.
func (f *File) OrderedGOT() OrderedGOT {
	const maxSize = 64 << 10
	section := f.elf.Section(".got")
	if f.Machine != elf.EM_MIPS || section == nil {
		return OrderedGOT{}
	}
	got := OrderedGOT{Start: section.Addr, IsOnly: section.Size <= maxSize, file: f, fixedEnd: section.Addr + section.Size}
	tags := f.dynamicTags()
	if fixedCount, isDynamic := tags[elf.DT_MIPS_LOCAL_GOTNO]; isDynamic {
		word := uint64(f.WordSize)
		got.fixedEnd = got.Start + fixedCount*word
		got.firstSymbol = tags[elf.DT_MIPS_GOTSYM]
		got.symbolCount = tags[elf.DT_MIPS_SYMTABNO]
		got.SymbolSlots = got.fixedEnd - got.firstSymbol*word
	}
	return got
}

// Fixed returns what a slot holds, if that is an address in the file itself.
func (g OrderedGOT) Fixed(slot uint64) (uint64, bool) {
	if slot < g.Start || slot >= g.fixedEnd {
		return 0, false
	}
	c := g.file.Cursor(g.file.BytesAt(slot))
	return c.Address(), true
}

// asRelocations yields what stands for one in each symbol's slot.
func (g OrderedGOT) asRelocations(yield func(relocation) bool) {
	for symbol := g.firstSymbol; symbol < g.symbolCount; symbol++ {
		slot := g.SymbolSlots + symbol*uint64(g.file.WordSize)
		// The count may be damaged.
		if g.file.BytesAt(slot) == nil || !yield(relocation{addr: slot, symbol: symbol}) {
			return
		}
	}
}

// mips64Symbol returns the symbol of a relocation. Unlike that of any other CPU, it is a field of its own, before the types.
func (f *File) mips64Symbol(entry []byte) uint64 { return uint64(f.Order.Uint32(entry[f.WordSize:])) }
