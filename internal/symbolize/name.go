package symbolize

import (
	"cmp"
	"strings"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
	"corestack/internal/report"
	"corestack/internal/symbolize/mangling"
)

// FunctionName returns the source name behind a symbol: qualified and with
// template arguments, but with no parameters, ABI tag, hash, version or clone suffix.
func FunctionName(symbol string) string { return symbolName(symbol, debuginfo.Call{}).shown }

// name is a function's name for people, and that for a signature.
type name struct{ shown, signed string }

// giveTo names a frame.
func (n name) giveTo(frame *report.Frame) {
	frame.Function = n.shown
	frame.SignedAs = ""
	if n.signed != n.shown {
		frame.SignedAs = n.signed
	}
}

// symbolName decodes a symbol with the help of what DWARF says of the function, which may be nothing.
func symbolName(symbol string, function debuginfo.Call) name {
	signed := signedName(symbol)
	decoded := cmp.Or(stubName(importOfStubSymbol(symbol)), mangling.SourceNameOf(plainSymbol(symbol), function))
	return name{shown: cmp.Or(bounded(decoded), signed), signed: signed}
}

// signedName is a function's name in a signature. Users store those, so it decodes only the schemes that their version does.
func signedName(symbol string) string {
	symbol = plainSymbol(symbol)
	return bounded(cmp.Or(demangled(symbol), mangling.FortranModuleName(symbol), symbol))
}

// plainSymbol drops a symbol's version and clone suffix.
func plainSymbol(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "@")
	return withoutCloneSuffix(strings.TrimSuffix(symbol, ".abi0"))
}

// callName prefers the mangled name, which is qualified. In C a linkage name
// is only an assembler label, like glibc's __GI_raise.
func callName(call debuginfo.Call) name {
	signed := bounded(cmp.Or(demangled(call.LinkageName), mangling.FortranModuleName(call.LinkageName), call.Name, call.LinkageName))
	decoded := mangling.SourceNameOf(cmp.Or(call.LinkageName, call.Name), call)
	return name{shown: cmp.Or(bounded(decoded), signed), signed: signed}
}

// bounded marks a name that has reached the limit, where whatever gave it has cut it.
func bounded(name string) string {
	if len(name) < object.MaxNameLength {
		return name
	}
	return strings.ToValidUTF8(name[:object.MaxNameLength-len(ellipsis)], "?") + ellipsis
}

const ellipsis = "..."

// IsCurtailed reports whether a limit has cut a frame's name, or left it mangled.
func IsCurtailed(frame *report.Frame) bool {
	name := frame.Function
	return len(name) > maxMangled && strings.HasSuffix(name, ellipsis) || isBeyondDemangling(name)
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

// ZOSFunctionName is FunctionName for z/OS, where @ and . are parts of names,
// and where XL C++ stores its names demangled, with their parameters.
func ZOSFunctionName(symbol string) string {
	return bounded(cmp.Or(demangled(symbol), withoutParameters(symbol)))
}

func withoutParameters(symbol string) string {
	depth := 0
	for i := 0; i < len(symbol); i++ {
		switch rest := symbol[i:]; {
		case strings.HasPrefix(rest, "operator()"):
			i += len("operator()") - 1
		case strings.HasPrefix(rest, "operator"):
			i += len(rest) - len(strings.TrimLeft(rest[len("operator"):], "<>=-")) - 1
		case strings.HasPrefix(rest, "(anonymous namespace)"):
		case rest[0] == '<':
			depth++
		case rest[0] == '>':
			depth--
		case rest[0] == '(' && depth == 0 && i > 0:
			return symbol[:i]
		}
	}
	return symbol
}
