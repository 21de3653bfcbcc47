// Package all lists the runtimes.
package all

import (
	"corestack/internal/lang"
	"corestack/internal/lang/cxx"
	"corestack/internal/lang/fortran"
	"corestack/internal/lang/glib"
	"corestack/internal/lang/golang"
	"corestack/internal/lang/langenv"
	"corestack/internal/lang/libc"
	"corestack/internal/lang/python"
	"corestack/internal/lang/rust"
	"corestack/internal/lang/sanitizer"
	"corestack/internal/lang/valgrind"
)

// runtimes are asked in this order. The C library comes last, since the others end by calling it.
var runtimes = []func(*lang.Process) lang.Runtime{
	golang.New,
	rust.New,
	sanitizer.New,
	valgrind.New,
	python.New,
	glib.New,
	fortran.New,
	cxx.New,
	langenv.New,
	libc.New,
}

// Runtimes returns them all, for one process. That is nil for z/OS, where only the frames' parts are asked about.
// The functions that match skipped are taken for a runtime of the program's own.
func Runtimes(process *lang.Process, skipped ...lang.Pattern) *lang.Runtimes {
	all := make([]lang.Runtime, len(runtimes))
	for i, newRuntime := range runtimes {
		all[i] = newRuntime(process)
	}
	return lang.NewRuntimes(append(all, lang.Skipping(skipped))...)
}
