package signature

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"corestack/internal/report"
)

// nameOf falls back on a place in the module, which is the same in every run of one build.
func nameOf(frame *report.Frame) string {
	if frame.Function != "" {
		return plainName(cmp.Or(frame.SignedAs, frame.Function))
	}
	if frame.ModuleAddress != nil {
		return frame.Module + "+" + frame.ModuleAddress.String()
	}
	return cmp.Or(frame.Module, "??")
}

// anonymous matches how gcc, clang, Rust and Go spell a function that has no name, with a number that any edit may change.
var anonymous = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{lambda\([^{}]*\)#\d+\}|\{unnamed type(#\d+)?\}|\$_\d+|\{\{closure\}\}|\{closure#\d+\}|\bfunc\d+(\.\d+)*$`)
})

// cgoHash matches the start of the name of a function that cgo generates. It has a hash of the package's source.
var cgoHash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(_cgo|_cgoexp)_[0-9a-f]{12}_`) })

// plainName drops what differs between instances and builds of one function.
func plainName(name string) string {
	if strings.HasPrefix(name, "_cgo") {
		name = cgoHash().ReplaceAllString(name, "${1}_")
	}
	if !strings.ContainsAny(name, "<{$.") {
		return name
	}
	name = anonymous().ReplaceAllString(name, "{lambda}")
	var plain []byte
	for depth, i := 0, 0; i < len(name); i++ {
		switch c := name[i]; {
		case depth == 0 && strings.HasPrefix(name[i:], "operator"):
			end := len(name) - len(strings.TrimLeft(name[i+len("operator"):], "<>=-"))
			plain, i = append(plain, name[i:end]...), end-1
		case c == '<' && i > 0: // Rust's <T as Trait>::f starts with one
			depth++
		case c == '>' && depth > 0 && name[i-1] != '-':
			depth--
		case depth == 0:
			plain = append(plain, c)
		}
	}
	return strings.TrimRight(string(plain), ": ")
}
