package symbolize

import (
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Addresses names addresses that are not on a stack.
func Addresses(addrs []uint64, modules *module.Set, wantLines bool) ([]report.NamedAddress, []report.Warning) {
	names := NewNames(modules, wantLines)
	// Growing these step by step would take a tenth of the time.
	names.symbols = make(map[uint64][]object.Symbol, len(addrs))
	names.namings = make(map[*walk.Frame]*naming, len(addrs))
	names.origins = make(map[*report.Frame]origin, 2*len(addrs))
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
