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
	// Go's table describes one function for each address.
	if _, isGo := m.GoFunction(symbols[0].Start); isGo {
		return false
	}
	linkerFolds := m.File().MayBeFolded()
	function := functionOf(place)
	best := symbols[0]
	// Static functions of two files can have one name.
	isNamesake := func(other object.Symbol) bool {
		isLocalAlias := strings.Contains(other.Name, ".localalias")
		return other.Binding == object.Local && !isLocalAlias && withoutCloneSuffix(other.Name) == withoutCloneSuffix(best.Name)
	}
	switch {
	case function.Language == debuginfo.Assembly: // an assembler describes each alias as a function
		return false
	case function.Name != "" && best.Binding == object.Local && slices.ContainsFunc(symbols[1:], isNamesake):
		return true
	case function.Name == "" || !linkerFolds:
		return len(distinctFunctions(symbols, linkerFolds)) > 1
	case place.IsShared && best.Binding != object.Weak: // every unit that uses an inline function claims the one copy of it
		return true
	}
	identity := symbolIdentity(best.Name)
	return slices.ContainsFunc(symbols[1:], func(other object.Symbol) bool { return symbolIdentity(other.Name) != identity })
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
		if len(distinct) > maxAlternatives {
			break
		}
		areMangled := isMangled(best.Name) && isMangled(symbol.Name) && symbol.Binding != object.Hidden
		// gcc folds a function in C only if it is static.
		canBeFolded := linkerFolds || symbol.Binding == object.Local || best.Binding == object.Local
		if !areMangled && (hasAliases || !canBeFolded) {
			continue
		}
		if identity := symbolIdentity(symbol.Name); !seen[identity] {
			seen[identity] = true
			distinct = append(distinct, symbol)
		}
	}
	return distinct
}

// undefinedFunctions returns the symbols of the functions that are not among those which DWARF defines.
func undefinedFunctions(symbols []object.Symbol, definitions []debuginfo.Place, linkerFolds bool) []object.Symbol {
	distinct := distinctFunctions(symbols, linkerFolds)
	if definitions == nil {
		return distinct
	}
	index := newSymbolIndex(distinct)
	isDefined := map[string]bool{}
	for _, place := range definitions {
		for _, symbol := range index.candidates(functionOf(place)) {
			isDefined[symbol.Name] = true
		}
	}
	return slices.DeleteFunc(distinct, func(symbol object.Symbol) bool {
		// What a linker folds keeps its definition. What a compiler folds may lose it, and then has a mangled or a local name.
		mayHaveLostDefinition := isMangled(symbol.Name) || symbol.Binding == object.Local && !linkerFolds
		// Among several functions, a limit may have ended the search.
		return isDefined[symbol.Name] || !mayHaveLostDefinition && len(definitions) == 1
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
			k.file = function.DefinedIn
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
