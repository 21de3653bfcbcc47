package symbolize

import (
	"slices"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
)

// symbolIndex finds which of the symbols at one address belong to a function that DWARF describes. There can be thousands of each.
type symbolIndex struct {
	// byLength goes by the length of the plain symbol, which the variants of a constructor share.
	byLength map[int][]object.Symbol
	// byName goes by the unqualified name.
	byName map[string][]object.Symbol
}

func newSymbolIndex(symbols []object.Symbol) *symbolIndex {
	index := &symbolIndex{byLength: map[int][]object.Symbol{}, byName: map[string][]object.Symbol{}}
	isSeen := map[string]bool{}
	for _, symbol := range symbols {
		if isSeen[symbol.Name] {
			continue
		}
		isSeen[symbol.Name] = true
		length := len(plainSymbol(symbol.Name))
		index.byLength[length] = append(index.byLength[length], symbol)
		name := unqualified(signedName(symbol.Name))
		index.byName[name] = append(index.byName[name], symbol)
	}
	return index
}

// candidates returns the symbols that may be a function's. gcc records no mangled name for a C++ function
// with internal linkage, and spells its scopes and template arguments in its own way, so those are not compared.
func (x *symbolIndex) candidates(function debuginfo.Call) (found []object.Symbol) {
	if function.LinkageName == "" {
		return x.byName[unqualified(function.Name)]
	}
	wanted := plainSymbol(function.LinkageName)
	for _, symbol := range x.byLength[len(wanted)] {
		if isSameFunction(symbol.Name[:len(wanted)], wanted) {
			found = append(found, symbol)
		}
	}
	return found
}

func (x *symbolIndex) has(function debuginfo.Call) bool { return x.candidates(function) != nil }

// own returns a function's symbol. That has no name if there is none, or if those of several functions may be.
func (x *symbolIndex) own(function debuginfo.Call) object.Symbol {
	found := x.candidates(function)
	if found == nil {
		return object.Symbol{}
	}
	identity := symbolIdentity(found[0].Name)
	if slices.ContainsFunc(found[1:], func(other object.Symbol) bool { return symbolIdentity(other.Name) != identity }) {
		return object.Symbol{}
	}
	return found[0]
}

// isSameFunction compares plain symbols of one length. The variants of a constructor or a
// destructor differ in one digit, which spares most pairs the demangler.
func isSameFunction(a, b string) bool {
	for i := range len(a) {
		if a[i] != b[i] {
			isVariant := i > 0 && (a[i-1] == 'C' || a[i-1] == 'D') && a[i+1:] == b[i+1:]
			return isVariant && symbolIdentity(a) == symbolIdentity(b)
		}
	}
	return true
}

// unqualified returns a name without its scopes and template arguments.
func unqualified(name string) string {
	var plain []rune
	depth := 0
	for _, c := range name {
		switch {
		case c == '<':
			depth++
		case c == '>' && depth > 0:
			depth--
		case c == ':' && depth == 0:
			plain = plain[:0]
		case depth == 0:
			plain = append(plain, c)
		}
	}
	return string(plain)
}
