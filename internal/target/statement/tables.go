package statement

import (
	"cmp"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/cda"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
	"corestack/internal/target"
)

// maxUnnamedObjects bounds the program objects that are searched for a frame whose load module has none of their names.
const maxUnnamedObjects = 64

// tables is what has been read for line tables. Each part is made when it is first needed.
type tables struct {
	dumped  *cda.Finder
	objects map[*catalog.Object]*object
}

// object is a program object's text, from catalog.TextStart on.
type object struct {
	*catalog.Object
	code   *le.Code
	finder *cda.Finder
	// byName is nil until a routine is first looked for by its name.
	byName map[string][]*le.Routine
}

// TouchTables reads the line tables that a dump has for these threads, so that a bundle keeps them.
func TouchTables(space *core.AddressSpace, threads []report.Thread) {
	f := ForSpace(space, target.Options{})
	for _, thread := range threads {
		for _, frame := range thread.Frames {
			f.CompleteFrame(new(*frame))
		}
	}
}

// findLine adds a frame's line from the table of its compile unit.
func (f *Finder) findLine(s site, found *answer) {
	if f.space == nil {
		f.findInObjects(s, found)
		return
	}
	unit := s.compileUnit
	if unit == nil || unit.TableID == (cda.ID{}) || !s.address.isKnown {
		return
	}
	if table, where := f.tableOf(unit, s.module); table != nil {
		found.position = positionOf(s, table, s.address.value, unit)
		if found.position.Line != 0 {
			found.explanation = "; its line is from the table in " + where
		}
	}
}

// positionOf returns the line at addr, unless the frame may as well be in another.
func positionOf(s site, table *cda.Table, addr uint64, unit *le.Unit) cda.Position {
	position, _ := table.PositionOf(addr, unit.PPA2)
	before, _ := table.PositionOf(addr-shortestInstruction, unit.PPA2)
	if s.mayBePast && before != position {
		return cda.Position{}
	}
	return position
}

// tableOf returns the table of a unit in a dump, and where it lies. The unit's ID proves the build.
func (f *Finder) tableOf(unit *le.Unit, module string) (table *cda.Table, where string) {
	if f.tables.dumped == nil {
		f.tables.dumped = cda.NewFinder(f.space.Storage)
	}
	end := cmp.Or(f.space.Modules.At(unit.PPA2), &core.LoadModule{}).End
	if table := f.tables.dumped.Find(unit.TableID, unit.PPA2, end); table != nil {
		return table, "its own code"
	}
	for _, o := range f.objectsFor(module, true) {
		if table := o.table(unit); table != nil {
			return table, o.Path
		}
	}
	return nil, ""
}

// objectsFor returns those that have a module's name. If none has and mayBeRenamed is set, it returns the others.
func (f *Finder) objectsFor(module string, mayBeRenamed bool) (objects []*object) {
	all := f.options.Catalog.Objects()
	chosen := slices.DeleteFunc(slices.Clone(all), func(o *catalog.Object) bool { return !o.IsCalled(module) })
	if len(chosen) == 0 && mayBeRenamed {
		chosen = all[:min(len(all), maxUnnamedObjects)]
	}
	for _, entry := range chosen {
		if o := f.open(entry); o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// open returns nil for an object that cannot be read.
func (f *Finder) open(entry *catalog.Object) *object {
	if o, isOpen := f.tables.objects[entry]; isOpen {
		return o
	}
	if f.tables.objects == nil {
		f.tables.objects = map[*catalog.Object]*object{}
	}
	var o *object
	if text := entry.Text(); text != nil {
		o = &object{Object: entry, code: le.NewCode(&mvs.Storage{Reader: text, Text: f.options.CodePage.Table()}), finder: cda.NewFinder(text)}
	}
	f.tables.objects[entry] = o
	return o
}

func (o *object) table(unit *le.Unit) *cda.Table {
	if unit == nil || unit.TableID == (cda.ID{}) {
		return nil
	}
	return o.finder.Find(unit.TableID, catalog.TextStart, catalog.TextStart+o.TextSize)
}
