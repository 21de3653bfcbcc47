package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/ulikunitz/xz"

	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// Symbol is a named range of code.
type Symbol struct {
	Name       string
	Start, End uint64
	// IsFunction is false for a plain label, which need not be where calls enter.
	IsFunction bool
}

// Symbols finds the symbol that covers an address.
type Symbols struct {
	// Complete says that the table lists local symbols too, unlike the dynamic one.
	Complete bool

	names   []byte
	entries []symbolEntry // by start, and then in the table's order
}

type symbolEntry struct {
	start, end uint64
	// reach is the highest end up to this entry, which bounds a search backwards.
	reach uint64
	name  uint32
	info  byte
	sized bool
}

// HasSymbolTable reports whether the file has its full symbol table.
func (f *File) HasSymbolTable() bool { return f.elf.SectionByType(elf.SHT_SYMTAB) != nil }

// Symbols indexes the full symbol table, or else the dynamic one. Names are
// decoded only when asked for; debug/elf would allocate every one.
func (f *File) Symbols() *Symbols {
	f.indexed.Do(func() { f.symbols = f.Index(f.symbolTable()) })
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

// Index indexes a table of the file's symbols, which is the full one or the dynamic one.
func (f *File) Index(data, names []byte, isFull bool) *Symbols {
	s, size := &Symbols{names: names}, 8+2*f.WordSize
	s.entries = sortedByStart(func(yield func(symbolEntry) bool) {
		for rest := data; len(rest) >= size; rest = rest[size:] {
			if entry, ok := f.codeSymbol(rest); ok && s.namesCode(entry) && !yield(entry) {
				return
			}
		}
	})
	// The C start-up files, which bring .fini, also bring local functions; strip -x leaves none.
	s.Complete = isFull && (f.elf.Section(".fini") == nil || slices.ContainsFunc(s.entries, isLocalFunction))
	s.arrange()
	return s
}

// With returns the symbols together with the local functions that their table was stripped of.
func (s *Symbols) With(functions []Symbol) *Symbols {
	all := &Symbols{Complete: true, names: slices.Clone(s.names)}
	for _, f := range functions {
		entry := symbolEntry{start: f.Start, end: f.End, sized: true, name: uint32(len(all.names)), info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_FUNC)}
		all.names, all.entries = append(append(all.names, f.Name...), 0), append(all.entries, entry)
	}
	all.entries = sortedByStart(slices.Values(append(all.entries, s.entries...)))
	all.arrange()
	return all
}

// MiniDebugInfo returns the functions in .gnu_debugdata, where Fedora keeps the symbols that it strips.
func (f *File) MiniDebugInfo() ([]Symbol, error) {
	packed, err := f.Section(".gnu_debugdata").Bytes()
	if len(packed) == 0 {
		return nil, err
	}
	in, err := xz.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(in, maxLoaded))
	if err != nil {
		return nil, err
	}
	inner, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return inner.Symbols().Functions(), nil
}

func isLocalFunction(entry symbolEntry) bool {
	return entry.info == elf.ST_INFO(elf.STB_LOCAL, elf.STT_FUNC)
}

func (f *File) symbolKind(raw []byte) (info byte, section elf.SectionIndex) {
	at := 4
	if f.WordSize == 4 {
		at = 12
	}
	return raw[at], elf.SectionIndex(f.Order.Uint16(raw[at+2:]))
}

