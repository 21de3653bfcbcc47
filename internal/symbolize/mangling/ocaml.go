package mangling

import (
	"net/url"
	"strings"
)

// ocamlName decodes camlModule__name_123, which is camlModule.name_123 from OCaml 5.1 on. The number only makes it unique.
func ocamlName(symbol string) string {
	rest, hasPrefix := strings.CutPrefix(symbol, "caml")
	if !hasPrefix || rest == "" || rest[0] < 'A' || rest[0] > 'Z' {
		return ""
	}
	name := strings.ReplaceAll(rest, "__", ".")
	if !strings.Contains(name, ".") {
		return ""
	}
	if unnumbered, isNumbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "_"); isNumbered {
		name = unnumbered
	}
	// An operator's characters are escaped as in a URL, but with a dollar sign.
	if unescaped, err := url.PathUnescape(strings.ReplaceAll(name, "$", "%")); err == nil {
		return unescaped
	}
	return name
}
