package symbolize

import (
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Line is the innermost call that an address stands for.
type Line struct {
	*report.Frame
	// Checksum is the MD5 sum of its source file, or empty.
	Checksum string
}

// Lines returns one for each address.
func Lines(addrs []uint64, modules *module.Set) ([]Line, []report.Warning) {
	frames := make([]*walk.Frame, len(addrs))
	for i, addr := range addrs {
		frames[i] = &walk.Frame{PC: addr, Lookup: addr}
	}
	names := NewNames(modules, true)
	names.unfold(names.nameAll(frames), nil)
	lines := make([]Line, len(addrs))
	for i, physical := range frames {
		innermost := names.namings[physical].frames[0]
		lines[i] = Line{Frame: innermost, Checksum: names.origins[innermost].call.Checksum}
	}
	return lines, names.Warnings
}
