package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"corestack/internal/memory"
)

// CallSite is a call that a function makes.
type CallSite struct {
	// ReturnPC is the address after the call. For a tail call, clang gives instead the CallPC of the jump itself.
	ReturnPC, CallPC uint64
	IsTailCall       bool
	// Callee has only what identifies the function. It is empty for a call through a pointer.
	Callee Call
	// IsLocal says that the callee cannot be one of another unit.
	IsLocal bool
}

// body is the calls that one function makes, inlined or not.
type body struct {
	unit *unit
	pos  uint64
	// inlined has the positions of its calls as their offsets. godwarf.LoadTree would need the whole file parsed.
	inlined *godwarf.Tree
	sites   []site
	// vanished is for Place.Vanished.
	vanished []string
}

// site is a CallSite whose callee has not been read.
type site struct {
	returnPC, callPC uint64
	isTailCall       bool
	callee           value
}

// bodyOf reads the function at pos.
func (u *unit) bodyOf(pos uint64) *body {
	b := &body{unit: u, pos: pos, inlined: &godwarf.Tree{Tag: dwarf.TagSubprogram}}
	c := u.cursorAt(pos)
	function := u.abbrevs.find(c.ULEB())
	function.skip(&c, u.sizes)
	if function.hasChildren {
		b.addCalls(&c, b.inlined, 0)
	}
	return b
}

// addCalls consumes a list of children. It stops quietly at damage, which skim has reported.
func (b *body) addCalls(c *memory.Cursor, caller *godwarf.Tree, depth int) {
	u := b.unit
	for depth < maxDepth {
		pos := c.Pos()
		a := u.abbrevs.find(c.ULEB())
		if a == nil {
			return
		}
		// These own the calls among this entry's children.
		function, owner := b, caller
		switch a.tag {
		case dwarf.TagInlinedSubroutine:
			e := a.read(c, u.sizes)
			owner = &godwarf.Tree{Tag: a.tag, Offset: dwarf.Offset(pos), Ranges: u.rangesOf(&e)}
			slices.SortFunc(owner.Ranges, func(a, b [2]uint64) int { return cmp.Compare(a[0], b[0]) })
			caller.Children = append(caller.Children, owner)
		case dwarf.TagCallSite, tagGNUCallSite:
			e := a.read(c, u.sizes)
			b.sites = append(b.sites, site{returnPC: u.address(e.lowPC), callPC: u.address(e.callPC), isTailCall: e.tailCall.isSet(), callee: e.origin})
		case dwarf.TagSubprogram:
			// A nested function's calls are not this one's.
			function, owner = &body{unit: u}, &godwarf.Tree{}
			a.skip(c, u.sizes)
		default:
			a.skip(c, u.sizes)
		}
		if a.hasChildren {
			function.addCalls(c, owner, depth+1)
		}
	}
}

// sitesNear returns the calls that the instruction at addr may be.
func (b *body) sitesNear(addr uint64) (sites []CallSite) {
	const longestCall = 8
	for _, s := range b.sites {
		returnsSoon := s.returnPC > addr && s.returnPC-addr <= longestCall
		if !returnsSoon && s.callPC != addr {
			continue
		}
		found := CallSite{ReturnPC: s.returnPC, CallPC: s.callPC, IsTailCall: s.isTailCall}
		if u, pos := b.unit.follow(s.callee); u != nil {
			found.Callee = u.identify(pos)
			found.IsLocal = !u.node(pos).Flag(dwarf.AttrExternal)
		}
		sites = append(sites, found)
	}
	return sites
}

// borrowAddresses gives a function whose addresses the linker has erased those of the one that it was
// folded into. That is done only if their calls pair up, and it reports whether they do.
func (b *body) borrowAddresses(kept *body) bool {
	isAlike := func(ours, theirs site) bool { return ours.isTailCall == theirs.isTailCall }
	if !slices.EqualFunc(b.sites, kept.sites, isAlike) || !slices.Equal(b.inlinedLines(), kept.inlinedLines()) || !haveSameShape(b.inlined, kept.inlined) {
		return false
	}
	for i := range b.sites {
		b.sites[i].returnPC = kept.sites[i].returnPC
		b.sites[i].callPC = kept.sites[i].callPC
	}
	copyRanges(b.inlined, kept.inlined)
	return true
}

// inlinedLines returns how many lines into the function each of its own inlined calls stands.
func (b *body) inlinedLines() (lines []uint64) {
	first, _ := b.unit.node(b.pos).Number(dwarf.AttrDeclLine)
	for _, call := range b.inlined.Children {
		line, _ := b.unit.node(uint64(call.Offset)).Number(dwarf.AttrCallLine)
		lines = append(lines, line-first)
	}
	return lines
}

func haveSameShape(a, b *godwarf.Tree) bool {
	return slices.EqualFunc(a.Children, b.Children, haveSameShape)
}

func copyRanges(to, from *godwarf.Tree) {
	to.Ranges = from.Ranges
	for i, child := range to.Children {
		copyRanges(child, from.Children[i])
	}
}
