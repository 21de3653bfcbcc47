package object

import (
	"debug/elf"
	"strings"
)

// Defined is a function, a label or a variable, for looking one up by its name.
type Defined struct {
	Symbol
	IsVariable bool
	// SourceFile is the one that a local symbol is private to, if the table says.
	SourceFile string
}

// Defined yields every symbol that has an address, aliases too. One that does not state its size ends at its start.
func (s *Symbols) Defined(yield func(Defined) bool) {
	if s.table == nil {
		// These were put together from several tables, or there are none.
		for _, entry := range s.index() {
			if !yield(s.definedBy(entry)) {
				return
			}
		}
		return
	}
	var sourceFile string
	for at := 0; at < len(s.table); at += s.file.symbolSize() {
		raw := s.table[at:]
		info, section := s.file.symbolKind(raw)
		entry, isCode := s.entryAt(at)
		kind := elf.ST_TYPE(info)
		if kind == elf.STT_FILE {
			sourceFile = s.name(&entry)
		}
		// A linker's marks, such as _end, and an assembler's data have no type.
		isData := (kind == elf.STT_OBJECT || kind == elf.STT_NOTYPE) && section != elf.SHN_UNDEF && section < elf.SHN_LORESERVE
		if !isCode && !isData {
			continue
		}
		if !isCode {
			entry.start = s.file.Word(raw, 1)
			entry.end = entry.start + s.file.Word(raw, 2)
			entry.sized = true
		}
		defined := s.definedBy(entry)
		defined.IsVariable = !isCode
		if defined.Binding == Local {
			defined.SourceFile = sourceFile
		}
		isMark := defined.Name == "" || strings.HasPrefix(defined.Name, "$")
		if !isMark && !yield(defined) {
			return
		}
	}
}

func (s *Symbols) definedBy(entry symbolEntry) Defined {
	if !entry.sized {
		entry.end = entry.start
	}
	return Defined{Symbol: s.symbolOf(&entry)}
}
