// Package symbolize turns physical frames into named ones, with their inlined
// calls, files and lines. Each distinct address is resolved once.
package symbolize

import (
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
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
	code      *code

	// symbols has those at each frame's address, the best first.
	symbols map[uint64][]object.Symbol
	// decoded has the names that have been decoded.
	decoded map[decodedKey]name
	// namings has each physical frame's names, as far as its address tells them.
	namings map[*walk.Frame]*naming
	// folds has the physical frames whose code several functions share.
	folds map[*walk.Frame]*fold
	// routes has the way from each caller to each function that was above it.
	routes map[link]*route
	// jumps has the tail calls on those, so that equal ones are one pointer.
	jumps map[walk.Frame]*walk.Frame
	// origins has where each named frame comes from.
	origins map[*report.Frame]origin

	// These have the copies that were made of a frame, so that alike frames stay one pointer.
	withRole map[roleKey]*report.Frame
	calledAs map[calledAsKey]*naming
}

// naming is one way to name a physical frame.
type naming struct {
	physical *walk.Frame
	// frames come innermost first.
	frames []*report.Frame
	// site is what DWARF says of the call or the jump that the frame is at, or nil.
	site *debuginfo.CallSite
}

// function returns the frame that the others were inlined into.
func (n *naming) function() *report.Frame { return n.frames[len(n.frames)-1] }

type origin struct {
	*naming
	call debuginfo.Call
}

type roleKey struct {
	frame *report.Frame
	role  report.Role
}

// NewNames returns one with no names yet. Without wantLines, it reads only symbol tables.
func NewNames(modules *module.Set, wantLines bool) *Names {
	return &Names{
		modules: modules, wantLines: wantLines, code: &code{Set: modules},
		symbols: map[uint64][]object.Symbol{}, namings: map[*walk.Frame]*naming{}, folds: map[*walk.Frame]*fold{},
		routes: map[link]*route{}, jumps: map[walk.Frame]*walk.Frame{}, origins: map[*report.Frame]origin{},
		withRole: map[roleKey]*report.Frame{}, calledAs: map[calledAsKey]*naming{}, decoded: map[decodedKey]name{},
	}
}

// Add names the frames of stacks. It is quickest with all of them at once, since each call reads the DWARF again.
func (n *Names) Add(stacks ...walk.Stack) {
	var frames []*walk.Frame
	var links []link
	// Most frames always have the same caller, and this map is quicker to ask than routes.
	lastCallers := map[*walk.Frame]*walk.Frame{}
	for _, stack := range stacks {
		var previous link
		for i, frame := range stack.Frames {
			l := link{callee: frame}
			if i+1 < len(stack.Frames) {
				l.caller = stack.Frames[i+1]
			}
			isKnown := l == previous || l.caller != nil && lastCallers[frame] == l.caller
			if isKnown {
				continue
			}
			previous = l
			lastCallers[frame] = l.caller
			if n.routes[l] != nil {
				continue
			}
			n.routes[l] = n.findRoute(l)
			links = append(links, l)
			frames = append(frames, frame)
			frames = append(frames, n.routes[l].tailCalls...)
		}
	}
	n.unfold(n.nameAll(frames), links)
}

// nameAll names those of frames that have no names yet. It returns those whose code may be shared.
func (n *Names) nameAll(frames []*walk.Frame) (suspects []*walk.Frame) {
	byModule := map[*module.Module][]*walk.Frame{}
	for _, frame := range frames {
		if n.namings[frame] == nil {
			n.namings[frame] = &naming{physical: frame}
			m := n.modules.At(frame.Lookup)
			byModule[m] = append(byModule[m], frame)
		}
	}
	for _, frame := range byModule[nil] {
		n.append(n.namings[frame], unnamed(frame), debuginfo.Call{})
	}
	for _, m := range n.modules.All {
		if frames := byModule[m]; len(frames) > 0 {
			suspects = append(suspects, n.nameModule(m, frames)...)
		}
	}
	return suspects
}

func (n *Names) append(named *naming, frame *report.Frame, call debuginfo.Call) {
	named.frames = append(named.frames, frame)
	n.origins[frame] = origin{naming: named, call: call}
}

func (n *Names) clone(frame *report.Frame) *report.Frame {
	clone := new(*frame)
	if origin, isNative := n.origins[frame]; isNative {
		n.origins[clone] = origin
	}
	return clone
}

// cloneNaming returns a copy whose frames can be changed.
func (n *Names) cloneNaming(named *naming) *naming {
	clone := &naming{physical: named.physical, site: named.site}
	for _, frame := range named.frames {
		n.append(clone, new(*frame), n.origins[frame].call)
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

// symbolsAt returns the symbols at an address of the process, the best first. Their own addresses are their file's.
func (n *Names) symbolsAt(addr uint64) []object.Symbol {
	symbols, isKnown := n.symbols[addr]
	if m := n.modules.At(addr); !isKnown && m != nil {
		symbols = m.Symbols().AllAt(addr - m.Bias())
		n.symbols[addr] = symbols
	}
	return symbols
}

// symbolAt returns the best of those, which has no name if there is none.
func (n *Names) symbolAt(addr uint64) object.Symbol {
	if symbols := n.symbolsAt(addr); symbols != nil {
		return symbols[0]
	}
	return object.Symbol{}
}
