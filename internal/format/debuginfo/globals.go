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

// Globals returns the definitions and declarations with this unqualified name. It reads every unit.
// Go puts the import path into a name, which may then be given from any of its slashes on.
func (d *Data) Globals(name string) []Global {
	search := globalSearch{name: name}
	for u := range d.allUnits {
		search.visit(u.entriesHolder().rootNode())
	}
	return search.found
}

type globalSearch struct {
	name  string
	found []Global
	// scopes are those around the present entry, but for the unit.
	scopes []Node
}

func (s *globalSearch) visit(scope Node) {
	for child := range scope.Children {
		switch child.Tag() {
		case dwarf.TagVariable:
			if s.matches(child) {
				s.found = append(s.found, Global{Node: child, Path: s.pathOf(child)})
			}
		case dwarf.TagEnumerationType:
			s.visitEnumerators(child)
		case dwarf.TagNamespace, dwarf.TagModule:
			if len(s.scopes) < maxQualifiers {
				s.scopes = append(s.scopes, child)
				s.visit(child)
				s.scopes = s.scopes[:len(s.scopes)-1]
			}
		}
	}
}

func (s *globalSearch) visitEnumerators(enumeration Node) {
	for child := range enumeration.Children {
		if child.Tag() != dwarf.TagEnumerator || !s.matches(child) {
			continue
		}
		own := enumeration.qualifier()
		own.IsOptional = !enumeration.Flag(dwarf.AttrEnumClass)
		s.found = append(s.found, Global{Node: child, Path: append(s.pathOf(enumeration), own), Enumeration: enumeration})
	}
}

func (s *globalSearch) matches(entry Node) bool {
	prefix, hasName := strings.CutSuffix(entry.Name(), s.name)
	return hasName && (prefix == "" || strings.HasSuffix(prefix, "/"))
}

// pathOf spares the unit a skim where it can.
func (s *globalSearch) pathOf(entry Node) (path Path) {
	if entry.Origin().Exists() {
		return entry.Path()
	}
	for _, scope := range s.scopes {
		path = append(path, scope.qualifier())
	}
	return path
}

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
