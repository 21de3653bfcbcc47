package symbolize

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/symbolize/mangling"
)

// Several symbols at one address are either aliases of one function, or functions that were folded. This file tells which.

// mayBeShared reports whether it is worth looking for other functions at an address.
func mayBeShared(m *module.Module, place debuginfo.Place, symbols []object.Symbol) bool {
	if len(symbols) == 0 || len(symbols) == 1 && !place.IsShared {
		return false
	}
	linkerFolds := m.File().MayBeFolded()
	function := functionOf(place)
	switch {
	case function.Language == debuginfo.Assembly: // an assembler describes each alias as a function
		return false
	case function.Name == "" || !linkerFolds:
		return len(distinctFunctions(symbols, linkerFolds)) > 1
	}
	// Every unit that uses an inline function claims the one copy of it.
	if place.IsShared && symbols[0].Binding != object.Weak {
		return true
	}
	identity := symbolIdentity(symbols[0].Name)
	return slices.ContainsFunc(symbols[1:], func(s object.Symbol) bool { return symbolIdentity(s.Name) != identity })
}

// distinctFunctions returns one symbol for each function, as far as the symbols alone can tell.
func distinctFunctions(symbols []object.Symbol, linkerFolds bool) []object.Symbol {
	// Libraries in C give a function a reserved or a weak name beside its own, as malloc has __libc_malloc.
	hasAliases := slices.ContainsFunc(symbols, func(s object.Symbol) bool {
		isAliasLike := strings.HasPrefix(s.Name, "_") || s.Binding == object.Weak || s.Binding == object.Hidden
		return isAliasLike && !isMangled(s.Name)
	})
	best := symbols[0]
	distinct := []object.Symbol{best}
	seen := map[string]bool{symbolIdentity(best.Name): true}
	for _, symbol := range symbols[1:] {
		areMangled := isMangled(best.Name) && isMangled(symbol.Name) && symbol.Binding != object.Hidden
		// gcc folds a function in C only if it is static.
		canBeFolded := linkerFolds || symbol.Binding == object.Local || best.Binding == object.Local
		if !areMangled && (hasAliases || !canBeFolded) {
			continue
		}
		if identity := symbolIdentity(symbol.Name); !seen[identity] && len(distinct) <= maxAlternatives {
			seen[identity] = true
			distinct = append(distinct, symbol)
		}
	}
	return distinct
}

// undefinedFunctions returns the symbols of the functions that are not among those which DWARF defines.
func undefinedFunctions(symbols []object.Symbol, definitions []debuginfo.Place, linkerFolds bool) []object.Symbol {
	return slices.DeleteFunc(distinctFunctions(symbols, linkerFolds), func(symbol object.Symbol) bool {
		// What a linker folds keeps its definition. What a compiler folds may lose it, and then has a mangled or a local name.
		mayHaveLostDefinition := isMangled(symbol.Name) || symbol.Binding == object.Local && !linkerFolds
		isDefined := slices.ContainsFunc(definitions, func(place debuginfo.Place) bool { return mayName(symbol, functionOf(place)) })
		return isDefined || definitions != nil && !mayHaveLostDefinition
	})
}

// distinctDefinitions drops the copies of a function that several units define, and keeps one that has a line.
func distinctDefinitions(places []debuginfo.Place) (distinct []debuginfo.Place) {
	type key struct{ identity, parameters, file string }
	indexes := map[key]int{}
	for _, place := range places {
		function := functionOf(place)
		k := key{identity: identityOf(function), file: baseName(function.DefinedIn)}
		if function.LinkageName == "" {
			k.parameters = function.Parameters
		}
		i, isSeen := indexes[k]
		switch {
		case !isSeen:
			indexes[k] = len(distinct)
			distinct = append(distinct, place)
		case functionOf(distinct[i]).Line == 0 && function.Line != 0:
			distinct[i] = place
		}
	}
	return distinct
}

// functionOf returns the call that a place's others were inlined into, which may be empty.
func functionOf(place debuginfo.Place) debuginfo.Call {
	if len(place.Calls) == 0 {
		return debuginfo.Call{}
	}
	return place.Calls[len(place.Calls)-1]
}

func isMangled(symbol string) bool {
	return object.IsMangled(symbol) || mangling.SourceName(symbol) != ""
}

// symbolIdentity is the same for all the symbols of one source function, such as the variants of a constructor.
func symbolIdentity(symbol string) string {
	symbol = plainSymbol(symbol)
	return cmp.Or(demangledWithParameters(symbol), symbol)
}

func identityOf(function debuginfo.Call) string {
	return symbolIdentity(cmp.Or(function.LinkageName, function.Name))
}

func hasSymbolFor(symbols []object.Symbol, function debuginfo.Call) bool {
	return slices.ContainsFunc(symbols, func(symbol object.Symbol) bool { return mayName(symbol, function) })
}

// symbolFor returns a function's own symbol. That has no name if there is none, or if several may be.
func symbolFor(symbols []object.Symbol, function debuginfo.Call) (found object.Symbol) {
	for _, symbol := range symbols {
		switch {
		case !mayName(symbol, function):
		case found.Name == "":
			found = symbol
		case symbolIdentity(symbol.Name) != symbolIdentity(found.Name):
			return object.Symbol{}
		}
	}
	return found
}

// mayName reports whether a symbol may be a function's. gcc records no mangled name for a C++ function
// with internal linkage, and spells its scopes and template arguments in its own way, so those are not compared.
func mayName(symbol object.Symbol, function debuginfo.Call) bool {
	if function.LinkageName != "" {
		return mayBeSame(symbol.Name, function.LinkageName)
	}
	return unqualified(signedName(symbol.Name)) == unqualified(function.Name)
}

// mayBeSame spares most pairs of symbols the demangler: the variants of a constructor or a destructor differ in one digit.
func mayBeSame(a, b string) bool {
	a, b = plainSymbol(a), plainSymbol(b)
	if len(a) != len(b) {
		return false
	}
	differing := 0
	for i := range len(a) {
		if a[i] != b[i] {
			differing++
		}
	}
	return differing == 0 || differing == 1 && symbolIdentity(a) == symbolIdentity(b)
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
