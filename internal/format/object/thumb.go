package object

import "debug/elf"

// IsThumb reports whether the Arm code at addr is in Thumb. That is the low bit in the symbol of the function that
// holds it. Without one it goes by the entry point, since a file's functions are mostly in one instruction set.
func (s *Symbols) IsThumb(addr, entry uint64) bool {
	for at := 0; at < len(s.table); at += s.file.symbolSize() {
		symbol, isCode := s.entryAt(at)
		holds := symbol.start == addr || symbol.sized && addr >= symbol.start && addr < symbol.end
		if isCode && holds && elf.ST_TYPE(symbol.info) != elf.STT_NOTYPE {
			return s.file.Word(s.table[at:], 1)&1 != 0
		}
	}
	return entry&1 != 0
}
