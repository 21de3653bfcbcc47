// Package symbolize turns physical frames into named ones, with their inlined
// calls, files and lines. Each distinct address is resolved once.
package symbolize

import (
	"errors"
	"slices"

	"corestack/internal/format/debuginfo"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Result is the names for a set of stacks.
type Result struct {
	// Frames gives the calls that each physical frame stands for, innermost first.
	Frames map[*walk.Frame][]*report.Frame
	// Calls is what DWARF says of those, if anything.
	Calls map[*walk.Frame][]debuginfo.Call
	// Warnings concern the modules that the stacks run through.
	Warnings []report.Warning
}

// Stacks names all the frames of stacks. Without wantLines it reads only symbol tables.
func Stacks(stacks []walk.Stack, modules *module.Set, wantLines bool) Result {
	result := Result{Frames: map[*walk.Frame][]*report.Frame{}, Calls: map[*walk.Frame][]debuginfo.Call{}}
	byModule := map[*module.Module][]*walk.Frame{}
	for _, stack := range stacks {
		for i, frame := range stack.Frames {
			if i > 0 && frame == stack.Frames[i-1] || result.Frames[frame] != nil {
				continue
			}
			result.Frames[frame] = []*report.Frame{unnamed(frame)}
			m := modules.At(frame.Lookup)
			byModule[m] = append(byModule[m], frame)
		}
	}
	for _, m := range modules.All {
		if frames := byModule[m]; len(frames) > 0 {
			result.nameModule(m, frames, wantLines)
		}
	}
	return result
}

func unnamed(frame *walk.Frame) *report.Frame {
	f := &report.Frame{PC: new(report.Address(frame.PC)), Method: frame.Method, Trust: frame.Trust, MayFollowGap: frame.MayFollowGap}
	if frame.IsTrampoline {
		f.Role = report.Trampoline
	}
	return f
}

func (r *Result) nameModule(m *module.Module, frames []*walk.Frame, wantLines bool) {
	r.Warnings = append(r.Warnings, m.Warnings(wantLines)...)
	addrs := make([]uint64, len(frames))
	for i, frame := range frames {
		addrs[i] = frame.Lookup - m.Bias()
	}
	slices.Sort(addrs)
	addrs = slices.Compact(addrs)

	places := make([]debuginfo.Place, len(addrs))
	if wantLines {
		r.findPlaces(m, addrs, places)
	}
	for _, frame := range frames {
		i, _ := slices.BinarySearch(addrs, frame.Lookup-m.Bias())
		r.Frames[frame] = named(frame, m, places[i])
		r.Calls[frame] = places[i].Calls
	}
}

// findPlaces takes Go code from Go's own table, which is there even when the DWARF is not, and is faster to read.
func (r *Result) findPlaces(m *module.Module, addrs []uint64, places []debuginfo.Place) {
	var others []uint64
	for i, addr := range addrs {
		if f, ok := m.GoTable().At(addr); ok && f.FrameSize(addr) >= 0 {
			places[i] = f.Place(addr)
		} else {
			others = append(others, addr)
		}
	}
	if len(others) == 0 || m.DWARF() == nil {
		return
	}
	found, err := m.Places(others)
	r.Warnings = append(r.Warnings, DWARFWarnings(m, err)...)
	for i := range places {
		if places[i].Calls == nil {
			places[i], found = found[0], found[1:]
		}
	}
}

// DWARFWarnings says what an error in reading a module's DWARF costs.
func DWARFWarnings(m *module.Module, err error) []report.Warning {
	if _, missing := errors.AsType[*debuginfo.MissingError](err); missing {
		return []report.Warning{report.MissingDebugInfo.Warn("inlined calls and names may be missing from %s, since %v; supply it with --search or --debug-dir", m.Name, err)}
	} else if err != nil {
		return []report.Warning{report.BadDebugInfo.Warn("the debug information in %s could not all be read, so names or lines may be missing: %v", m.DWARF().Path, err)}
	}
	return nil
}

// Addresses names addresses that are not on a stack.
func Addresses(addrs []uint64, modules *module.Set, wantLines bool) ([]report.NamedAddress, []report.Warning) {
	var stack walk.Stack
	for _, addr := range addrs {
		stack.Frames = append(stack.Frames, &walk.Frame{PC: addr, Lookup: addr})
	}
	result, places := Stacks([]walk.Stack{stack}, modules, wantLines), make([]report.NamedAddress, len(addrs))
	for i, frame := range stack.Frames {
		places[i] = report.NamedAddress{Address: report.Address(frame.PC), Frames: result.Frames[frame]}
	}
	return places, result.Warnings
}

func named(physical *walk.Frame, m *module.Module, place debuginfo.Place) []*report.Frame {
	if len(place.Calls) == 0 {
		place.Calls = make([]debuginfo.Call, 1)
	}
	frames := make([]*report.Frame, len(place.Calls))
	for i, call := range place.Calls {
		frame := unnamed(physical)
		frame.Module, frame.Inlined, frame.Mismatch = m.Name, i < len(frames)-1, m.IsForced()
		frame.Unproved = m.IsDoubted()
		frame.File, frame.Directory, frame.Line = call.File, call.Directory, call.Line
		frame.Symbol, frame.Function = call.LinkageName, callName(call)
		if m.File() != nil {
			frame.ModuleAddress = new(report.Address(physical.PC - m.Bias()))
		}
		frame.MayFollowGap = frame.MayFollowGap && i == 0
		frames[i] = frame
	}

	// The symbol table names the real function, so that it is called the same with and without DWARF.
	outer, entry := frames[len(frames)-1], place.Entry
	if symbol, ok := m.Symbols().At(physical.Lookup - m.Bias()); ok && (symbol.IsFunction || outer.Function == "") {
		outer.Symbol, outer.Function, entry = symbol.Name, FunctionName(symbol.Name), symbol.Start
	}
	if start := entry + m.Bias(); outer.Function != "" && start <= physical.PC {
		outer.Entry, outer.Offset = new(report.Address(start)), new(report.Offset(physical.PC-start))
	}
	return frames
}
