package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"
	"sync"

	"github.com/go-delve/delve/pkg/dwarf/reader"
)

// Scope is the entries that hold the variables at an address.
type Scope struct {
	// Calls match those of the address's Place. The last is the function; none if there is none.
	Calls []Node
	Entry uint64

	addr uint64
	// hotPart is the part of the function's code that has its entry.
	hotPart [2]uint64
	// rows returns those of the functions that were asked about, by address. It returns none if the line table cannot be read.
	rows func() []scopeRow
}

type scopeRow struct {
	addr         uint64
	line         int
	endsPrologue bool
}

// Scopes returns that of each of addrs, which must be sorted.
func (d *Data) Scopes(addrs []uint64) []Scope {
	scopes, queries := make([]Scope, len(addrs)), make([]query, len(addrs))
	for i, addr := range addrs {
		queries[i] = query{addr: addr, place: &Place{}}
	}
	tables := d.newLineTables()
	d.visitUnits(queries, func(skeleton *unit, queries []query) {
		u := skeleton.entriesHolder()
		var hotParts ranges
		rows := sync.OnceValue(func() []scopeRow { return skeleton.rowsIn(tables, hotParts) })
		for i, function := range u.functionsOf(queries) {
			if function.pos == 0 {
				continue
			}
			node := u.node(function.pos)
			scope := Scope{Entry: function.entry, addr: queries[i].addr, hotPart: node.ranges()[0], rows: rows}
			hotParts = append(hotParts, scope.hotPart)
			for _, inlined := range reader.InlineStack(u.bodyOf(function.pos).inlined, scope.addr) {
				scope.Calls = append(scope.Calls, u.node(uint64(inlined.Offset)))
			}
			scope.Calls = append(scope.Calls, node)
			at, _ := slices.BinarySearch(addrs, scope.addr)
			scopes[at] = scope
		}
	})
	return scopes
}

func (u *unit) rowsIn(tables *lineTables, code ranges) (rows []scopeRow) {
	code = slices.Compact(code)
	_, err := tables.readRows(u.root.lineTable.number, func(row *dwarf.LineEntry) bool {
		if !row.EndSequence && code.contain(row.Address) {
			rows = append(rows, scopeRow{addr: row.Address, line: row.Line, endsPrologue: row.PrologueEnd})
		}
		return true
	})
	if err != nil {
		return nil
	}
	slices.SortStableFunc(rows, func(a, b scopeRow) int { return cmp.Compare(a.addr, b.addr) })
	return rows
}

func (s Scope) isInHotPart() bool { return ranges{s.hotPart}.contain(s.addr) }

// splitRows returns the function's rows up to the address, and those after it. A cold part counts as coming after them all.
func (s Scope) splitRows() (before, after []scopeRow) {
	rows := s.rows()
	firstFrom := func(addr uint64) int { return sort.Search(len(rows), func(i int) bool { return rows[i].addr >= addr }) }
	first, limit := firstFrom(s.hotPart[0]), firstFrom(s.hotPart[1])
	if !s.isInHotPart() {
		return rows[first:limit], nil
	}
	middle := firstFrom(s.addr + 1)
	return rows[first:middle], rows[middle:limit]
}

// InPrologue reports whether the function has yet to put its arguments in their places.
// It goes by the mark of the prologue's end, or else takes the function's first row for the prologue.
func (s Scope) InPrologue() bool {
	if !s.isInHotPart() {
		return false
	}
	before, after := s.splitRows()
	return len(before) < 2 || slices.ContainsFunc(after, func(row scopeRow) bool { return row.endsPrologue })
}

// HasPassed reports whether any of the lines from first up to limit has code that lies before the address.
func (s Scope) HasPassed(first, limit int) bool {
	before, _ := s.splitRows()
	return slices.ContainsFunc(before, func(row scopeRow) bool { return row.line >= first && row.line < limit })
}

// maxBlockDepth ends a search through nested blocks.
const maxBlockDepth = 64

// Variables returns a call's parameters, and its locals that are in scope at addr, outermost first.
func (n Node) Variables(addr uint64) (parameters, locals []Node) {
	var visit func(block Node, depth int)
	visit = func(block Node, depth int) {
		var inner []Node
		for _, child := range block.withDropped() {
			switch child.Tag() {
			case dwarf.TagFormalParameter:
				parameters = append(parameters, child)
			case dwarf.TagVariable:
				locals = append(locals, child)
			case tagGNUParameterPack:
				inner = append(inner, child)
			case dwarf.TagLexDwarfBlock:
				if child.ranges().contain(addr) {
					inner = append(inner, child)
				}
			}
		}
		for i := 0; i < len(inner) && depth < maxBlockDepth; i++ {
			visit(inner[i], depth+1)
		}
	}
	visit(n, 0)
	return withoutMoved(parameters), withoutMoved(locals)
}

// withoutMoved drops a variable that seemed lost, but has its instance in a block further in.
func withoutMoved(variables []Node) []Node {
	var origins []Node
	for _, v := range variables {
		origins = append(origins, v.Origin())
	}
	return slices.DeleteFunc(variables, func(v Node) bool { return slices.ContainsFunc(origins, func(origin Node) bool { return origin.is(v) }) })
}

// withDropped returns the children in the order of the origin's, which also has the variables that this instance lost.
func (n Node) withDropped() (children []Node) {
	own := slices.Collect(n.Children)
	for declared := range n.own(dwarf.AttrAbstractOrigin).target().Children {
		if tag := declared.Tag(); tag != dwarf.TagFormalParameter && tag != dwarf.TagVariable {
			continue
		}
		if i := slices.IndexFunc(own, func(child Node) bool { return child.Origin().is(declared) }); i >= 0 {
			declared = own[i]
			own = slices.Delete(own, i, i+1)
		}
		children = append(children, declared)
	}
	return append(children, own...)
}

func (n Node) is(other Node) bool {
	return n.Exists() && n.valuesAt == other.valuesAt && n.unit.offset == other.unit.offset && n.unit.Data == other.unit.Data
}

// What GNU added before DWARF 5 had it.
const (
	tagGNUParameterPack  dwarf.Tag  = 0x4108
	tagGNUCallSite       dwarf.Tag  = 0x4109
	attrGNUCallSiteValue dwarf.Attr = 0x2111
	attrGNUTailCall      dwarf.Attr = 0x2115
)