// codeSymbol decodes a symbol that lies in code. One without a size ends with its section for now.
func (f *File) codeSymbol(raw []byte) (symbolEntry, bool) {
	info, index := f.symbolKind(raw)
	entry, kind := symbolEntry{name: f.Order.Uint32(raw), info: info, start: f.Word(raw, 1)}, elf.ST_TYPE(info)
	if kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC && kind != elf.STT_NOTYPE || index == elf.SHN_UNDEF || index >= elf.SHN_LORESERVE {
		return entry, false
	}
	entry.start &= f.AddressMask()
	var isCode bool
	if int(index) < len(f.elf.Sections) {
		section := f.elf.Sections[index]
		entry.end, isCode = section.Addr+section.Size, section.Flags&elf.SHF_EXECINSTR != 0 && entry.start >= section.Addr
	} else {
		_, entry.end, isCode = f.CodeAround(entry.start)
	}
	if size := f.Word(raw, 2); size != 0 {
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

// arrange ends each symbol without a size at the next symbol. In a table
// without local symbols the next function may be unlisted, so there it covers one byte.
func (s *Symbols) arrange() {
	next := ^uint64(0)
	for i := len(s.entries) - 1; i >= 0; i-- {
		entry := &s.entries[i]
		if i+1 < len(s.entries) && s.entries[i+1].start > entry.start {
			next = s.entries[i+1].start
		}
		if !entry.sized && s.Complete {
			entry.end = min(entry.end, next)
		} else if !entry.sized {
			entry.end = entry.start + 1
		}
	}
	var reach uint64
	for i := range s.entries {
		reach = max(reach, s.entries[i].end)
		s.entries[i].reach = reach
	}
}

// At returns the best symbol that covers addr.
func (s *Symbols) At(addr uint64) (Symbol, bool) {
	var best *symbolEntry
	i := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].start > addr })
	for i--; i >= 0 && s.entries[i].reach > addr; i-- {
		if entry := &s.entries[i]; entry.end > addr && (best == nil || s.compare(entry, best) < 0) {
			best = entry
		}
	}
	if best == nil {
		return Symbol{}, false
	}
	return Symbol{Name: s.name(best), Start: best.start, End: best.end, IsFunction: elf.ST_TYPE(best.info) != elf.STT_NOTYPE}, true
}

// Gap returns the range around addr, which no symbol covers, up to the nearest symbols.
func (s *Symbols) Gap(addr uint64) (start, end uint64) {
	i := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].start > addr })
	if end = ^uint64(0); i < len(s.entries) {
		end = s.entries[i].start
	}
	if i > 0 {
		start = s.entries[i-1].reach
	}
	return start, end
}

// Functions returns the functions by address, each under its best name.
func (s *Symbols) Functions() []Symbol {
	var functions []Symbol
	for i, entry := range s.entries {
		if i > 0 && s.entries[i-1].start == entry.start {
			continue
		}
		if best, ok := s.At(entry.start); ok && best.IsFunction && best.Start == entry.start {
			functions = append(functions, best)
		}
	}
	return functions
}

// compare is given an entry and a later one. It puts first a sized symbol, then the innermost; among aliases the
// one with the fewest leading underscores, then global before weak before local.
func (s *Symbols) compare(a, b *symbolEntry) int {
	nameA, nameB := s.name(a), s.name(b)
	if a.sized != b.sized {
		if a.sized {
			return -1
		}
		return 1
	}
	// Between functions that the linker folded, nothing tells which ran; the last is what LLVM's tools show.
	folded := 0
	if isMangled(nameA) && isMangled(nameB) {
		folded = 1
	}
	return cmp.Or(
		cmp.Compare(b.start, a.start),
		cmp.Compare(leadingUnderscores(nameA), leadingUnderscores(nameB)),
		cmp.Compare(bindingRank(a.info), bindingRank(b.info)),
		folded,
		cmp.Compare(len(nameA), len(nameB)),
		cmp.Compare(nameA, nameB),
	)
}

func (s *Symbols) name(entry *symbolEntry) string {
	return memory.Text(elfraw.Slice(s.names, uint64(entry.name), MaxNameLength))
}

// MaxNameLength bounds a name that is read from a file.
const MaxNameLength = 1 << 16

func isMangled(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")
}

func leadingUnderscores(name string) int { return len(name) - len(strings.TrimLeft(name, "_")) }

func bindingRank(info byte) int {
	switch elf.ST_BIND(info) {
	case elf.STB_LOCAL:
		return 2
	case elf.STB_WEAK:
		return 1
	}
	return 0
}
