package types

import (
	"debug/dwarf"
	"fmt"
	"strings"

	"corestack/internal/format/debuginfo"
)

// Name spells the type as it was declared, without its namespaces.
func (t *Type) Name() string { return t.nameWithin(maxDepth) }

func (t *Type) nameWithin(depth int) string {
	if t.name != "" {
		return t.name
	}
	if name := t.Declared.Name(); name != "" {
		return name
	}
	if depth == 0 {
		return "?"
	}
	if isAlias(t.Declared.Tag()) {
		return t.qualifiedName(depth)
	}
	switch t.Kind {
	case Void:
		return "void"
	case Unknown:
		return "?"
	case Pointer:
		return strings.Replace(t.Target().nameWithin(depth-1)+" *", "* *", "**", 1)
	case Reference:
		if t.Entry.Tag() == dwarf.TagRvalueReferenceType {
			return t.Target().nameWithin(depth-1) + " &&"
		}
		return t.Target().nameWithin(depth-1) + " &"
	case Function:
		return t.Target().nameWithin(depth-1) + " (...)"
	case Array:
		return t.Target().nameWithin(depth-1) + t.spellDimensions()
	case String:
		return "character"
	}
	return "{unnamed type}"
}

// qualifiedName is for a type that is const, volatile or the like.
func (t *Type) qualifiedName(depth int) string {
	inner := t.Related(t.Declared, dwarf.AttrType)
	name := inner.nameWithin(depth - 1)
	var qualifier string
	switch t.Declared.Tag() {
	case dwarf.TagConstType:
		qualifier = "const"
	case dwarf.TagVolatileType:
		qualifier = "volatile"
	default:
		return name
	}
	// gcc qualifies both an array and its elements.
	if inner.Kind == Array && strings.HasPrefix(name, qualifier+" ") {
		return name
	}
	isPointer := inner.Kind == Pointer || inner.Kind == Reference
	if isPointer && inner.Declared == inner.Entry {
		return name + " " + qualifier
	}
	return qualifier + " " + name
}

// spellDimensions gives each its count, or its bounds if it does not start where the language's arrays do.
func (t *Type) spellDimensions() string {
	var text strings.Builder
	for _, d := range t.Dimensions() {
		count := int64(d.constantCount())
		switch {
		case count == 0:
			text.WriteString("[]")
		case d.Lower.IsConstant() && d.Lower.Constant != t.FirstIndex():
			fmt.Fprintf(&text, "[%d:%d]", d.Lower.Constant, d.Lower.Constant+count-1)
		default:
			fmt.Fprintf(&text, "[%d]", count)
		}
	}
	return text.String()
}

// FullName is the name of the type itself, without typedefs, and with all its namespaces: std::__cxx11::list<int>.
func (t *Type) FullName() string {
	if t.fullName == nil {
		t.fullName = new(t.Entry.Path().String() + t.Entry.Name())
	}
	return *t.fullName
}

// Template returns the FullName without its own arguments.
func (t *Type) Template() string {
	name := t.Entry.Name()
	template, _, _ := strings.Cut(name, "<")
	return strings.TrimSuffix(t.FullName(), name) + template
}

// Aliases yields the typedefs that lead to the type's Entry, and then that.
func (t *Type) Aliases(yield func(debuginfo.Node) bool) {
	entry := t.Declared
	for depth := 0; depth <= maxDepth && entry.Exists(); depth++ {
		if !yield(entry) || !isAlias(entry.Tag()) {
			return
		}
		entry = entry.Type()
	}
}
