package lang

import (
	"slices"
	"strings"
)

// PlainName drops what the C libraries put before a function's name, which differs between them.
func PlainName(function string) string {
	return strings.TrimLeft(strings.TrimPrefix(function, "__GI_"), "_")
}

// HasAnyPrefix reports whether text starts with one of prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Named returns a test for Frames.IndexOf, which one of these functions passes.
func Named(functions ...string) func(string) bool {
	return func(function string) bool { return slices.Contains(functions, function) }
}

// EndsWith returns a test for Frames.IndexOf.
func EndsWith(suffix string) func(string) bool {
	return func(function string) bool { return strings.HasSuffix(function, suffix) }
}
