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

// Names holds the named frames for the stacks of one dump.
type Names struct {
	// Warnings concern the modules that the stacks run through.
	Warnings []report.Warning

	modules   *module.Set
	wantLines bool
	// frames has the named frames of each physical one, innermost first.
	frames map[*walk.Frame][]*report.Frame
	// calls has what DWARF says of each of those.
	calls map[*report.Frame]debuginfo.Call
	// withRole has the copies that SetRole has made, so that alike frames stay one pointer.
	withRole map[roleKey]*report.Frame
}

type roleKey struct {
	frame *report.Frame
	role  report.Role
}

// NewNames returns one with no names yet. Without wantLines, it reads only symbol tables.
func NewNames(modules *module.Set, wantLines bool) *Names {
	return &Names{
		modules: modules, wantLines: wantLines,
		frames: map[*walk.Frame][]*report.Frame{}, calls: map[*report.Frame]debuginfo.Call{}, withRole: map[roleKey]*report.Frame{},
	}
}

// Add names the frames of stacks. It is quickest with all of them at once, since each call reads the DWARF again.
func (n *Names) Add(stacks ...walk.Stack) {
	byModule := map[*module.Module][]*walk.Frame{}
	for _, stack := range stacks {
		for i, frame := range stack.Frames {
			isRepeat := i > 0 && frame == stack.Frames[i-1]
			if isRepeat || n.frames[frame] != nil {
				continue
			}
			n.frames[frame] = []*report.Frame{}
			m := n.modules.At(frame.Lookup)
			byModule[m] = append(byModule[m], frame)
		}
	}
	for _, frame := range byModule[nil] {
		n.append(frame, unnamed(frame), debuginfo.Call{})
	}
	for _, m := range n.modules.All {
		if frames := byModule[m]; len(frames) > 0 {
			n.nameModule(m, frames)
		}
	}
}

func (n *Names) append(physical *walk.Frame, frame *report.Frame, call debuginfo.Call) {
	n.frames[physical] = append(n.frames[physical], frame)
	if n.calls != nil {
		n.calls[frame] = call
	}
}

func (n *Names) clone(frame *report.Frame) *report.Frame {
	clone := new(*frame)
	if call, isNative := n.calls[frame]; isNative {
		n.calls[clone] = call
	}
	return clone
}

func (n *Names) warn(warnings []report.Warning) {
	n.Warnings = report.AppendNew(n.Warnings, warnings...)
}

func unnamed(frame *walk.Frame) *report.Frame {
	f := &report.Frame{PC: new(report.Address(frame.PC)), Method: frame.Method, Trust: frame.Trust, MayFollowGap: frame.MayFollowGap, Role: report.Program}
	if frame.IsTrampoline {
		f.Role = report.Trampoline
	}
	return f
}

func (n *Names) nameModule(m *module.Module, frames []*walk.Frame) {
	n.warn(m.Warnings(n.wantLines))
	addrs := make([]uint64, len(frames))
	for i, frame := range frames {
		addrs[i] = frame.Lookup - m.Bias()
	}
	slices.Sort(addrs)
	addrs = slices.Compact(addrs)
	places := make([]debuginfo.Place, len(addrs))
	if n.wantLines {
		n.findPlaces(m, addrs, places)
	}
	for _, frame := range frames {
		i, _ := slices.BinarySearch(addrs, frame.Lookup-m.Bias())
		n.nameFrame(frame, m, places[i])
	}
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

func (n *Names) nameFrame(physical *walk.Frame, m *module.Module, place debuginfo.Place) {
	calls := place.Calls
	if len(calls) == 0 {
		calls = make([]debuginfo.Call, 1)
	}
	for i, call := range calls {
		frame := unnamed(physical)
		frame.Symbol = call.LinkageName
		frame.Function = callName(call)
		frame.File, frame.Directory, frame.Line = call.File, call.Directory, call.Line
		frame.Inlined = i < len(calls)-1
		frame.MayFollowGap = physical.MayFollowGap && i == 0
		frame.Module = m.Name
		frame.Mismatch = m.IsForced()
		frame.Unproved = m.IsDoubted()
		if m.File() != nil {
			frame.ModuleAddress = new(report.Address(physical.PC - m.Bias()))
		}
		if !frame.Inlined {
			nameFunction(frame, physical, m, place.Entry)
		}
		n.append(physical, frame, call)
	}
}

// nameFunction prefers the symbol table, so that a function is called the same with and without DWARF. entry is where DWARF says that it starts.
func nameFunction(frame *report.Frame, physical *walk.Frame, m *module.Module, entry uint64) {
	symbol, ok := m.Symbols().At(physical.Lookup - m.Bias())
	if ok && (symbol.IsFunction || frame.Function == "") {
		frame.Symbol = symbol.Name
		frame.Function = FunctionName(symbol.Name)
		entry = symbol.Start
	}
	if start := entry + m.Bias(); frame.Function != "" && start <= physical.PC {
		frame.Entry = new(report.Address(start))
		frame.Offset = new(report.Offset(physical.PC - start))
	}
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

// Addresses names addresses that are not on a stack.
func Addresses(addrs []uint64, modules *module.Set, wantLines bool) ([]report.NamedAddress, []report.Warning) {
	var stack walk.Stack
	for _, addr := range addrs {
		stack.Frames = append(stack.Frames, &walk.Frame{PC: addr, Lookup: addr})
	}
	names := NewNames(modules, wantLines)
	names.calls = nil // nothing will ask for them
	names.Add(stack)
	named := make([]report.NamedAddress, len(addrs))
	for i, physical := range stack.Frames {
		named[i] = report.NamedAddress{Address: report.Address(physical.PC), Frames: names.frames[physical]}
		for _, frame := range named[i].Frames {
			frame.Role = "" // only a frame on a stack plays one
		}
	}
	return named, names.Warnings
}
