package symbolize

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// maxAlternatives bounds those that a frame lists. A large program can have thousands of functions that only return.
const maxAlternatives = 100

// fold is the functions that share a physical frame's code, because a linker or a compiler found them identical.
type fold struct {
	// candidates are those that a caller can single out.
	candidates []candidate
	// otherNames are those of functions that DWARF does not define, although it defines the candidates.
	otherNames []string
	// implied is the frame's usual naming, for a caller that does not tell the function but calls only one of them.
	implied *naming
}

type candidate struct {
	*naming
	identity    string
	declaration debuginfo.EntryID
}

// unfold looks for the functions that share the code of suspects, and of any frame whose caller may have called another.
func (n *Names) unfold(suspects []*walk.Frame, links []link) {
	// Each function that is found has calls of its own, which may show that the next frame is folded too.
	const maxRounds = 8
	isTried := map[*walk.Frame]bool{}
	for range maxRounds {
		suspects = append(suspects, n.otherThanCalled(links)...)
		suspects = slices.DeleteFunc(suspects, func(frame *walk.Frame) bool { return isTried[frame] })
		if len(suspects) == 0 {
			return
		}
		for _, frame := range suspects {
			isTried[frame] = true
		}
		n.unfoldFrames(suspects)
	}
}

func (n *Names) unfoldFrames(suspects []*walk.Frame) {
	byModule := map[*module.Module][]*walk.Frame{}
	for _, frame := range suspects {
		m := n.modules.At(frame.Lookup)
		byModule[m] = append(byModule[m], frame)
	}
	for _, m := range n.modules.All {
		if frames := byModule[m]; frames != nil {
			n.unfoldModule(m, frames)
		}
	}
}

func (n *Names) unfoldModule(m *module.Module, frames []*walk.Frame) {
	frames = slices.DeleteFunc(frames, func(frame *walk.Frame) bool { return n.folds[frame] != nil })
	isUndescribed := func(frame *walk.Frame) bool { return n.origins[n.namings[frame].function()].call.Name == "" }
	addrs := addressesIn(m, slices.DeleteFunc(slices.Clone(frames), isUndescribed))
	places := n.findSharers(m, addrs)
	for _, frame := range frames {
		var definitions []debuginfo.Place
		if i, isDescribed := slices.BinarySearch(addrs, frame.Lookup-m.Bias()); isDescribed {
			definitions = distinctDefinitions(places[i])
		}
		if n.folds[frame] == nil {
			n.addFold(frame, m, definitions)
		}
	}
}

// findSharers returns, for each address in a module's file, its place in each function that DWARF has there.
func (n *Names) findSharers(m *module.Module, addrs []uint64) [][]debuginfo.Place {
	if len(addrs) == 0 || m.DWARF() == nil {
		return make([][]debuginfo.Place, len(addrs))
	}
	shared := make([]debuginfo.SharedCode, len(addrs))
	for i, addr := range addrs {
		symbols := n.symbolsAt(addr + m.Bias())
		shared[i] = debuginfo.SharedCode{Addr: addr, Start: symbols[0].Start, End: symbols[0].End, HasSymbol: newSymbolIndex(symbols).has}
	}
	places, err := m.DebugInfo().Unfold(shared, m.File().MayBeFolded())
	n.warn(DWARFWarnings(m, err))
	return places
}

