package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"path"
	"slices"
	"sync"
)

// Functions with identical code can be folded into one. What DWARF then keeps of a function that was dropped varies:
//
//   - gold gives it the addresses of the one that was kept.
//   - lld and mold erase its addresses, except in the line table.
//   - gcc writes an entry for it that has no code, and no lines.

const (
	// maxSharers bounds the functions that are read for one address.
	maxSharers = 256
	// maxSearchedBytes bounds the work for all addresses. Looking at a function of a unit that has been read counts as one byte.
	maxSearchedBytes = 512 << 20
)

// SharedCode is an address in code that several functions may share.
type SharedCode struct {
	Addr uint64
	// Start and End bound the function, or the part of it, that holds Addr.
	Start, End uint64
	// HasSymbol reports whether a function is among the code's symbols.
	HasSymbol func(Call) bool
}

// Unfold returns, for each address, its place in each function that shares it. The addresses must be sorted.
// A function has no line where its own cannot be told, and an address has no places past a limit.
// inAnyUnit says that a linker may have done the folding.
func (d *Data) Unfold(shared []SharedCode, inAnyUnit bool) ([][]Place, error) {
	searches := make([]*search, len(shared))
	for i, code := range shared {
		searches[i] = &search{SharedCode: code}
	}
	f := &unfolder{Data: d, tables: d.keptLineTables(), budget: maxSearchedBytes}
	if inAnyUnit {
		f.searchUnitsWithLines(searches)
	}
	f.searchCoveringUnits(searches)

	places := make([][]Place, len(shared))
	for i, s := range searches {
		places[i] = s.places()
	}
	return places, *d.damage
}

// unfolder runs the searches of one call of Unfold.
type unfolder struct {
	*Data
	tables *lineTables
	// budget is how many bytes of units they may still read.
	budget int
}

// search gathers the functions that share one address.
type search struct {
	SharedCode
	found []*sharer
}

// sharer is one of those.
type sharer struct {
	*body
	lines *lines
	// isPlaced says that its entry states where its code is, and isErased that the linker has erased that.
	isPlaced, isErased bool
	// spans are its code, if it is placed. The first has its entry.
	spans ranges
	// file is the one that defines it, or nil.
	file *dwarf.LineFile
	// row is its own for the address, if that was found.
	row row
}

// searchCoveringUnits serves the searches that have found nothing, from the unit that covers each.
func (f *unfolder) searchCoveringUnits(searches []*search) {
	var queries []query
	byAddress := map[uint64]*search{}
	for _, s := range searches {
		if len(s.found) == 0 {
			queries = append(queries, query{addr: s.Addr, place: &Place{}})
			byAddress[s.Addr] = s
		}
	}
	if len(queries) == 0 {
		return
	}
	f.visitUnits(queries, func(u *unit, queries []query) {
		covered := make([]*search, len(queries))
		for i, q := range queries {
			covered[i] = byAddress[q.addr]
		}
		f.searchUnit(u, covered)
	})
}

// searchUnitsWithLines gives each search the units that have lines for its code.
func (f *unfolder) searchUnitsWithLines(searches []*search) {
	byTable := f.tables.tablesFor(searches)
	for offset := range f.unitOffsets {
		if len(byTable) == 0 {
			return
		}
		u := f.loadUnit(offset)
		if u == nil || u.isType() || !u.root.lineTable.present() {
			continue
		}
		table := u.root.lineTable.number
		f.searchUnit(u, byTable[table])
		delete(byTable, table)
	}
}

// searchUnit gives each search the functions of one unit that share its code. It reads the unit once for all of them.
func (f *unfolder) searchUnit(skeleton *unit, searches []*search) {
	searches = f.affordable(searches)
	if len(searches) == 0 {
		return
	}
	slices.SortFunc(searches, func(a, b *search) int { return cmp.Compare(a.Addr, b.Addr) })
	u := skeleton.entriesHolder()
	f.budget -= len(u.data)
	functions := u.possibleSharers()
	l := skeleton.linesFor(nil)
	sequences := f.tables.sequencesAt(l, searches)
	u.note(l.err)

	var sharers []sharer
	for i, s := range searches {
		isOtherCode := i == 0 || s.Start != searches[i-1].Start || s.End != searches[i-1].End
		if isOtherCode {
			f.budget -= len(functions)
			sharers = f.sharersOf(s.SharedCode, functions, l)
		}
		var found []*sharer
		for _, function := range sharers {
			isElsewhere := function.isPlaced && !function.spans.contain(s.Addr)
			if !isElsewhere && len(s.found)+len(found) < maxSharers {
				found = append(found, &function) // a copy, since its row is this address's
			}
		}
		assignRows(found, sequences[i])
		s.found = append(s.found, found...)
	}
}

// affordable returns the searches that may go on.
func (f *unfolder) affordable(searches []*search) (going []*search) {
	for _, s := range searches {
		switch {
		case len(s.found) > 1 && f.budget < maxSearchedBytes/2:
			// Once a search has shown that the code is shared, it gives way to those that have not.
		case f.budget < 0:
			s.found = nil // one function would pass for the only one
		default:
			going = append(going, s)
		}
	}
	return going
}

// possibleSharer is a function that has code, or may have had some before it was folded.
type possibleSharer struct {
	Node
	spans ranges
	// Where there are no spans, size is that of the code if that is stated, and identity says which function it is.
	size     attribute
	identity func() Call
}

