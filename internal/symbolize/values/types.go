package values

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"strings"

	"corestack/internal/format/debuginfo"
)

// maxTypeDepth ends a cycle of types.
const maxTypeDepth = 16

var errType = errors.New("its type is not known")

// The encodings of base types.
const (
	encodingBoolean      = 2
	encodingComplex      = 3
	encodingFloat        = 4
	encodingSigned       = 5
	encodingSignedChar   = 6
	encodingUnsigned     = 7
	encodingUnsignedChar = 8
	encodingUTF          = 16
)

// plain passes over typedefs and qualifiers.
func plain(t debuginfo.Node) debuginfo.Node {
	for range maxTypeDepth {
		switch t.Tag() {
		case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
			t = t.Type()
		default:
			return t
		}
	}
	return debuginfo.Node{}
}

func encodingOf(t debuginfo.Node) uint64 {
	encoding, _ := plain(t).Number(dwarf.AttrEncoding)
	return encoding
}

func isSigned(t debuginfo.Node) bool {
	encoding := cmp.Or(encodingOf(t), encodingOf(plain(t).Type())) // an enumeration may have only the latter
	return encoding == encodingSigned || encoding == encodingSignedChar
}

func isCharacter(t debuginfo.Node) bool {
	size, _ := plain(t).Number(dwarf.AttrByteSize)
	encoding := encodingOf(t)
	return size == 1 && (encoding == encodingSignedChar || encoding == encodingUnsignedChar || encoding == encodingUTF)
}

// isText is false for unsigned char, whose arrays mostly hold numbers.
func isText(t debuginfo.Node) bool {
	return isCharacter(t) && !strings.Contains(plain(t).Name(), "signed")
}

func isPointer(t debuginfo.Node) bool {
	return t.Tag() == dwarf.TagPointerType || t.Tag() == dwarf.TagReferenceType || t.Tag() == dwarf.TagRvalueReferenceType
}

// sizeOf is zero if it is not known.
func (f *frame) sizeOf(t debuginfo.Node, depth int) uint64 {
	t = plain(t)
	size, stated := t.Number(dwarf.AttrByteSize)
	switch {
	case stated || depth == maxTypeDepth:
	case isPointer(t):
		size = uint64(f.words.WordSize)
	case t.Tag() == dwarf.TagEnumerationType:
		size = f.sizeOf(t.Type(), depth+1)
	case t.Tag() == dwarf.TagArrayType:
		size = f.sizeOf(t.Type(), depth+1)
		for _, count := range dimensions(t) {
			size *= count
		}
	}
	return size
}

// dimensions has zero for a length that is not a constant.
func dimensions(array debuginfo.Node) (counts []uint64) {
	for child := range array.Children {
		if child.Tag() != dwarf.TagSubrangeType || len(counts) == maxTypeDepth {
			continue
		}
		count, _ := child.Number(dwarf.AttrCount)
		if last, ok := child.Number(dwarf.AttrUpperBound); ok {
			first, _ := child.Number(dwarf.AttrLowerBound)
			count = last - first + 1
		}
		counts = append(counts, count)
	}
	return counts
}

func typeName(t debuginfo.Node, depth int) string {
	if !t.Exists() || depth == maxTypeDepth {
		return "void"
	}
	if name := t.Name(); name != "" {
		return name
	}
	inner := typeName(t.Type(), depth+1)
	qualified := func(word string) string {
		if isPointer(t.Type()) {
			return inner + " " + word
		}
		return word + " " + inner
	}
	switch t.Tag() {
	case dwarf.TagPointerType:
		return strings.Replace(inner+" *", "* *", "**", 1)
	case dwarf.TagReferenceType:
		return inner + " &"
	case dwarf.TagRvalueReferenceType:
		return inner + " &&"
	case dwarf.TagConstType:
		return qualified("const")
	case dwarf.TagVolatileType:
		return qualified("volatile")
	case dwarf.TagRestrictType, dwarf.TagAtomicType:
		return inner
	case dwarf.TagSubroutineType:
		return inner + " (...)"
	case dwarf.TagArrayType:
		for _, count := range dimensions(t) {
			inner += strings.Replace(fmt.Sprintf("[%d]", count), "[0]", "[]", 1)
		}
		return inner
	}
	return "{unnamed type}"
}
