package object

import (
	"strings"

	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// MaxNameLength bounds a name that is read from a file.
const MaxNameLength = 1 << 16

// IsMangled reports whether a symbol is in the scheme of C++ or Rust.
func IsMangled(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")
}

// NameAt returns the name at an offset in a table of strings.
func NameAt(table []byte, offset uint64) string {
	return memory.Text(elfraw.Slice(table, offset, MaxNameLength))
}
