package symbolize

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxNameBits bounds a demangled name at 64 KiB; substitutions can make one grow exponentially.
const maxNameBits = 16

// FunctionName returns the source name behind a symbol: qualified and with
// template arguments, but with no parameters, ABI tag, hash, version or clone suffix.
func FunctionName(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "@")
	symbol = withoutCloneSuffix(symbol)
	if name, ok := demangled(symbol); ok {
		return name
	}
	return symbol
}

func demangled(symbol string) (name string, ok bool) {
	defer func() {
		if recover() != nil {
			name, ok = "", false
		}
	}()
	if !strings.HasPrefix(symbol, "_Z") && !strings.HasPrefix(symbol, "_R") {
		return "", false
	}
	name, err := demangle.ToString(symbol, demangle.NoParams, demangle.NoEnclosingParams, demangle.NoABITags, demangle.MaxLength(maxNameBits))
	return name, err == nil
}

// withoutCloneSuffix cuts at the first mark of a compiler's copy of a function.
// Other dots stay: Go's names are full of them.
func withoutCloneSuffix(symbol string) string {
	parts := strings.Split(symbol, ".")
	for i := 1; i < len(parts); i++ {
		numbered := i+1 < len(parts) && strings.Trim(parts[i+1], "0123456789") == ""
		switch parts[i] {
		case "cold", "localalias":
		case "isra", "constprop", "part", "lto_priv", "llvm", "__uniq", "specialized", "clone":
			if !numbered {
				continue
			}
		default:
			continue
		}
		return strings.Join(parts[:i], ".")
	}
	return symbol
}
