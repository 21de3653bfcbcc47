package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"
	"sync"

	"corestack/internal/format/elfraw"
)

// Symbol is a named range of code.
type Symbol struct {
	Name       string
	Start, End uint64
	// IsFunction is false for a plain label, which need not be where calls enter.
	IsFunction bool
	// IsThumb says that an Arm function is in that instruction set.
	IsThumb bool
	Binding Binding
}

// Binding says who can use a symbol. Of two names for a function, the one with the earlier Binding is the better.
type Binding uint8

// The values of Binding.
const (
	Global Binding = iota
	Weak
	// Hidden is a version that is kept for old programs, and that no new one can be linked with.
	Hidden
	Local
)

// Symbols finds the symbol that covers an address.
type Symbols struct {
	// Complete says that the table lists local symbols too, unlike the dynamic one.
	Complete bool

	// file has the table, and program the descriptors that its symbols may name.
	file, program *File
	table, names  []byte
	tableCount    int
	// versions has two bytes for each symbol of a dynamic table.
	versions []byte
	// added are the functions that the table was stripped of. They are numbered after its entries.
	added []symbolEntry

	indexed   sync.Once
	byAddress *index
}

type symbolEntry struct {
	start, end uint64
	// reach is the highest end in its bucket up to this entry, which bounds a search backwards.
	reach uint64
	name  uint32
	info  byte
	sized bool
	// isHidden says that the versions mark it so.
	isHidden bool
	isThumb  bool
}

// HasSymbolTable reports whether the file has its full symbol table.
func (f *File) HasSymbolTable() bool { return f.elf.SectionByType(elf.SHT_SYMTAB) != nil }

// Symbols returns the full symbol table, or else the dynamic one. Names are
// decoded only when asked for; debug/elf would allocate every one.
func (f *File) Symbols() *Symbols {
	f.located.Do(func() { f.symbols = f.SymbolsIn(f.symbolTable()) })
	return f.symbols
}

func (f *File) symbolTable() (symbols, names []byte, isFull bool) {
	table := cmp.Or(f.elf.SectionByType(elf.SHT_SYMTAB), f.elf.SectionByType(elf.SHT_DYNSYM))
	if table == nil || uint64(table.Link) >= uint64(len(f.elf.Sections)) {
		symbols, names = f.dynamicSymbols()
		return symbols, names, false
	}
	return f.stored(table), f.stored(f.elf.Sections[table.Link]), table.Type == elf.SHT_SYMTAB
}

// SymbolsIn returns those of a table, which is the file's full one or its dynamic one.
func (f *File) SymbolsIn(table, names []byte, isFull bool) *Symbols {
	return f.newSymbols(f, table, names, isFull)
}

func (f *File) newSymbols(program *File, table, names []byte, isFull bool) *Symbols {
	s := &Symbols{file: f, program: program, table: table, tableCount: len(table) / f.symbolSize(), names: names}
	// The C start-up files, which bring .fini, also bring local functions; strip -x leaves none.
	s.Complete = isFull && (f.elf.Section(".fini") == nil || s.hasLocalFunction())
	if versions := f.elf.SectionByType(elf.SHT_GNU_VERSYM); versions != nil && !isFull {
		s.versions = f.stored(versions)
	}
	return s
}

func (f *File) symbolSize() int { return 8 + 2*f.WordSize }

// The words of a symbol, in 32-bit and 64-bit files alike.
const symbolValueWord, symbolSizeWord = 1, 2

func (s *Symbols) count() int { return s.tableCount + len(s.added) }

func (s *Symbols) raw(number int) []byte { return s.table[number*s.file.symbolSize():] }

func (s *Symbols) spans(visit func(number int, start, size uint64)) {
	// A symbol that names a descriptor, or was added, must be decoded to tell where it lies.
	plainCount := 0
	if s.tableCount > 0 && !s.file.HasDescriptors() {
		plainCount = s.tableCount
		s.file.symbolSpans(s.table, s.file.AddressMask(), codeKinds, visit)
	}
	for number := plainCount; number < s.count(); number++ {
		entry, isCode := s.decode(number)
		if isCode && entry.sized {
			visit(number, entry.start, entry.end-entry.start)
		} else if isCode {
			visit(number, entry.start, 0)
		}
	}
}

// kindSet has a bit for each type of symbol.
type kindSet uint16

const (
	codeKinds     kindSet = 1<<elf.STT_FUNC | 1<<elf.STT_GNU_IFUNC | 1<<elf.STT_NOTYPE
	variableKinds kindSet = 1 << elf.STT_OBJECT
)

