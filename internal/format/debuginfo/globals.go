package debuginfo

import (
	"debug/dwarf"
	"slices"
	"strings"

	"corestack/internal/format/object"
)

// Global is a variable or an enumerator outside any function.
type Global struct {
	Node
	Path Path
	// Enumeration is an enumerator's type.
	Enumeration Node
}

// Globals returns the definitions and declarations with this unqualified name. A Go name may leave out its import path up to a slash.
// The first call reads every unit, and notes which names each has.
func (d *Data) Globals(name string) []Global {
	search := globalSearch{name: name}
	if d.unitsOfGlobal != nil {
		for _, place := range d.unitsOfGlobal[afterSlash(name)] {
			place.root().visitOutline(search.visit)
		}
		return search.found
	}
	d.unitsOfGlobal = map[string][]unitPlace{}
	for u := range d.allUnits {
		place := unitPlace{section: u.Data, offset: u.offset}
		search.noteName = func(name string) {
			if places := d.unitsOfGlobal[name]; len(places) == 0 || places[len(places)-1] != place {
				d.unitsOfGlobal[name] = append(places, place)
			}
		}
		u.entriesHolder().rootNode().visitOutline(search.visit)
	}
	return search.found
}

type globalSearch struct {
	name  string
	found []Global
	// noteName, if set, is given every name that is passed.
	noteName func(string)
}

// visit is for visitOutline.
func (s *globalSearch) visit(entry Node, scopes []Node) bool {
	switch entry.Tag() {
	case dwarf.TagVariable:
		if s.matches(entry) {
			s.found = append(s.found, Global{Node: entry, Path: entry.pathAmong(scopes)})
		}
	case dwarf.TagEnumerator:
		if len(scopes) > 0 && s.matches(entry) {
			s.found = append(s.found, Global{Node: entry, Path: entry.pathAmong(scopes), Enumeration: scopes[len(scopes)-1]})
		}
	case dwarf.TagNamespace, dwarf.TagModule, dwarf.TagEnumerationType:
		return true
	}
	return false
}

func (s *globalSearch) matches(entry Node) bool {
	name := entry.Name()
	if s.noteName != nil {
		s.noteName(afterSlash(name))
	}
	return name == s.name || afterSlash(name) == s.name
}

func afterSlash(name string) string { return name[strings.LastIndex(name, "/")+1:] }

// allUnits yields the program's own, its type units, and those that it shares with other programs. It keeps none.
func (d *Data) allUnits(yield func(*unit) bool) {
	sections := []*Data{d}
	if d.section(".debug_types").Size > 0 {
		sections = slices.Clone(d.typeUnits().sections)
	}
	if d.isSupplemented() {
		sections = append(sections, d.shared)
	}
	seen := map[*object.File]bool{}
	for _, section := range sections {
		section.info.StartPass()
		for offset := range section.unitOffsets {
			u := section.loadUnit(offset)
			if u == nil {
				continue
			}
			if !yield(u) || !yieldSplitTypes(u, seen, yield) {
				return
			}
		}
	}
}

// yieldSplitTypes is for the type units in a skeleton's .dwo or .dwp file, unless that has been seen. It reports whether to go on.
func yieldSplitTypes(skeleton *unit, seen map[*object.File]bool, yield func(*unit) bool) bool {
	split := skeleton.entriesHolder()
	if split == skeleton || seen[split.file] {
		return true
	}
	seen[split.file] = true
	types := split.typeUnits()
	for _, signature := range types.signatures() {
		if u := types.find(signature); u != nil && !yield(u) {
			return false
		}
	}
	return true
}

func (d *Data) isSupplemented() bool {
	if d.file == nil {
		return false
	}
	_, id := supplementLink(d.file)
	return id != "" && d.supplementary() != nil
}

func (u *unit) rootNode() Node { return u.node(u.rootAt) }
