package mangling

import (
	"cmp"
	"strings"

	"corestack/internal/format/debuginfo"
)

// FortranModuleName decodes gfortran's __MODULE_MOD_NAME, whose own names are in lower case. It returns nothing for another symbol.
func FortranModuleName(symbol string) string {
	rest, hasPrefix := strings.CutPrefix(symbol, "__")
	module, name, isInModule := strings.Cut(rest, "_MOD_")
	if !hasPrefix || !isInModule || module == "" || name == "" || module != strings.ToLower(module) {
		return ""
	}
	return module + "::" + name
}

// fortranName takes from DWARF what a symbol does not tell: that MAIN__ is the program solver, or that relax_ is relax.
func fortranName(symbol string, function debuginfo.Call) string {
	return cmp.Or(FortranModuleName(symbol), function.Name)
}