// addFold gives a frame its fold, if its definitions and its symbols show more than one function.
func (n *Names) addFold(frame *walk.Frame, m *module.Module, definitions []debuginfo.Place) {
	symbols := n.symbolsAt(frame.Lookup)
	undefined := undefinedFunctions(symbols, definitions, m.File().MayBeFolded())
	if len(definitions)+len(undefined) < 2 {
		return
	}
	f := &fold{}
	index := newSymbolIndex(symbols)
	for _, place := range definitions {
		function := functionOf(place)
		place.Entry = cmp.Or(place.Entry, symbols[0].Start)
		named := n.nameFrame(frame, m, place, index.own(function))
		// A jump is one in each of the functions, even in one that has lost its call sites.
		if site := n.namings[frame].site; site != nil && named.site == nil {
			named.site = &debuginfo.CallSite{IsTailCall: site.IsTailCall}
		}
		f.candidates = append(f.candidates, candidate{naming: named, identity: identityOf(function), declaration: function.Declaration})
	}
	for _, symbol := range undefined {
		// Beside a function that has lines, one that has none may be only another name for it.
		if definitions != nil {
			f.otherNames = append(f.otherNames, FunctionName(symbol.Name))
			continue
		}
		named := n.nameFrame(frame, m, debuginfo.Place{}, symbol)
		f.candidates = append(f.candidates, candidate{naming: named, identity: symbolIdentity(symbol.Name)})
	}
	n.setFold(frame, f)
}

// addVanished gives a clone the functions that gcc may have folded into it. Their call sites name the clone, so none can single it out.
func (n *Names) addVanished(frame *walk.Frame, names []string) {
	if names == nil {
		return
	}
	symbol := strings.TrimSuffix(n.symbolAt(frame.Lookup).Name, ".cold")
	isClone := withoutCloneSuffix(symbol) != symbol
	if isClone {
		n.setFold(frame, &fold{candidates: []candidate{{naming: n.namings[frame]}}, otherNames: names})
	}
}

func (n *Names) setFold(frame *walk.Frame, f *fold) {
	best := n.symbolAt(frame.Lookup)
	n.namings[frame] = n.undecided(f, best, false)
	f.implied = n.undecided(f, best, true)
	n.folds[frame] = f
}

// undecided names a frame after one of its candidates, with the others as alternatives.
func (n *Names) undecided(f *fold, best object.Symbol, followsFromCaller bool) *naming {
	shown := f.candidates[f.likeliest(best)].naming
	named := n.cloneNaming(shown)
	named.site = f.commonSite(named.site)
	for i, frame := range named.frames {
		if alternatives := f.alternatives(shown, i); len(alternatives) > 0 {
			frame.Folding = &report.Folding{Alternatives: alternatives, FollowsFromCaller: followsFromCaller}
		}
	}
	// The signature is then the same with and without DWARF.
	function := named.function()
	name{shown: function.Function, signed: signedName(best.Name)}.giveTo(function)
	return named
}

// alternatives returns what the other candidates have in place of the i'th frame of the one that is shown.
func (f *fold) alternatives(shown *naming, i int) []string {
	frame := shown.frames[i]
	depth := len(shown.frames) - i
	names := slices.Clone(f.otherNames)
	for _, other := range f.candidates {
		counterpart := other.frames[max(len(other.frames)-depth, 0)]
		isSameCall := frame.Inlined && counterpart.Function == frame.Function
		if other.naming != shown && !isSameCall {
			names = append(names, counterpart.Function)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxAlternatives)]
}

// likeliest returns the candidate that is shown when the caller does not tell: the best symbol's, unless only others have a line.
func (f *fold) likeliest(best object.Symbol) int {
	hasLine := func(c candidate) bool { return c.function().Line != 0 }
	if i := slices.IndexFunc(f.candidates, func(c candidate) bool { return c.function().Symbol == best.Name && hasLine(c) }); i >= 0 {
		return i
	}
	return max(slices.IndexFunc(f.candidates, hasLine), 0)
}

// commonSite returns one candidate's site, without its callee unless all of them call that.
func (f *fold) commonSite(site *debuginfo.CallSite) *debuginfo.CallSite {
	if site == nil {
		return nil
	}
	callsAnother := func(c candidate) bool { return c.site == nil || identityOf(c.site.Callee) != identityOf(site.Callee) }
	if len(f.candidates) > 1 && !slices.ContainsFunc(f.candidates, callsAnother) {
		return site
	}
	return &debuginfo.CallSite{IsTailCall: site.IsTailCall}
}
