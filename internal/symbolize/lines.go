package symbolize

import (
	"corestack/internal/module"
	"corestack/internal/report"
)

// Line is the innermost call that an address stands for.
type Line struct {
	*report.Frame
	// Checksum is the MD5 sum of its source file, or empty.
	Checksum string
}

// Lines returns one for each address.
func Lines(addrs []uint64, modules *module.Set) ([]Line, []report.Warning) {
	names := NewNames(modules, true)
	frames := names.nameAddresses(addrs)
	lines := make([]Line, len(addrs))
	for i, physical := range frames {
		innermost := names.namings[physical].frames[0]
		lines[i] = Line{Frame: innermost, Checksum: names.origins[innermost].call.Checksum}
	}
	return lines, names.Warnings
}
