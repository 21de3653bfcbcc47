package values

import (
	"slices"
	"strings"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/symbolize"
	"corestack/internal/symbolize/types"
)

// bareSymbol is a variable that no DWARF describes.
type bareSymbol struct {
	name string
	size uint64
}

// symbolsNamed returns the module's global variable of this source name or symbol, or else its static ones.
func symbolsNamed(m *module.Module, name string) (static []object.DataSymbol) {
	word := name[strings.LastIndex(name, ":")+1:]
	for symbol := range m.DataSymbols {
		// Demangling is slow, so it is left to the few symbols that hold the word.
		raw := symbol.Name()
		isNamed := symbol.Is(name) || strings.Contains(raw, word) && symbolize.FunctionName(raw) == name
		isAlias := func(other object.DataSymbol) bool { return other.Start == symbol.Start }
		switch {
		case !isNamed:
		case !symbol.IsLocal:
			return []object.DataSymbol{symbol}
		case !slices.ContainsFunc(static, isAlias):
			static = append(static, symbol)
		}
	}
	return static
}

// symbolValue has no type.
func (s *Scope) symbolValue(m *module.Module, symbol object.DataSymbol) Value {
	home := s.siteOf(m, debuginfo.Node{})
	var piece expr.Piece
	if symbol.IsThreadLocal {
		piece.Number, piece.Err = home.ThreadLocal(symbol.Start)
	} else {
		piece.Number, piece.Err = home.bind(symbol.Start + m.Bias())
	}
	return home.located([]expr.Piece{piece}, &types.Type{})
}
