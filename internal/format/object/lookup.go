package object

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"
)

func (s *Symbols) index() []symbolEntry {
	s.indexed.Do(func() {
		s.scans.Store(maxScans)
		if s.table != nil {
			s.entries = sortedByStart(s.inTable)
		}
		s.arrange()
	})
	return s.entries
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

// scan returns the symbols that have a size and cover addr, the last first. None without a size could be better.
func (s *Symbols) scan(addr uint64) (found []symbolEntry) {
	f := s.file
	layout, size, mask := f.Layout, f.symbolSize(), f.AddressMask()
	hasDescriptors := f.HasDescriptors()
	for at := len(s.table) - size; at >= 0; at -= size {
		if raw := s.table[at:]; hasDescriptors || addr-layout.Word(raw, 1)&mask < layout.Word(raw, 2) {
			entry, ok := s.entryAt(at)
			if ok && entry.sized && entry.start <= addr && addr < entry.end {
				found = append(found, entry)
			}
		}
	}
	return found
}

func (s *Symbols) search(addr uint64) (found []symbolEntry) {
	entries := s.index()
	i := sort.Search(len(entries), func(i int) bool { return entries[i].start > addr })
	for i--; i >= 0 && entries[i].reach > addr; i-- {
		if entries[i].end > addr {
			found = append(found, entries[i])
		}
	}
	return found
}

// covering returns the symbols that cover addr, the best first.
func (s *Symbols) covering(addr uint64) (found []symbolEntry) {
	if s.table != nil && s.scans.Add(1) <= maxScans {
		found = s.scan(addr)
	}
	if found == nil {
		found = s.search(addr)
	}
	if len(found) > 1 {
		found = s.withoutSuperseded(found)
	}
	for i := 1; i < len(found); i++ {
		if s.compare(&found[i], &found[0]) < 0 {
			found[0], found[i] = found[i], found[0]
		}
	}
	return found
}

// withoutSuperseded drops the hidden versions of a function that is also exported under a current name.
func (s *Symbols) withoutSuperseded(entries []symbolEntry) []symbolEntry {
	var exported []uint64
	for i := range entries {
		if entry := &entries[i]; entry.sized && s.binding(entry) < Hidden {
			exported = append(exported, entry.start)
		}
	}
	return slices.DeleteFunc(entries, func(entry symbolEntry) bool {
		return s.binding(&entry) == Hidden && slices.Contains(exported, entry.start)
	})
}

// At returns the best symbol that covers addr.
func (s *Symbols) At(addr uint64) (Symbol, bool) {
	found := s.covering(addr)
	if found == nil {
		return Symbol{}, false
	}
	return s.symbolOf(&found[0]), true
}

// AllAt returns the symbol that At does, and then the other functions of the same start and size.
func (s *Symbols) AllAt(addr uint64) (symbols []Symbol) {
	found := s.covering(addr)
	for i := range found {
		symbol := s.symbolOf(&found[i])
		if i == 0 || symbol.IsFunction && symbol.Start == symbols[0].Start && symbol.End == symbols[0].End {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

func (s *Symbols) symbolOf(entry *symbolEntry) Symbol {
	return Symbol{
		Name: s.name(entry), Start: entry.start, End: entry.end,
		IsFunction: elf.ST_TYPE(entry.info) != elf.STT_NOTYPE, IsThumb: entry.isThumb, Binding: s.binding(entry),
	}
}

// Gap returns the range around addr, which no symbol covers, up to the nearest symbols.
func (s *Symbols) Gap(addr uint64) (start, end uint64) {
	entries := s.index()
	i := sort.Search(len(entries), func(i int) bool { return entries[i].start > addr })
	if end = ^uint64(0); i < len(entries) {
		end = entries[i].start
	}
	if i > 0 {
		start = entries[i-1].reach
	}
	return start, end
}

// Functions returns the functions by address, each under its best name.
func (s *Symbols) Functions() []Symbol {
	var functions []Symbol
	entries := s.index()
	for i, entry := range entries {
		if i > 0 && entries[i-1].start == entry.start {
			continue
		}
		if best, ok := s.At(entry.start); ok && best.IsFunction && best.Start == entry.start {
			functions = append(functions, best)
		}
	}
	return functions
}

// compare is given an entry and a later one. It puts first a sized symbol, then the innermost; among aliases the
// one with the fewest leading underscores, then the one with the earliest Binding.
func (s *Symbols) compare(a, b *symbolEntry) int {
	nameA, nameB := s.name(a), s.name(b)
	if a.sized != b.sized {
		if a.sized {
			return -1
		}
		return 1
	}
	// Of mangled names for the same code, the last is what LLVM's tools show.
	folded := 0
	if IsMangled(nameA) && IsMangled(nameB) {
		folded = 1
	}
	return cmp.Or(
		cmp.Compare(b.start, a.start),
		cmp.Compare(leadingUnderscores(nameA), leadingUnderscores(nameB)),
		cmp.Compare(s.binding(a), s.binding(b)),
		folded,
		cmp.Compare(len(nameA), len(nameB)),
		cmp.Compare(nameA, nameB),
		cmp.Compare(b.end, a.end), // an old compiler gives a descriptor's symbol the descriptor's size
	)
}

func (s *Symbols) name(entry *symbolEntry) string {
	return NameAt(s.names, uint64(entry.name))
}

func leadingUnderscores(name string) int { return len(name) - len(strings.TrimLeft(name, "_")) }

func (s *Symbols) binding(entry *symbolEntry) Binding {
	switch bind := elf.ST_BIND(entry.info); {
	case bind == elf.STB_LOCAL:
		return Local
	// A full table spells a default version with @@, and a hidden one with @.
	case entry.isHidden || strings.Count(s.name(entry), "@") == 1:
		return Hidden
	case bind == elf.STB_WEAK:
		return Weak
	}
	return Global
}
