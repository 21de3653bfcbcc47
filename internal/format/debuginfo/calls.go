package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"
	"github.com/go-delve/delve/pkg/dwarf/reader"

	"corestack/internal/memory"
)

// function is the entry of a function that has code.
type function struct {
	pos, entry uint64
}

// entriesHolder returns the unit that has this one's entries: itself, unless it is a skeleton whose other half is at hand.
func (u *unit) entriesHolder() *unit {
	if u.root.dwoName.present() {
		return cmp.Or(u.splitUnit(), u)
	}
	return u
}

// functionsOf returns the function that holds each query.
func (u *unit) functionsOf(queries []query) []function {
	functions := make([]function, len(queries))
	u.skim(func(pos uint64, e *entry) {
		spans := u.rangesOf(e)
		for _, span := range spans {
			for i, limit := within(queries, span[0], span[1]); i < limit; i++ {
				// Compilers put the range with the entry point first.
				functions[i] = cmp.Or(functions[i], function{pos: pos, entry: spans[0][0]})
			}
		}
	})
	return functions
}

// positions are where one call stands, as numbers that the unit's line table explains.
type positions struct {
	// callFile and callLine are where an inlined call was made.
	callFile, callLine value
	definitionFile     value
}

// described is what the entries say of one call.
type described struct {
	Call
	positions
}

// nameCalls gives each query, which lies in this unit, its calls. It returns the positions that go with those.
func (u *unit) nameCalls(queries []query) [][]positions {
	functions := u.functionsOf(queries)
	found := make([][]positions, len(queries))
	trees := map[uint64]*godwarf.Tree{}
	calls := map[uint64]described{0: {}} // 0 stands for no function
	for i, q := range queries {
		function := functions[i].pos
		var entries []uint64
		if function != 0 {
			if trees[function] == nil {
				trees[function] = u.inlineTree(function)
			}
			for _, inlined := range reader.InlineStack(trees[function], q.addr) {
				entries = append(entries, uint64(inlined.Offset))
			}
		}
		for _, pos := range append(entries, function) {
			if _, isDescribed := calls[pos]; !isDescribed {
				calls[pos] = u.describeCall(pos)
			}
			q.place.Calls = append(q.place.Calls, calls[pos].Call)
			found[i] = append(found[i], calls[pos].positions)
		}
		q.place.Entry = functions[i].entry
	}
	return found
}

func (u *unit) describeCall(pos uint64) (d described) {
	d.Name, d.LinkageName = u.names(pos)
	e, _, _ := u.entryAt(pos)
	d.callFile, d.callLine = e.callFile, e.callLine
	node := u.node(pos)
	d.Parameters = node.parameters()
	// Another unit numbers its files in its own way.
	if file := node.inherited(dwarf.AttrDeclFile); file.unit == u {
		d.definitionFile = file.value
	}
	return d
}

// inlineTree returns the calls inlined into the function at pos, with their
// positions as offsets. godwarf.LoadTree would need the whole file parsed.
func (u *unit) inlineTree(pos uint64) *godwarf.Tree {
	root := &godwarf.Tree{Tag: dwarf.TagSubprogram}
	c := u.cursorAt(pos)
	function := u.abbrevs.find(c.ULEB())
	if function.skip(&c, u.sizes); function.hasChildren {
		u.addInlinedCalls(&c, root, 0)
	}
	return root
}

// addInlinedCalls consumes a list of children. It stops quietly at damage, which skim has reported.
func (u *unit) addInlinedCalls(c *memory.Cursor, caller *godwarf.Tree, depth int) {
	if depth >= maxDepth {
		return
	}
	for {
		pos := c.Pos()
		a := u.abbrevs.find(c.ULEB())
		if a == nil {
			return
		}
		owner := caller // of the calls among this entry's children
		switch a.tag {
		case dwarf.TagInlinedSubroutine:
			e := a.read(c, u.sizes)
			owner = &godwarf.Tree{Tag: a.tag, Offset: dwarf.Offset(pos), Ranges: u.rangesOf(&e)}
			slices.SortFunc(owner.Ranges, func(a, b [2]uint64) int { return cmp.Compare(a[0], b[0]) })
			caller.Children = append(caller.Children, owner)
		case dwarf.TagSubprogram:
			owner = &godwarf.Tree{} // a nested function's calls are not this one's
			fallthrough
		default:
			a.skip(c, u.sizes)
		}
		if a.hasChildren {
			u.addInlinedCalls(c, owner, depth+1)
		}
	}
}
