// Package all lists the runtimes.
package all

import (
	"corestack/internal/lang"
	"corestack/internal/lang/cxx"
	"corestack/internal/lang/golang"
	"corestack/internal/lang/langenv"
	"corestack/internal/lang/libc"
	"corestack/internal/lang/rust"
)

// runtimes are asked in this order. The C library comes last, since the others end by calling it.
var runtimes = []func(*lang.Process) lang.Runtime{
	golang.New,
	rust.New,
	cxx.New,
	langenv.New,
	libc.New,
}

// Runtimes returns them all, for one process. That is nil for z/OS, where only the frames' parts are asked about.
func Runtimes(process *lang.Process) *lang.Runtimes {
	all := make([]lang.Runtime, len(runtimes))
	for i, newRuntime := range runtimes {
		all[i] = newRuntime(process)
	}
	return lang.NewRuntimes(all...)
}