func (u *unit) possibleSharers() (functions []possibleSharer) {
	for function := range u.functions {
		if spans := function.ranges(); len(spans) > 0 {
			functions = append(functions, possibleSharer{Node: function, spans: spans})
			continue
		}
		if !function.shape.hasCode && (function.own(dwarf.AttrDeclaration).present() || function.own(dwarf.AttrInline).present()) {
			continue
		}
		identity := sync.OnceValue(func() Call { return u.identify(function.pos) })
		functions = append(functions, possibleSharer{Node: function, size: function.own(dwarf.AttrHighpc), identity: identity})
	}
	return functions
}

// shares reports whether the function has some of the code, at any of its addresses.
func (p possibleSharer) shares(code SharedCode) bool {
	if len(p.spans) > 0 {
		return slices.ContainsFunc(p.spans, func(span [2]uint64) bool { return span[0] < code.End && code.Start < span[1] })
	}
	hasOtherSize := p.size.isConstant() && p.size.number != code.End-code.Start
	return !hasOtherSize && code.HasSymbol(p.identity())
}

func (f *unfolder) sharersOf(code SharedCode, functions []possibleSharer, l *lines) (sharers []sharer) {
	for _, function := range functions {
		if len(sharers) == maxSharers {
			break
		}
		if !function.shares(code) {
			continue
		}
		found := sharer{body: function.unit.bodyOf(function.pos), lines: l, spans: function.spans, isPlaced: len(function.spans) > 0}
		found.isErased = !found.isPlaced && function.shape.hasCode
		found.file = found.findFile(f.tables)
		sharers = append(sharers, found)
	}
	return sharers
}

// functions yields every function of the unit, wherever it is nested.
func (u *unit) functions(yield func(Node) bool) {
	for c := u.cursorAt(u.rootAt); c.Len() > 0 && c.Err() == nil; {
		pos := c.Pos()
		shape := u.abbrevs.find(c.ULEB())
		if shape == nil {
			continue
		}
		if shape.tag == dwarf.TagSubprogram && !yield(Node{unit: u, shape: shape, pos: pos, valuesAt: c.Pos()}) {
			return
		}
		shape.skip(&c, u.sizes)
	}
}

// findFile returns the file that defines the function. After gcc's link-time optimization, another unit lists that.
func (f *sharer) findFile(tables *lineTables) *dwarf.LineFile {
	number := f.unit.node(f.pos).inherited(dwarf.AttrDeclFile)
	if number.unit == f.unit {
		return f.lines.file(number.value)
	}
	if !number.present() || number.unit.Data != f.unit.Data || !number.unit.root.lineTable.present() {
		return nil
	}
	var other lines
	other.files, _ = tables.readRows(number.unit.root.lineTable.number, func(*dwarf.LineEntry) bool { return false }) // without them, the file is not known
	return other.file(number.value)
}

// assignRows gives each function of a unit its row. Nothing links a function to its sequence,
// but a sequence starts at the head of its function, so it belongs to the nearest one that is declared before that line.
func assignRows(functions []*sharer, sequences []sequence) {
	withCode := slices.DeleteFunc(slices.Clone(functions), func(f *sharer) bool { return !f.isPlaced && !f.isErased })
	for _, seq := range sequences {
		nearest := -1
		for _, f := range withCode {
			nearest = max(nearest, f.declaredBefore(seq.first))
		}
		for _, f := range withCode {
			isOnlyMatch := len(sequences) == 1 && len(withCode) == 1 && f.isPlaced
			isNearest := nearest >= 0 && f.declaredBefore(seq.first) == nearest
			if isOnlyMatch || isNearest {
				f.row = cmp.Or(f.row, seq.at)
			}
		}
	}
}

// declaredBefore returns the line of the function's declaration, if that is not after a row and not in another file; else -1.
func (f *sharer) declaredBefore(r row) int {
	line, isStated := f.unit.node(f.pos).Number(dwarf.AttrDeclLine)
	// Two units may spell one directory differently.
	isInOtherFile := f.file != nil && r.file != nil && path.Base(f.file.Name) != path.Base(r.file.Name)
	if !isStated || isInOtherFile || line > uint64(r.line) {
		return -1
	}
	return int(line)
}

// places returns the place of the address in each function, with those first whose entries state their code.
func (s *search) places() []Place {
	var placed, others []Place
	kept := slices.IndexFunc(s.found, func(f *sharer) bool { return f.isPlaced })
	for _, f := range s.found {
		if f.isPlaced {
			placed = append(placed, f.place(s.Addr))
			continue
		}
		hasAddresses := f.isErased && kept >= 0 && f.borrowAddresses(s.found[kept].body)
		if !hasAddresses && len(f.inlined.Children) > 0 {
			f.row = row{} // it may be a line of one of those calls
		}
		others = append(others, f.place(s.Addr))
	}
	return append(placed, others...)
}

func (f *sharer) place(addr uint64) Place {
	var place Place
	if f.isPlaced {
		place.Entry = f.spans[0][0]
	}
	stated := f.answer(query{addr: addr, place: &place})
	at := f.row
	if at.file == nil {
		at = row{file: cmp.Or(f.lines.file(stated[0].definitionFile), f.file)}
	}
	f.lines.positionCalls(place.Calls, stated, at)
	if f.file != nil {
		place.Calls[len(place.Calls)-1].DefinedIn = f.file.Name
	}
	return place
}