func (k kindSet) has(info byte) bool { return k&(1<<elf.ST_TYPE(info)) != 0 }

// symbolSpans is the one pass over a whole table that a backtrace makes, so it decodes as little as it can.
func (f *File) symbolSpans(table []byte, addressMask uint64, kinds kindSet, visit func(number int, start, size uint64)) {
	layout := f.Layout
	size := f.symbolSize()
	infoAt := f.symbolInfoOffset()
	for number := range len(table) / size {
		raw := table[number*size:]
		if kinds.has(raw[infoAt]) {
			visit(number, layout.Word(raw, symbolValueWord)&addressMask, layout.Word(raw, symbolSizeWord))
		}
	}
}

// decode returns a symbol, and whether it names code.
func (s *Symbols) decode(number int) (symbolEntry, bool) {
	const versionSize, hiddenBit = 2, 0x8000
	if number >= s.tableCount {
		return s.added[number-s.tableCount], true
	}
	entry, ok := s.codeSymbol(s.raw(number))
	if s.versions != nil {
		entry.isHidden = s.file.UintAt(s.versions, uint64(number*versionSize), versionSize)&hiddenBit != 0
	}
	return entry, ok && s.namesCode(entry)
}

// With returns the symbols together with the local functions that their table was stripped of.
func (s *Symbols) With(functions []Symbol) *Symbols {
	all := &Symbols{
		Complete: true, file: s.file, program: s.program,
		table: s.table, tableCount: s.tableCount, names: slices.Clone(s.names), versions: s.versions,
		added: make([]symbolEntry, 0, len(functions)),
	}
	for _, f := range functions {
		all.added = append(all.added, symbolEntry{
			start: f.Start, end: f.End, sized: true, isThumb: f.IsThumb,
			name: uint32(len(all.names)), info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_FUNC),
		})
		all.names = append(all.names, f.Name...)
		all.names = append(all.names, 0)
	}
	return all
}

func (s *Symbols) hasLocalFunction() bool {
	for number := range s.tableCount {
		if entry, isCode := s.decode(number); isCode && entry.info == elf.ST_INFO(elf.STB_LOCAL, elf.STT_FUNC) {
			return true
		}
	}
	return false
}

// symbolInfoOffset is that of the byte with a symbol's type and binding.
func (f *File) symbolInfoOffset() int {
	if f.WordSize == 4 {
		return 12
	}
	return 4
}

func (f *File) symbolKind(raw []byte) (info byte, section elf.SectionIndex) {
	const sectionAfterInfo = 2
	at := f.symbolInfoOffset()
	return raw[at], elf.SectionIndex(f.Order.Uint16(raw[at+sectionAfterInfo:]))
}

// codeSymbol decodes a symbol that lies in code. One without a size ends with its section for now.
func (s *Symbols) codeSymbol(raw []byte) (symbolEntry, bool) {
	f := s.file
	info, index := f.symbolKind(raw)
	entry, kind := symbolEntry{name: f.Order.Uint32(raw), info: info, start: f.Word(raw, symbolValueWord)}, elf.ST_TYPE(info)
	if !codeKinds.has(info) || index == elf.SHN_UNDEF || index >= elf.SHN_LORESERVE {
		return entry, false
	}
	entry.isThumb = entry.start&^f.AddressMask() != 0
	entry.start &= f.AddressMask()
	isDescribed := false
	if f.HasDescriptors() && kind != elf.STT_NOTYPE {
		code := s.program.CodeOf(entry.start)
		isDescribed = code != entry.start
		entry.start = code
		// Old compilers also give the code a symbol, which is the name after a dot.
		if bytes.Equal(elfraw.Slice(s.names, uint64(entry.name), 1), []byte(".")) {
			entry.name++
		}
	}
	var isCode bool
	if int(index) < len(f.elf.Sections) && !isDescribed {
		section := f.elf.Sections[index]
		entry.end, isCode = section.Addr+section.Size, section.Flags&elf.SHF_EXECINSTR != 0 && entry.start >= section.Addr
	} else {
		_, entry.end, isCode = f.CodeAround(entry.start)
	}
	if size := f.Word(raw, symbolSizeWord); size != 0 {
		entry.end, entry.sized = entry.start+size, true
	}
	return entry, isCode
}

// namesCode leaves out assemblers' and annobin's marks, which name no routine.
func (s *Symbols) namesCode(entry symbolEntry) bool {
	if elf.ST_TYPE(entry.info) != elf.STT_NOTYPE {
		return true
	}
	first := elfraw.Slice(s.names, uint64(entry.name), 1)
	return len(first) == 1 && first[0] != 0 && first[0] != '$' && first[0] != '.'
}
