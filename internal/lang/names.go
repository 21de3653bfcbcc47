package lang

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// PlainName drops what the C libraries put before a function's name, which differs between them.
func PlainName(function string) string {
	return strings.TrimLeft(strings.TrimPrefix(function, "__GI_"), "_")
}

// HasAnyPrefix reports whether text starts with one of prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// ContainsAny reports whether text holds one of parts.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// IsText reports whether some bytes are a message: UTF-8 that can be printed, and is not blank.
func IsText(text string) bool {
	isBinary := func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) }
	return strings.TrimSpace(text) != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, isBinary)
}

// Named returns a test for Frames.IndexOf, which one of these functions passes.
func Named(functions ...string) func(string) bool {
	return func(function string) bool { return slices.Contains(functions, function) }
}

// EndsWith returns a test for Frames.IndexOf.
func EndsWith(suffix string) func(string) bool {
	return func(function string) bool { return strings.HasSuffix(function, suffix) }
}
