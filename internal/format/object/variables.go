package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"math"
	"slices"

	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// Variable is a data symbol.
type Variable struct {
	Start, Size uint64
	// name runs on past its end.
	name []byte
}

// Name returns the raw symbol.
func (v Variable) Name() string { return memory.Text(v.name) }

// Is compares the name without decoding it, and whatever its version.
func (v Variable) Is(name string) bool {
	rest, ok := bytes.CutPrefix(v.name, []byte(name))
	return ok && len(rest) > 0 && (rest[0] == 0 || rest[0] == '@')
}

// Variables yields those in the full symbol table, or else the dynamic one.
func (f *File) Variables(yield func(Variable) bool) {
	for symbol := range f.DataSymbols {
		if symbol.IsThreadLocal || symbol.isLabel {
			continue
		}
		if !yield(symbol.Variable) {
			return
		}
	}
}

// VariableAt returns the one of the Variables that holds addr: the one that starts last, and of those the largest.
func (f *File) VariableAt(addr uint64) (Variable, bool) {
	table, names, _ := f.symbolTable()
	f.variablesIndexed.Do(func() {
		low, high := f.loadedRange(elf.PF_R)
		f.variables = newIndex(variableTable{file: f, symbols: table}, low, high)
	})
	found := f.variables.covering(addr)
	if found == nil {
		return Variable{}, false
	}
	best := slices.MaxFunc(found, func(a, b symbolEntry) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	return Variable{Start: best.start, Size: best.end - best.start, name: elfraw.Slice(names, uint64(best.name), MaxNameLength)}, true
}

// variableTable is the indexedTable of a file's Variables.
type variableTable struct {
	file    *File
	symbols []byte
}

func (t variableTable) count() int { return len(t.symbols) / t.file.symbolSize() }

func (t variableTable) spans(visit func(number int, start, size uint64)) {
	t.file.symbolSpans(t.symbols, math.MaxUint64, variableKinds, visit)
}

func (t variableTable) decode(number int) (symbolEntry, bool) {
	f := t.file
	raw := t.symbols[number*f.symbolSize():]
	_, section := f.symbolKind(raw)
	start := f.Word(raw, symbolValueWord)
	entry := symbolEntry{start: start, end: start + f.Word(raw, symbolSizeWord), sized: true, name: f.Order.Uint32(raw)}
	return entry, section != elf.SHN_UNDEF && section != elf.SHN_ABS
}

// HasSymbolName reports whether the file's fullest symbol table has a name that ends so. Linkers let names share their ends.
func (f *File) HasSymbolName(name string) bool {
	_, names, _ := f.symbolTable()
	return bytes.Contains(names, []byte(name+"\x00"))
}
