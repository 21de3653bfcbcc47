package symbolize

import (
	"strings"

	"corestack/internal/walk"
)

// stubName names a PLT stub after the function that it leads to, as gdb does.
func stubName(imported string) string {
	if imported == "" {
		return ""
	}
	return signedName(imported) + "@plt"
}

// importOfStubSymbol returns the function that a stub leads to, if a symbol is one that a linker gives its stubs.
func importOfStubSymbol(symbol string) string {
	if !strings.Contains(symbol, "plt") {
		return ""
	}
	// POWER's, from GNU ld and from lld.
	for _, mark := range []string{".plt_call.", ".plt_call32.", ".plt_pic32."} {
		if _, imported, ok := strings.Cut(symbol, mark); ok {
			return imported
		}
	}
	if imported, ok := strings.CutPrefix(symbol, "__plt_"); ok {
		return imported
	}
	// mold's.
	imported, suffix, _ := strings.Cut(symbol, "$")
	if suffix == "plt" || suffix == "pltgot" {
		return imported
	}
	return ""
}

type calledAsKey struct {
	named *naming
	name  string
}

// withCalledAs gives a nameless frame the name that the first of its callers called.
func (n *Names) withCalledAs(named *naming, callers []*walk.Frame) *naming {
	if named.function().Function != "" || len(callers) == 0 {
		return named
	}
	key := calledAsKey{named: named, name: n.calledName(link{callee: named.physical, caller: callers[0]})}
	if key.name == "" {
		return named
	}
	if n.calledAs[key] == nil {
		n.calledAs[key] = n.cloneNaming(named)
		n.calledAs[key].function().CalledAs = FunctionName(key.name)
	}
	return n.calledAs[key]
}
