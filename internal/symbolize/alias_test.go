package symbolize

import (
	"testing"

	"corestack/internal/format/object"
)

func TestAliasesAreOneFunction(t *testing.T) {
	global := func(name string) object.Symbol { return object.Symbol{Name: name, Binding: object.Global} }
	weak := func(name string) object.Symbol { return object.Symbol{Name: name, Binding: object.Weak} }
	local := func(name string) object.Symbol { return object.Symbol{Name: name, Binding: object.Local} }
	for _, c := range []struct {
		symbols     []object.Symbol
		linkerFolds bool
		functions   int
	}{
		{symbols: []object.Symbol{global("malloc"), global("__libc_malloc"), local("__malloc")}, linkerFolds: true, functions: 1},
		{symbols: []object.Symbol{global("raise"), weak("gsignal")}, linkerFolds: true, functions: 1},
		{symbols: []object.Symbol{weak("_ZN4NodeC1Ei"), weak("_ZN4NodeC2Ei")}, linkerFolds: true, functions: 1},
		{symbols: []object.Symbol{global("parse"), local("parse.localalias")}, functions: 1},
		{symbols: []object.Symbol{global("apple"), global("pear")}, functions: 1},
		{symbols: []object.Symbol{global("apple"), global("pear")}, linkerFolds: true, functions: 2},
		{symbols: []object.Symbol{local("apple"), local("pear")}, functions: 2},
		{symbols: []object.Symbol{weak("_ZN5Apple3getEv"), weak("_ZN4Pear3getEv")}, functions: 2},
		{symbols: []object.Symbol{global("_Z3geti"), global("_Z3getj")}, linkerFolds: true, functions: 2},
	} {
		if got := distinctFunctions(c.symbols, c.linkerFolds); len(got) != c.functions {
			t.Errorf("%v are %d functions, want %d", c.symbols, len(got), c.functions)
		}
	}
}
