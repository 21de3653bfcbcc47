package symbolize

import (
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Addresses names addresses that are not on a stack.
func Addresses(addrs []uint64, modules *module.Set, wantLines bool) ([]report.NamedAddress, []report.Warning) {
	names := NewNames(modules, wantLines)
	frames := names.nameAddresses(addrs)
	named := make([]report.NamedAddress, len(addrs))
	for i, physical := range frames {
		named[i] = report.NamedAddress{Address: report.Address(physical.PC), Frames: names.namings[physical].frames}
		for _, frame := range named[i].Frames {
			frame.Role = "" // only a frame on a stack plays one
		}
	}
	return named, names.Warnings
}

// nameAddresses returns a frame for each, whose naming is then known.
func (n *Names) nameAddresses(addrs []uint64) []*walk.Frame {
	frames := make([]*walk.Frame, len(addrs))
	for i, addr := range addrs {
		frames[i] = &walk.Frame{PC: addr, Lookup: addr}
	}
	n.unfold(n.nameAll(frames), nil)
	return frames
}
