// Package mangling gives the source names behind the symbols of Fortran, Ada, D, Pascal and OCaml. Each language has its own file.
package mangling

import (
	"cmp"

	"corestack/internal/format/debuginfo"
)

// SourceName decodes a symbol whose spelling shows its language. It returns nothing for any other.
func SourceName(symbol string) string {
	return cmp.Or(FortranModuleName(symbol), adaLibraryName(symbol), dName(symbol), pascalName(symbol), ocamlName(symbol))
}

// SourceNameOf is SourceName for a function that DWARF describes. It also knows the symbols that look like C's.
func SourceNameOf(symbol string, function debuginfo.Call) string {
	switch function.Language {
	case debuginfo.Ada:
		return adaName(symbol)
	case debuginfo.Fortran:
		return fortranName(symbol, function)
	default:
		return SourceName(symbol)
	}
}
