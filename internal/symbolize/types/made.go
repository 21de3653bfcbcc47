package types

import (
	"fmt"
	"slices"
	"strings"
)

// This file has the types that an expression can name without any DWARF.

// PointerTo returns the type of t's address.
func (table *Table) PointerTo(t *Type) *Type {
	return &Type{table: table, Kind: Pointer, target: t}
}

// Builtin returns one of C's own types, or of those in stdint.h. hasSignedChar says what the CPU's plain char is.
func (table *Table) Builtin(name string, hasSignedChar bool) (*Type, bool) {
	words := strings.Fields(name)
	isUnsigned := slices.Contains(words, "unsigned")
	hasSign := isUnsigned || slices.Contains(words, "signed")
	// These add nothing to the size.
	words = slices.DeleteFunc(words, func(word string) bool { return word == "unsigned" || word == "signed" || word == "int" })

	t := &Type{table: table, name: name, Kind: Integer, IsSigned: !isUnsigned}
	switch strings.Join(words, " ") {
	case "void":
		t.Kind = Void
	case "bool", "_Bool":
		t.Kind = Boolean
		t.size = 1
	case "char":
		t.size = 1
		if !hasSign {
			t.Kind = Character
			t.IsSigned = hasSignedChar
		}
	case "short":
		t.size = 2
	case "":
		t.size = 4
	case "long", "ssize_t", "intptr_t", "ptrdiff_t":
		t.size = table.wordSize
	case "size_t", "uintptr_t":
		t.size = table.wordSize
		t.IsSigned = false
	case "long long":
		t.size = 8
	case "float":
		t.Kind = Float
		t.size = 4
	case "double":
		t.Kind = Float
		t.size = 8
	default:
		return table.fixedWidth(name)
	}
	return t, true
}

func (table *Table) fixedWidth(name string) (*Type, bool) {
	signed, isUnsigned := strings.CutPrefix(name, "u")
	sizeIndex := slices.Index([]string{"int8_t", "int16_t", "int32_t", "int64_t"}, signed)
	if sizeIndex < 0 {
		return nil, false
	}
	return &Type{table: table, name: name, Kind: Integer, IsSigned: !isUnsigned, size: 1 << sizeIndex}, true
}

// Unsigned returns an integer of this many bytes.
func (table *Table) Unsigned(size uint64) *Type {
	return &Type{table: table, name: fmt.Sprintf("uint%d_t", 8*size), Kind: Integer, size: size}
}
