// Package types describes the types of a program's variables, whatever its language. Each is read from DWARF as far as it is asked about.
package types

import (
	"cmp"
	"debug/dwarf"
	"strings"

	"corestack/internal/format/debuginfo"
)

// Kind says how a type's values are read.
type Kind uint8

// The values of Kind.
const (
	// Unknown is a type that cannot be read, or whose encoding is not supported.
	Unknown Kind = iota
	Void
	Boolean
	Integer
	// Character is an integer that most often stands for text. Signed and unsigned char are not.
	Character
	Float
	Complex
	Enumeration
	Pointer
	Reference
	Array
	// String is Fortran's, whose length is no part of its characters.
	String
	// Record is a struct, a class or a union.
	Record
	Function
)

// maxDepth ends a cycle of types.
const maxDepth = 16

// Type is one type, with the typedefs and qualifiers that it was declared with.
type Type struct {
	Kind     Kind
	IsSigned bool
	Language debuginfo.Language
	// Declared is the entry with those, and Entry the one without. A type that an expression makes has neither.
	Declared, Entry debuginfo.Node

	table *Table
	// name and size are for a type with no entry.
	name string
	size uint64
	// The rest are filled in when they are first needed.
	target     *Type
	dimensions []Dimension
	members    []Member
	fullName   *string
	// isImpossible says that the type has no values.
	isImpossible *bool
	// isSought says that the definition of a declared type has been looked for.
	isSought bool
}

// Table has the types of one process.
type Table struct {
	wordSize uint64
	byEntry  map[debuginfo.Node]*Type
}

// NewTable returns an empty one.
func NewTable(wordSize int) *Table {
	return &Table{wordSize: uint64(wordSize), byEntry: map[debuginfo.Node]*Type{}}
}

// OfVariable returns the type of a variable or a parameter.
func (table *Table) OfVariable(variable debuginfo.Node) *Type {
	if !variable.Type().Exists() {
		return &Type{table: table, Kind: Unknown}
	}
	return table.of(variable.Type(), variable.Language())
}

// Of returns the type that an entry describes.
func (table *Table) Of(entry debuginfo.Node) *Type { return table.of(entry, debuginfo.Unstated) }

// of is given the language of the entry's user, since the units that dwz makes state none.
func (table *Table) of(entry debuginfo.Node, language debuginfo.Language) *Type {
	if known := table.byEntry[entry]; known != nil {
		return known
	}
	t := &Type{table: table, Declared: entry, Entry: entry, Language: cmp.Or(entry.Language(), language)}
	table.byEntry[entry] = t
	for depth := 0; isAlias(t.Entry.Tag()); depth++ {
		isBroken := t.Entry.Has(dwarf.AttrType) && !t.Entry.Type().Exists()
		if isBroken || depth == maxDepth {
			return t
		}
		t.Entry = t.Entry.Type()
	}
	t.classify()
	if t.Kind == Integer && t.isWideCharacter() {
		t.Kind = Character
	}
	return t
}

// isWideCharacter goes by name, since in C these are only typedefs.
func (t *Type) isWideCharacter() bool {
	for alias := range t.Aliases {
		if name := alias.Name(); name == "wchar_t" || name == "char16_t" || name == "char32_t" {
			return true
		}
	}
	return false
}

// Related returns the type that an attribute of one of t's entries points at.
func (t *Type) Related(entry debuginfo.Node, attr dwarf.Attr) *Type {
	related := entry.Reference(attr)
	if !related.Exists() && entry.Has(attr) {
		return &Type{table: t.table, Kind: Unknown}
	}
	return t.table.of(related, t.Language)
}

// Sibling returns the type of another entry of the same program.
func (t *Type) Sibling(entry debuginfo.Node) *Type { return t.table.of(entry, t.Language) }

func isAlias(tag dwarf.Tag) bool {
	switch tag {
	case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType, dwarf.TagImmutableType, dwarf.TagSharedType:
		return true
	}
	return false
}

func (t *Type) classify() {
	switch t.Entry.Tag() {
	case 0:
		t.Kind = Void
	case dwarf.TagBaseType:
		t.classifyBase()
	case dwarf.TagSubrangeType:
		// Ada may store a subrange's values less its lower bound.
		const attrGNUBias dwarf.Attr = 0x2305
		if base := t.Target(); base.Kind == Integer && !t.Entry.Has(attrGNUBias) && t.Size() == base.Size() {
			t.Kind = Integer
			t.IsSigned = base.IsSigned
		}
	case dwarf.TagEnumerationType:
		t.Kind = Enumeration
		t.classifyEnumeration()
	case dwarf.TagPointerType:
		t.Kind = Pointer
	case dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		t.Kind = Reference
	case dwarf.TagArrayType:
		t.Kind = Array
	case dwarf.TagStringType:
		t.Kind = String
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		t.Kind = Record
	case dwarf.TagSubroutineType:
		t.Kind = Function
	}
}

