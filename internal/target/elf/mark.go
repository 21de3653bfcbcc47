package elf

import "corestack/internal/core"

// mark returns what `run` said of the process as it dumped it, if it did.
func (a *analysis) mark() core.Mark {
	return a.Dump.Signal.Mark
}
