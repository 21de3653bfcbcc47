package debuginfo

import (
	"debug/dwarf"
	"slices"
	"strings"
)

// A unit often only declares a type: C hides a struct's members from other files, and C++ compilers describe a class in just one unit.

// definitions has the distinct ones of each type outside a function.
type definitions map[typeName][]definition

// typeName has no spaces, since compilers and people put them into a template's name in different ways.
type typeName struct{ path, name string }

// definition is where a type is described. Two of one name, size and line are taken for the same.
type definition struct {
	unit            unitPlace
	pos, size, line uint64
	isTypedef       bool
}

// maxRivals is how many definitions of one name are kept. That there are several is all that matters.
const maxRivals = 4

// Definition returns the entry that describes a declared type. It is absent if the program has none, or several that differ.
func (n Node) Definition() Node {
	path := n.Path()
	isPrivate := slices.ContainsFunc(path, func(q Qualifier) bool { return q.Name == placeholder(dwarf.TagNamespace) })
	if !n.Exists() || isPrivate {
		return Node{}
	}
	all := n.unit.program().allDefinitions()[typeName{path: compact(path.String()), name: compact(n.Name())}]
	found := slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return d.isTypedef })
	if len(found) != 1 {
		return Node{}
	}
	return found[0].node()
}

// Types returns the distinct types with this unqualified name.
func (d *Data) Types(name string) (types []Node) {
	name = compact(name)
	all := d.allDefinitions()
	var paths []string
	for key := range all {
		if key.name == name {
			paths = append(paths, key.path)
		}
	}
	slices.Sort(paths)
	for _, path := range paths {
		for _, found := range all[typeName{path: path, name: name}] {
			types = append(types, found.node())
		}
	}
	return types
}

// Types returns those with this unqualified name in the entry's own unit.
func (n Node) Types(name string) (types []Node) {
	name = compact(name)
	n.Root().visitTypes(func(t Node, _ []Node) {
		if compact(t.Name()) == name {
			types = append(types, t)
		}
	})
	return types
}

func compact(name string) string { return strings.ReplaceAll(name, " ", "") }

func (d definition) node() Node { return d.unit.root().unit.node(d.pos) }

// allDefinitions reads every unit when it is first called.
func (d *Data) allDefinitions() definitions {
	if d.definitions != nil {
		return d.definitions
	}
	d.definitions = definitions{}
	for u := range d.allUnits {
		u.entriesHolder().rootNode().visitTypes(func(t Node, scopes []Node) {
			found := definition{unit: unitPlace{section: u.Data, offset: u.offset}, pos: t.pos, isTypedef: t.Tag() == dwarf.TagTypedef}
			found.size, _ = t.Number(dwarf.AttrByteSize)
			// C++ allows a name only one definition, and compilers differ on which line that has.
			if t.Language() != CXX {
				found.line, _ = t.Number(dwarf.AttrDeclLine)
			}
			d.definitions.add(typeName{path: compact(t.pathAmong(scopes).String()), name: compact(t.Name())}, found)
		})
	}
	return d.definitions
}

func (all definitions) add(name typeName, found definition) {
	isSame := func(other definition) bool {
		return other.size == found.size && other.line == found.line && other.isTypedef == found.isTypedef
	}
	if known := all[name]; len(known) < maxRivals && !slices.ContainsFunc(known, isSame) {
		all[name] = append(known, found)
	}
}

// visitTypes is given each named type that a unit defines outside its functions. It leaves out the typedefs in classes, which are very many.
func (n Node) visitTypes(visit func(t Node, scopes []Node)) {
	n.visitOutline(func(entry Node, scopes []Node) bool {
		tag := entry.Tag()
		isInClass := len(scopes) > 0 && isRecord(scopes[len(scopes)-1].Tag())
		isOuterTypedef := tag == dwarf.TagTypedef && !isInClass
		isType := isRecord(tag) || tag == dwarf.TagEnumerationType || tag == dwarf.TagBaseType || isOuterTypedef
		if isType && !entry.IsDeclaration() && entry.Has(dwarf.AttrName) {
			visit(entry, scopes)
		}
		return (isRecord(tag) || tag == dwarf.TagNamespace) && entry.unit.hasScopedNames()
	})
}
