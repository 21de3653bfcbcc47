package object

import (
	"bytes"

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

// Variables yields those in the full symbol table, or else the dynamic one. Few are ever wanted, so there is no index.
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

// HasSymbolName reports whether the file's fullest symbol table has a name that ends so. Linkers let names share their ends.
func (f *File) HasSymbolName(name string) bool {
	_, names, _ := f.symbolTable()
	return bytes.Contains(names, []byte(name+"\x00"))
}
