package symbolize

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxNameBits bounds a demangled name at 64 KiB; substitutions can make one grow exponentially.
const maxNameBits = 16

// FunctionName returns the source name behind a symbol: qualified and with
// template arguments, but with no parameters, ABI tag, hash, version or clone suffix.
func FunctionName(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "@")
	symbol = withoutCloneSuffix(strings.TrimSuffix(symbol, ".abi0"))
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
	name, err := demangle.ToString(keepingRustUnderscores(symbol), demangle.NoParams, demangle.NoEnclosingParams, demangle.NoABITags, demangle.MaxLength(maxNameBits))
	return name, err == nil
}

// keepingRustUnderscores doubles the underscore that starts a part of a name in Rust's older
// scheme. Only one before a $ is an escape, but the demangler drops the first of any.
func keepingRustUnderscores(symbol string) string {
	const hashLength = len("17h0123456789abcdefE")
	rest, ok := strings.CutPrefix(symbol, "_ZN")
	if !ok || len(rest) < hashLength || !strings.HasPrefix(rest[len(rest)-hashLength:], "17h") {
		return symbol
	}
	kept := []byte("_ZN")
	for rest != "E" {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		length, err := strconv.Atoi(rest[:digits])
		if err != nil || length >= len(rest)-digits {
			return symbol
		}
		part := rest[digits:][:length]
		if rest = rest[digits+length:]; strings.HasPrefix(part, "_") && !strings.HasPrefix(part, "_$") {
			part = "_" + part
		}
		kept = append(strconv.AppendInt(kept, int64(len(part)), 10), part...)
	}
	return string(kept) + rest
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
