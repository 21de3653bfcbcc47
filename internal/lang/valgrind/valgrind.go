// Package valgrind knows the libraries that valgrind loads into a program, which replace malloc, strlen and the like.
package valgrind

import (
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// New returns valgrind's part of a process.
func New(*lang.Process) lang.Runtime { return lang.Runtime{PartOf: partOf} }

// partOf takes them for the C library, so that their caller is blamed as it is without valgrind.
func partOf(frame *report.Frame) lang.Part {
	isReplacement := strings.HasPrefix(frame.Module, "vgpreload_")
	return lang.Part{IsLibrary: isReplacement, IsCLibrary: isReplacement}
}
