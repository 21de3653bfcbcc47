package symbolize

import (
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Addresses names addresses that are not on a stack.
func Addresses(addrs []uint64, modules *module.Set, wantLines bool) ([]report.NamedAddress, []report.Warning) {
	var frames []*walk.Frame
	for _, addr := range addrs {
		frames = append(frames, &walk.Frame{PC: addr, Lookup: addr})
	}
	names := NewNames(modules, wantLines)
	names.unfold(names.nameAll(frames), nil)
	named := make([]report.NamedAddress, len(addrs))
	for i, physical := range frames {
		named[i] = report.NamedAddress{Address: report.Address(physical.PC), Frames: names.namings[physical].frames}
		for _, frame := range named[i].Frames {
			frame.Role = "" // only a frame on a stack plays one
		}
	}
	return named, names.Warnings
}
