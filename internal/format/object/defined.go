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
	for _, entry := range s.added {
		if !yield(s.definedBy(entry)) {
			return
		}
	}
	var sourceFile string
	for number := range s.tableCount {
		raw := s.raw(number)
		info, section := s.file.symbolKind(raw)
		entry, isCode := s.decode(number)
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
			entry.start = s.file.Word(raw, symbolValueWord)
			entry.end = entry.start + s.file.Word(raw, symbolSizeWord)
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
