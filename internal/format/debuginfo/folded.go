package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"path"
	"slices"
)

// Functions with identical code can be folded into one. What DWARF then keeps of a function that was dropped varies:
//
//   - gold gives it the addresses of the one that was kept.
//   - lld and mold erase its addresses, except in the line table.
//   - gcc writes an entry for it that has no code, and no lines.

const (
	// maxSharers bounds the functions that are read for one address.
	maxSharers = 256
	// maxSearchedBytes bounds the work for all addresses, since a unit is read again for each.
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
	budget := maxSearchedBytes
	for i, code := range shared {
		searches[i] = &search{SharedCode: code, budget: &budget}
	}
	tables := d.keptLineTables()
	if inAnyUnit {
		d.searchUnitsWithLines(tables, searches)
	}
	d.searchCoveringUnits(tables, searches)

	places := make([][]Place, len(shared))
	for i, s := range searches {
		places[i] = s.places()
	}
	return places, *d.damage
}

// search gathers the functions that share one address.
type search struct {
	SharedCode
	found []*sharer
	// budget is how many bytes of units all the searches may still read.
	budget *int
}

// sharer is one of those.
type sharer struct {
	*body
	lines *lines
	// isPlaced says that its entry states where its code is, and isErased that the linker has erased that.
	isPlaced, isErased bool
	entry              uint64
	// file is the one that defines it, or nil.
	file *dwarf.LineFile
	// row is its own for the address, if that was found.
	row row
}

// searchCoveringUnits serves the searches that have found nothing, from the unit that covers each.
func (d *Data) searchCoveringUnits(tables *lineTables, searches []*search) {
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
	d.visitUnits(queries, func(u *unit, queries []query) {
		for _, q := range queries {
			byAddress[q.addr].addUnit(u, tables)
		}
	})
}

// searchUnitsWithLines gives each search the units that have lines for its code.
func (d *Data) searchUnitsWithLines(tables *lineTables, searches []*search) {
	byTable := tables.tablesFor(searches)
	for offset := range d.unitOffsets {
		if len(byTable) == 0 {
			return
		}
		u := d.loadUnit(offset)
		if u == nil || u.isType() || !u.root.lineTable.present() {
			continue
		}
		table := u.root.lineTable.number
		for _, s := range byTable[table] {
			s.addUnit(u, tables)
		}
		delete(byTable, table)
	}
}

// addUnit adds the functions of one unit that share the code.
func (s *search) addUnit(skeleton *unit, tables *lineTables) {
	// Once a search has shown that the code is shared, it gives way to those that have not.
	if len(s.found) > 1 && *s.budget < maxSearchedBytes/2 {
		return
	}
	if *s.budget < 0 {
		s.found = nil // one function would pass for the only one
		return
	}
	u := skeleton.entriesHolder()
	*s.budget -= len(u.data)
	l := skeleton.linesFor(nil)
	var found []*sharer
	for function := range u.functions {
		if f := s.sharerAt(function); f != nil && len(s.found)+len(found) < maxSharers {
			f.body = u.bodyOf(function.pos)
			f.lines = l
			found = append(found, f)
		}
	}
	sequences := tables.sequencesAt(l, s.SharedCode)
	u.note(l.err)
	for _, f := range found {
		f.file = f.findFile(tables)
	}
	assignRows(found, sequences)
	s.found = append(s.found, found...)
}

// sharerAt returns nil unless a function shares the code.
func (s *search) sharerAt(function Node) *sharer {
	u := function.unit
	if spans := function.ranges(); len(spans) > 0 {
		if !spans.contain(s.Addr) {
			return nil
		}
		return &sharer{isPlaced: true, entry: spans[0][0]}
	}
	hasCode := function.shape.hasCode
	if !hasCode && (function.own(dwarf.AttrDeclaration).present() || function.own(dwarf.AttrInline).present()) {
		return nil
	}
	size := function.own(dwarf.AttrHighpc)
	hasOtherSize := size.isConstant() && size.number != s.End-s.Start
	if hasOtherSize || !s.HasSymbol(u.identify(function.pos)) {
		return nil
	}
	return &sharer{isErased: hasCode}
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
	place := Place{Entry: f.entry}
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
