// Package fortran knows gfortran's runtime library.
package fortran

import (
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// New returns the library, which needs nothing of the process.
func New(*lang.Process) lang.Runtime { return lang.Runtime{PartOf: partOf} }

func partOf(frame *report.Frame) lang.Part {
	isLibraryFile := strings.HasPrefix(frame.Module, "libgfortran")
	isLibrarySource := strings.Contains(frame.File, "/libgfortran/")
	// No name in Fortran starts with an underscore.
	isLibraryName := lang.HasAnyPrefix(frame.Function, "_gfortran_", "_gfortrani_")
	isLibrary := isLibraryFile || isLibrarySource || isLibraryName
	return lang.Part{IsDependency: isLibrary, JoinsReport: isLibrary}
}
