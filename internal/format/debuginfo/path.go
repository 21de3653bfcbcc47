package debuginfo

import (
	"debug/dwarf"
	"slices"
	"strings"
)

// Path is the namespaces and classes around a declaration, outermost first.
type Path []Qualifier

// Qualifier is one of those.
type Qualifier struct {
	Name string
	// IsOptional says that source code leaves it out, as it does an anonymous or an inline namespace, and a plain enum.
	IsOptional bool
}

// Path returns what qualifies the entry's name. Only C++ and Rust have any.
func (n Node) Path() (path Path) {
	for inner := n.declared(); inner.Exists() && inner.unit.hasScopedNames() && len(path) < maxQualifiers; {
		pos, isNested := inner.unit.scopeAround(inner.pos)
		if !isNested {
			break
		}
		inner = inner.unit.node(pos).resolveSignature().declared()
		path = append(path, inner.qualifier())
	}
	slices.Reverse(path)
	return path
}

// declared returns the entry that stands where the source declares this one.
func (n Node) declared() Node {
	for range maxOriginHops {
		origin := n.Origin()
		if !origin.Exists() {
			break
		}
		n = origin
	}
	return n
}

func (n Node) qualifier() Qualifier {
	name := n.Name()
	if name == "" {
		return Qualifier{Name: placeholder(n.Tag()), IsOptional: true}
	}
	isInline := n.Tag() == dwarf.TagNamespace && n.Flag(dwarf.AttrExportSymbols)
	isPlainEnum := n.Tag() == dwarf.TagEnumerationType && !n.Flag(dwarf.AttrEnumClass)
	return Qualifier{Name: name, IsOptional: isInline || isPlainEnum}
}

// Written returns the qualifiers that source code spells out.
func (p Path) Written() (names []string) {
	for _, qualifier := range p {
		if !qualifier.IsOptional {
			names = append(names, qualifier.Name)
		}
	}
	return names
}

// String spells all the qualifiers, each followed by two colons.
func (p Path) String() string {
	var text strings.Builder
	for _, qualifier := range p {
		text.WriteString(qualifier.Name + "::")
	}
	return text.String()
}

// Home returns the root of the unit that the entry's source file was compiled into. After link-time optimization, its code is in another.
func (n Node) Home() Node { return n.abstract().Root() }

// IsInFileOf reports whether a variable comes from the same source file as a call.
func (n Node) IsInFileOf(call Node) bool {
	home := n.Home()
	isHome := func(root Node) bool { return root.Exists() && root.unit.key() == home.unit.key() }
	// dwz moves a function that many files inline into a unit that they share.
	return home.Exists() && (isHome(call.Home()) || isHome(call.Root()))
}

// HomeID tells that unit from the others of its program, which may have the same name.
func (n Node) HomeID() EntryID {
	if home := n.Home(); home.Exists() {
		return home.unit.key()
	}
	return EntryID{}
}

// key tells a unit from the others of its program, however often it is loaded.
func (u *unit) key() EntryID { return EntryID{splitUnit: u.splitID(), offset: u.offset} }

func isRecord(tag dwarf.Tag) bool {
	return tag == dwarf.TagStructType || tag == dwarf.TagClassType || tag == dwarf.TagUnionType
}
