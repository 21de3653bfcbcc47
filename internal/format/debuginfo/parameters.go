package debuginfo

import (
	"debug/dwarf"
	"strings"
)

const (
	// maxTypeDepth ends a cycle of types.
	maxTypeDepth = 16
	// maxParameters bounds those that are spelled.
	maxParameters = 64
)

// parameters spells the parameter types of a function in C or C++, as in "(Order const*; size_t) const".
// A typedef keeps its name, since what it stands for can differ by CPU. The result is empty if the types are not known.
func (n Node) parameters() string {
	function := n.abstract()
	if !function.Exists() || !function.unit.isCOrCXX() {
		return ""
	}
	var types []string
	qualifier := ""
	for child := range function.Children {
		switch tag := child.Tag(); {
		case tag == dwarf.TagFormalParameter && child.Flag(dwarf.AttrArtificial):
			if withoutQualifiers(child.typeAtHand()).typeAtHand().Tag() == dwarf.TagConstType {
				qualifier = " const" // of this
			}
		case tag == dwarf.TagFormalParameter:
			spelled := spellType(withoutQualifiers(child.typeAtHand()), 0)
			if !child.typeAtHand().Exists() || spelled == "" {
				return ""
			}
			types = append(types, spelled)
		case tag == dwarf.TagUnspecifiedParameters:
			types = append(types, "...")
		}
		if len(types) == maxParameters {
			break
		}
	}
	// With -g1, no function has any parameters.
	if len(types) == 0 && !function.unit.describesTypes() {
		return ""
	}
	return "(" + strings.Join(types, ParameterSeparator) + ")" + qualifier
}

// ParameterSeparator stands between the types in Call.Parameters. A comma can be part of one.
const ParameterSeparator = "; "

// abstract returns the entry that has all of a function's parameters; an optimized copy may have lost some.
func (n Node) abstract() Node {
	for range maxOriginHops {
		origin := n.own(dwarf.AttrAbstractOrigin)
		if !origin.present() {
			return n
		}
		n = origin.target()
	}
	return Node{}
}

// typeAtHand is Type, but absent for one in a type unit. Finding those would cost every backtrace a pass over all units.
func (n Node) typeAtHand() Node {
	reference := n.inherited(dwarf.AttrType)
	if reference.form == formRefSig8 {
		return Node{}
	}
	return reference.target()
}

// withoutQualifiers drops those of the parameter itself, which do not make an overload.
func withoutQualifiers(t Node) Node {
	for range maxTypeDepth {
		switch t.Tag() {
		case dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType:
			t = t.typeAtHand()
		default:
			return t
		}
	}
	return Node{}
}

// spellType returns nothing for a type that cannot be read.
func spellType(t Node, depth int) string {
	if !t.Exists() || depth == maxTypeDepth {
		return ""
	}
	suffix := ""
	switch t.Tag() {
	case dwarf.TagBaseType, dwarf.TagTypedef, dwarf.TagUnspecifiedType:
		return t.Name()
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType, dwarf.TagEnumerationType:
		return t.qualifiedName()
	case dwarf.TagSubroutineType:
		return "function"
	case dwarf.TagPointerType, dwarf.TagPtrToMemberType:
		suffix = "*"
	case dwarf.TagReferenceType:
		suffix = "&"
	case dwarf.TagRvalueReferenceType:
		suffix = "&&"
	case dwarf.TagArrayType:
		suffix = "[]"
	case dwarf.TagConstType:
		suffix = " const"
	}
	if !t.Has(dwarf.AttrType) {
		return "void" + suffix
	}
	inner := spellType(t.typeAtHand(), depth+1)
	if inner == "" {
		return ""
	}
	return inner + suffix
}

func (n Node) qualifiedName() string {
	if n.Has(dwarf.AttrSignature) {
		return "" // it is in a type unit
	}
	if name := n.unit.declaration(n.pos).qualifiedName(); name != "" {
		return name
	}
	return placeholder(n.Tag())
}

// describesTypes reports whether a unit has any.
func (u *unit) describesTypes() bool {
	if u.hasTypes == nil {
		u.hasTypes = new(false)
		for child := range u.rootNode().Children {
			if child.Tag() == dwarf.TagBaseType || child.Has(dwarf.AttrType) {
				*u.hasTypes = true
				break
			}
		}
	}
	return *u.hasTypes
}
