package debuginfo

import (
	"cmp"
	"debug/dwarf"

	"github.com/go-delve/delve/pkg/dwarf/reader"
)

// function is the entry of a function that has code.
type function struct {
	pos, entry uint64
}

// entriesHolder returns the unit that has this one's entries: itself, unless it is a skeleton whose other half is at hand.
func (u *unit) entriesHolder() *unit {
	if u.holder == nil && u.root.dwoName.present() && !u.isSplit {
		u.holder = cmp.Or(u.splitUnit(), u)
	}
	return cmp.Or(u.holder, u)
}

// functionsOf returns the function that holds each query.
func (u *unit) functionsOf(queries []query) []function {
	functions := make([]function, len(queries))
	u.skim(func(pos uint64, e *entry) {
		spans := u.rangesOf(e)
		for _, span := range spans {
			for i, limit := within(queries, span[0], span[1]); i < limit; i++ {
				if functions[i].pos != 0 {
					queries[i].place.IsShared = true
				}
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
	found := make([][]positions, len(queries))
	bodies := map[uint64]*body{}
	for i, function := range u.functionsOf(queries) {
		q := queries[i]
		if function.pos == 0 {
			q.place.Calls, found[i] = make([]Call, 1), make([]positions, 1)
			continue
		}
		if bodies[function.pos] == nil {
			bodies[function.pos] = u.bodyOf(function.pos)
			bodies[function.pos].vanished = u.vanishedLike(function.pos)
		}
		q.place.Entry = function.entry
		found[i] = bodies[function.pos].answer(q)
	}
	return found
}

// answer gives a query in the function its calls and call sites. It returns the positions that go with the calls.
func (b *body) answer(q query) (found []positions) {
	inlined := reader.InlineStack(b.inlined, q.addr)
	q.place.Calls = make([]Call, len(inlined)+1)
	found = make([]positions, len(inlined)+1)
	for i := range found {
		pos := b.pos
		if i < len(inlined) {
			pos = uint64(inlined[i].Offset)
		}
		call := b.unit.describeCall(pos)
		q.place.Calls[i] = call.Call
		found[i] = call.positions
	}
	q.place.Sites = b.sitesNear(q.addr)
	q.place.Vanished = b.vanished
	return found
}

func (u *unit) describeCall(pos uint64) described {
	if d, isKnown := u.described[pos]; isKnown {
		return d
	}
	d := described{Call: u.identify(pos)}
	e, _, _ := u.entryAt(pos)
	d.callFile, d.callLine = e.callFile, e.callLine
	node := u.node(pos)
	d.Parameters = node.parameters()
	// Another unit numbers its files in its own way.
	if file := node.inherited(dwarf.AttrDeclFile); file.unit == u {
		d.definitionFile = file.value
	}
	if u.described == nil {
		u.described = map[uint64]described{}
	}
	u.described[pos] = d
	return d
}