// The encodings of base types.
const (
	encodingAddress      = 1
	encodingBoolean      = 2
	encodingComplex      = 3
	encodingFloat        = 4
	encodingSigned       = 5
	encodingSignedChar   = 6
	encodingUnsigned     = 7
	encodingUnsignedChar = 8
	encodingUTF          = 16
)

func (t *Type) classifyBase() {
	encoding, _ := t.Entry.Number(dwarf.AttrEncoding)
	t.IsSigned = encoding == encodingSigned || encoding == encodingSignedChar
	switch encoding {
	case encodingBoolean:
		t.Kind = Boolean
	case encodingFloat:
		t.Kind = Float
	case encodingComplex:
		t.Kind = Complex
	case encodingUTF:
		t.Kind = Character
	case encodingAddress, encodingSigned, encodingUnsigned, encodingSignedChar, encodingUnsignedChar:
		t.Kind = Integer
		isByte := encoding == encodingSignedChar || encoding == encodingUnsignedChar
		// Arrays of unsigned char mostly hold numbers.
		if isByte && !strings.Contains(t.Entry.Name(), "signed") {
			t.Kind = Character
		}
	}
}

// classifyEnumeration goes by the underlying type. DWARF 2 has none, and then only a negative enumerator shows a sign.
func (t *Type) classifyEnumeration() {
	if t.Entry.Has(dwarf.AttrType) {
		t.IsSigned = t.Target().IsSigned
		return
	}
	for enumerator := range t.Entry.Children {
		value, _ := enumerator.Number(dwarf.AttrConstValue)
		t.IsSigned = t.IsSigned || int64(value) < 0
	}
}

// Target returns what a pointer or a reference leads to, or the type of an array's elements.
func (t *Type) Target() *Type {
	if t.target == nil {
		t.target = t.Related(t.Entry, dwarf.AttrType)
	}
	return t.target
}

// IsAbsent reports whether nothing at all is known of the type, not even its name.
func (t *Type) IsAbsent() bool { return t.Kind == Unknown && !t.Declared.Exists() }

// IsScalar reports whether a value is one integer, whatever that stands for.
func (t *Type) IsScalar() bool {
	return t.Kind == Boolean || t.Kind == Integer || t.Kind == Character || t.Kind == Enumeration || t.Kind == Pointer
}

// IsComplete reports whether the type is more than declared. It looks in the program's other units if need be.
func (t *Type) IsComplete() bool {
	t.seekDefinition()
	return !t.Entry.IsDeclaration()
}

// seekDefinition replaces a declaration by the program's definition, if it has one.
func (t *Type) seekDefinition() {
	if t.Entry.IsDeclaration() && !t.isSought {
		t.isSought = true
		t.Entry = cmp.Or(t.Entry.Definition(), t.Entry)
	}
}

// Size is zero if it is not known, or not a constant.
func (t *Type) Size() uint64 { return t.sizeWithin(maxDepth) }

// IsEmpty reports whether the size is known to be zero.
func (t *Type) IsEmpty() bool {
	size, isStated := t.Entry.Number(dwarf.AttrByteSize)
	return isStated && size == 0
}

func (t *Type) sizeWithin(depth int) uint64 {
	if t.size != 0 || depth == 0 {
		return t.size
	}
	if t.Kind == Record {
		t.seekDefinition()
	}
	stated, isStated := t.Entry.Number(dwarf.AttrByteSize)
	switch {
	case t.Kind == Array:
		t.size = t.Target().sizeWithin(depth - 1)
		for _, dimension := range t.Dimensions() {
			t.size *= dimension.constantCount()
		}
	case isStated:
		t.size = stated
	case t.Kind == Pointer, t.Kind == Reference:
		t.size = t.table.wordSize
	case t.Kind == Enumeration, t.Entry.Tag() == dwarf.TagSubrangeType:
		t.size = t.Target().sizeWithin(depth - 1)
	}
	return t.size
}

// The values of DW_AT_endianity.
const (
	BigEndian    = 1
	LittleEndian = 2
)

// Endianity is zero unless a number is stored in a byte order of its own.
func (t *Type) Endianity() uint64 {
	order, _ := t.Entry.Number(dwarf.AttrEndianity)
	return order
}
