package symbolize

import (
	"errors"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// addressesIn returns the distinct addresses that frames have in their module's file, in order.
func addressesIn(m *module.Module, frames []*walk.Frame) []uint64 {
	addrs := make([]uint64, len(frames))
	for i, frame := range frames {
		addrs[i] = frame.Lookup - m.Bias()
	}
	slices.Sort(addrs)
	return slices.Compact(addrs)
}

func (n *Names) nameModule(m *module.Module, frames []*walk.Frame) (suspects []*walk.Frame) {
	n.warn(m.Warnings(n.wantLines))
	addrs := addressesIn(m, frames)
	places := make([]debuginfo.Place, len(addrs))
	if n.wantLines {
		n.findPlaces(m, addrs, places)
	}
	for _, frame := range frames {
		i, _ := slices.BinarySearch(addrs, frame.Lookup-m.Bias())
		n.namings[frame] = n.nameFrame(frame, m, places[i], n.symbolAt(frame.Lookup))
		if mayBeShared(m, places[i], n.symbolsAt(frame.Lookup)) {
			suspects = append(suspects, frame)
		} else {
			n.addVanished(frame, places[i].Vanished)
		}
	}
	return suspects
}

// findPlaces takes Go code from Go's own table, which is there even when the DWARF is not, and is faster to read.
func (n *Names) findPlaces(m *module.Module, addrs []uint64, places []debuginfo.Place) {
	var others []uint64
	for i, addr := range addrs {
		if function, ok := m.GoFunction(addr); ok {
			places[i] = function.Place(addr)
		} else {
			others = append(others, addr)
		}
	}
	if len(others) == 0 || m.DWARF() == nil {
		return
	}
	found, err := m.Places(others)
	n.warn(DWARFWarnings(m, err))
	for i := range places {
		if places[i].Calls == nil {
			places[i] = found[0]
			found = found[1:]
		}
	}
}

// nameFrame names a frame by what DWARF says of it and by its symbol, either of which may be empty.
func (n *Names) nameFrame(physical *walk.Frame, m *module.Module, place debuginfo.Place, symbol object.Symbol) *naming {
	named := &naming{physical: physical, site: siteOf(n.modules.CPU(), physical, m, place)}
	calls := place.Calls
	if len(calls) == 0 {
		calls = make([]debuginfo.Call, 1)
	}
	for i, call := range calls {
		frame := unnamed(physical)
		frame.Symbol = call.LinkageName
		n.decode("", call).giveTo(frame)
		frame.File, frame.Directory, frame.Line = call.File, call.Directory, call.Line
		frame.Inlined = i < len(calls)-1
		if frame.Inlined {
			frame.Role = report.Program // a trampoline is only the function itself
		}
		frame.MayFollowGap = physical.MayFollowGap && i == 0
		frame.Module = m.Name
		frame.Mismatch = m.IsForced()
		frame.Unproved = m.IsDoubted() || physical.CodeDiffers
		if m.File() != nil {
			frame.ModuleAddress = new(report.Address(physical.PC - m.Bias()))
		}
		n.append(named, frame, call)
	}

	// The symbol table is preferred, so that a function is called the same with and without DWARF.
	frame := named.function()
	start := place.Entry + m.Bias()
	if symbol.Name != "" && (symbol.IsFunction || frame.Function == "") {
		frame.Symbol = symbol.Name
		n.decode(symbol.Name, functionOf(place)).giveTo(frame)
		start = symbol.Start + m.Bias()
	}
	if frame.Function == "" {
		stub, imported := n.modules.StubAround(physical.Lookup)
		frame.Function = stubName(imported)
		start = stub.Start
	}
	if frame.Function != "" && start <= physical.PC {
		frame.Entry = new(report.Address(start))
		frame.Offset = new(report.Offset(physical.PC - start))
	}
	return named
}

// decodedKey is all that a name depends on.
type decodedKey struct {
	symbol, name, linkageName string
	language                  debuginfo.Language
}

// decode returns the name of a symbol, or without one, of a call. Many addresses share a name, and demangling is slow.
func (n *Names) decode(symbol string, call debuginfo.Call) name {
	key := decodedKey{symbol: symbol, name: call.Name, linkageName: call.LinkageName, language: call.Language}
	decoded, isKnown := n.decoded[key]
	switch {
	case isKnown:
		return decoded
	case symbol == "":
		decoded = callName(call)
	default:
		decoded = symbolName(symbol, call)
	}
	n.decoded[key] = decoded
	return decoded
}

// siteOf returns the record of the call or the jump that a frame is at, or nil.
func siteOf(cpu *arch.Arch, frame *walk.Frame, m *module.Module, place debuginfo.Place) *debuginfo.CallSite {
	returnPCs := cpu.RecordedReturns(frame.PC - m.Bias())
	for i, site := range place.Sites {
		if slices.Contains(returnPCs, site.ReturnPC) || site.CallPC == frame.Lookup-m.Bias() {
			return &place.Sites[i]
		}
	}
	return nil
}

// DWARFWarnings says what an error in reading a module's DWARF costs.
func DWARFWarnings(m *module.Module, err error) []report.Warning {
	if err == nil {
		return nil
	}
	if _, isMissing := errors.AsType[*debuginfo.MissingError](err); isMissing {
		return []report.Warning{report.MissingDebugInfo.Warn("inlined calls and names may be missing from %s, since %v; supply it with --search or --debug-dir", m.Name, err)}
	}
	return []report.Warning{report.BadDebugInfo.Warn("the debug information in %s could not all be read, so names or lines may be missing: %v", m.DWARF().Path, err)}
}
