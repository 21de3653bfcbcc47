package object

import (
	"cmp"
	"debug/elf"
	"math"
	"slices"
	"strings"
)

func (s *Symbols) index() *index {
	s.indexed.Do(func() {
		var low, high uint64
		if s.file != nil {
			low, high = s.file.loadedRange(elf.PF_X)
		}
		s.byAddress = newIndex(s, low, high)
	})
	return s.byAddress
}

// nearest returns the symbols with the highest start at or before addr. One without a size ends at the next symbol.
// In a table without local symbols the next function may be unlisted, so there it covers one byte.
func (s *Symbols) nearest(addr uint64) []symbolEntry {
	entries := s.index().nearest(addr)
	for i := range entries {
		entry := &entries[i]
		if entry.sized {
			continue
		}
		if s.Complete {
			entry.end = min(entry.end, s.index().nextStart(addr))
		} else {
			entry.end = entry.start + 1
		}
	}
	return entries
}

// covering returns the symbols that cover addr, the best first. Those without a size count only if no other does.
func (s *Symbols) covering(addr uint64) []symbolEntry {
	found := s.index().covering(addr)
	if found == nil {
		found = slices.DeleteFunc(s.nearest(addr), func(entry symbolEntry) bool { return entry.end <= addr })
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
	if len(found) == 0 {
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
	before := s.nearest(addr)
	if before != nil {
		// A longer symbol may enclose the nearest.
		before = append(before, s.index().covering(before[0].start)...)
	}
	for _, entry := range before {
		start = max(start, entry.end)
	}
	return start, s.index().nextStart(addr)
}

// Functions returns the functions by address, each under its best name.
func (s *Symbols) Functions() []Symbol {
	var functions []Symbol
	previous := uint64(math.MaxUint64)
	for entry := range s.index().all {
		if entry.start == previous {
			continue
		}
		previous = entry.start
		if best, ok := s.At(entry.start); ok && best.IsFunction && best.Start == entry.start {
			functions = append(functions, best)
		}
	}
	return functions
}

// compare is given an entry and a later one. It puts first the innermost; among aliases the
// one with the fewest leading underscores, then the one with the earliest Binding.
func (s *Symbols) compare(a, b *symbolEntry) int {
	nameA, nameB := s.name(a), s.name(b)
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
