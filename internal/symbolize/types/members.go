package types

import (
	"debug/dwarf"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/op"

	"corestack/internal/format/debuginfo"
	"corestack/internal/memory"
)

// Member is a field or a base class of a record, or else its variants.
type Member struct {
	// Name is empty for a base, and for a struct or a union whose members count as the record's own.
	Name   string
	Type   *Type
	IsBase bool
	// IsHidden marks one that the compiler has added, such as the pointer to the virtual functions.
	IsHidden bool
	// IsStatic marks one that lies outside the record.
	IsStatic bool
	Entry    debuginfo.Node

	Offset uint64
	// Locator, if set, works out the member's address from the record's, as that of a virtual base must be.
	Locator []byte
	// Bits is the width of a bit field.
	Bits uint64

	// Variants is set in place of all the rest.
	Variants *Variants
}

// Variants are groups of members, of which a tag says which one a record has.
type Variants struct {
	// Tag is nil if there is only one group that can occur.
	Tag    *Member
	Groups []Variant
}

// Variant is one of those.
type Variant struct {
	// Value is the tag's, unless this is the default.
	Value     uint64
	IsDefault bool
	// IsUnsupported says that the tag's values are a list, or too wide.
	IsUnsupported bool
	Members       []Member
}

// Members returns those of a record, in order. A type that is only declared has none.
func (t *Type) Members() []Member {
	if t.members == nil && t.Kind == Record && t.IsComplete() {
		t.members = t.membersOf(t.Entry, 0)
	}
	return t.members
}

func (t *Type) membersOf(owner debuginfo.Node, depth int) []Member {
	members := []Member{}
	for child := range owner.Children {
		switch child.Tag() {
		case dwarf.TagMember, dwarf.TagInheritance, dwarf.TagVariable:
			members = append(members, t.member(child))
		case dwarf.TagVariantPart:
			if depth < maxDepth {
				members = append(members, Member{Variants: t.variants(child, depth+1)})
			}
		}
	}
	return members
}

func (t *Type) member(entry debuginfo.Node) Member {
	m := Member{
		Name: entry.Name(), Type: t.Related(entry, dwarf.AttrType), Entry: entry,
		IsBase: entry.Tag() == dwarf.TagInheritance, IsHidden: entry.Flag(dwarf.AttrArtificial),
		IsStatic: entry.Tag() == dwarf.TagVariable || entry.Flag(dwarf.AttrDeclaration),
	}
	m.Bits, _ = entry.Number(dwarf.AttrBitSize)
	m.Offset, _ = entry.Number(dwarf.AttrDataMemberLoc)
	if program := entry.Block(dwarf.AttrDataMemberLoc); program != nil {
		// DWARF 2 states every offset as a sum.
		c := memory.Layout{}.Cursor(program)
		isSum := op.Opcode(c.Byte()) == op.DW_OP_plus_uconst
		m.Offset = c.ULEB()
		if !isSum || c.Len() != 0 {
			m.Offset = 0
			m.Locator = program
		}
	}
	return m
}

// FirstBit returns where a bit field starts in its record. Bits count in the target's order: from the top of a byte if it is big-endian.
func (m Member) FirstBit(order memory.Order) uint64 {
	if first, isStated := m.Entry.Number(dwarf.AttrDataBitOffset); isStated {
		return first
	}
	// Before DWARF 4, it is counted from the most significant bit of a unit of storage.
	fromTop, _ := m.Entry.Number(dwarf.AttrBitOffset)
	if order == memory.BigEndian {
		return 8*m.Offset + fromTop
	}
	unit, isStated := m.Entry.Number(dwarf.AttrByteSize)
	if !isStated {
		unit = m.Type.Size()
	}
	return 8*(m.Offset+unit) - fromTop - m.Bits
}

func (t *Type) variants(part debuginfo.Node, depth int) *Variants {
	variants := &Variants{}
	if tag := part.Reference(dwarf.AttrDiscr); tag.Exists() {
		variants.Tag = new(t.member(tag))
	}
	for child := range part.Children {
		if child.Tag() != dwarf.TagVariant {
			continue
		}
		value, hasValue := child.Number(dwarf.AttrDiscrValue)
		isUnsupported := child.Has(dwarf.AttrDiscrList) || !hasValue && child.Has(dwarf.AttrDiscrValue)
		group := Variant{Value: value, IsDefault: !hasValue && !isUnsupported, IsUnsupported: isUnsupported, Members: t.membersOf(child, depth)}
		variants.Groups = append(variants.Groups, group)
	}
	return variants
}

// CanOccur is false for a variant that holds an enum with no variants, as Rust's Infallible is.
func (v Variant) CanOccur() bool { return !slices.ContainsFunc(v.Members, Member.isImpossible) }

func (m Member) isImpossible() bool {
	if m.Variants != nil {
		return len(m.Variants.Groups) == 0
	}
	t := m.Type
	if t.isImpossible == nil {
		t.isImpossible = new(false) // which ends a cycle
		*t.isImpossible = t.Entry.Name() == "!" || slices.ContainsFunc(t.Members(), Member.isImpossible)
	}
	return *t.isImpossible
}

// Arguments returns the types that a template or a generic type was given, in order.
func (t *Type) Arguments() (arguments []*Type) {
	t.seekDefinition()
	for child := range t.Entry.Children {
		if child.Tag() == dwarf.TagTemplateTypeParameter {
			arguments = append(arguments, t.Related(child, dwarf.AttrType))
		}
	}
	return arguments
}

// EnumeratorOf returns the name of a value that has this many bits.
func (t *Type) EnumeratorOf(value uint64, bits int) (string, bool) {
	mask := ^uint64(0) >> (64 - bits)
	for enumerator := range t.Entry.Children {
		stated, isConstant := enumerator.Number(dwarf.AttrConstValue)
		isSame := stated == value&mask || t.IsSigned && int64(stated) == memory.SignExtend(value, bits)
		if isConstant && isSame {
			return enumerator.Name(), true
		}
	}
	return "", false
}

// FindMember returns the first of a record's own members that matches.
func (t *Type) FindMember(matches func(Member) bool) (Member, bool) {
	members := t.Members()
	if i := slices.IndexFunc(members, matches); i >= 0 {
		return members[i], true
	}
	return Member{}, false
}
