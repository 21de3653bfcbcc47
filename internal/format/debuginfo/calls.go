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

// inlinedAt is where an inlined call's caller stands.
type inlinedAt struct{ file, line value }

// nameCalls gives each query, which lies in this unit, its calls. It returns where the inlined ones were made.
func (u *unit) nameCalls(queries []query) [][]inlinedAt {
	functions, sites := u.functionsOf(queries), make([][]inlinedAt, len(queries))
	trees := map[uint64]*godwarf.Tree{}
	for i, q := range queries {
		var outer Call
		if pos := functions[i].pos; pos != 0 {
			if trees[pos] == nil {
				trees[pos] = u.inlineTree(pos)
			}
			for _, inlined := range reader.InlineStack(trees[pos], q.addr) {
				var call Call
				call.Name, call.LinkageName = u.names(uint64(inlined.Offset))
				e, _, _ := u.entryAt(uint64(inlined.Offset))
				q.place.Calls, sites[i] = append(q.place.Calls, call), append(sites[i], inlinedAt{file: e.callFile, line: e.callLine})
			}
			outer.Name, outer.LinkageName = u.names(pos)
		}
		q.place.Calls, q.place.Entry = append(q.place.Calls, outer), functions[i].entry
	}
	return sites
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
