package debuginfo

import (
	"debug/dwarf"
	"slices"
	"sync"

	"github.com/go-delve/delve/pkg/dwarf/reader"
)

// Scope is the entries that hold the variables at an address.
type Scope struct {
	// Calls match those of the address's Place. The last is the function; none if there is none.
	Calls []Node
	Entry uint64
	// InPrologue reports whether the function has yet to put its arguments in their places.
	InPrologue func() bool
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
		for i, function := range u.functionsOf(queries) {
			addr := queries[i].addr
			if function.pos == 0 {
				continue
			}
			node := u.node(function.pos)
			scope := Scope{Entry: function.entry, InPrologue: sync.OnceValue(func() bool { return skeleton.inPrologue(tables, node.ranges()[0], addr) })}
			for _, inlined := range reader.InlineStack(u.bodyOf(function.pos).inlined, addr) {
				scope.Calls = append(scope.Calls, u.node(uint64(inlined.Offset)))
			}
			at, _ := slices.BinarySearch(addrs, addr)
			scope.Calls = append(scope.Calls, node)
			scopes[at] = scope
		}
	})
	return scopes
}

// inPrologue goes by the mark of its end, or else takes the function's first row for it.
func (u *unit) inPrologue(tables *lineTables, function [2]uint64, addr uint64) (inside bool) {
	if !(ranges{function}).contain(addr) {
		return false
	}
	rowsBefore := 0
	_, err := tables.readRows(u.root.lineTable.number, func(row *dwarf.LineEntry) bool {
		if !row.EndSequence && row.Address >= function[0] && row.Address < function[1] {
			if row.Address <= addr {
				rowsBefore++
			} else if row.PrologueEnd {
				inside = true
			}
		}
		return true
	})
	return inside || rowsBefore < 2 || err != nil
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
