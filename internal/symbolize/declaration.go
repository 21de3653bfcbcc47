package symbolize

import "cmp"

// Declaration is FunctionName with the parameters that a mangled symbol has, which tell overloads apart.
func Declaration(symbol string) string {
	return cmp.Or(demangledWithParameters(plainSymbol(symbol)), FunctionName(symbol))
}
