package values

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/op"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
	"corestack/internal/symbolize"
)

// How much of one variable is shown.
const (
	maxDepth    = 4
	maxElements = 32
	maxParts    = 200
	maxText     = 200
)

var errLength = errors.New("its length is not a constant")

// speller spells one variable.
type speller struct {
	// left is how many more members and elements may be shown, and read counts the values that could be.
	left, read int
	firstErr   error
}

// spell fails only if no part of the variable can be had.
func spell(o object) (string, error) {
	s := speller{left: maxParts}
	text := s.value(o.sized(), 0)
	if s.read == 0 && s.firstErr != nil {
		return "", s.firstErr
	}
	return text, nil
}

func (s *speller) leaf(text string, err error) string {
	if err != nil {
		s.firstErr = cmp.Or(s.firstErr, err)
		return "<" + err.Error() + ">"
	}
	s.read++
	return text
}

func (s *speller) value(o object, depth int) string {
	switch t := plain(o.of); {
	case t.Tag() == dwarf.TagBaseType:
		return s.leaf(o.base(t))
	case t.Tag() == dwarf.TagEnumerationType:
		return s.leaf(o.enumeration(t))
	case t.Tag() == dwarf.TagPointerType:
		return s.leaf(o.pointer(t))
	case isPointer(t):
		return s.reference(o, t, depth)
	case !isAggregate(t) || t.Has(dwarf.AttrDeclaration):
		return s.leaf("", cmp.Or(o.pieces[0].Err, errType))
	case t.Tag() == dwarf.TagArrayType:
		return s.array(o.part(0, t.Type()), dimensions(t), depth)
	case t.Name() == "string" && hasMember(t, "str"), t.Name() == "&str" && hasMember(t, "data_ptr"),
		strings.HasPrefix(t.Name(), "basic_string<char,") && hasMember(t, "_M_string_length"):
		return s.leaf(o.countedText())
	default:
		return s.record(o, t, depth)
	}
}

func hasMember(t debuginfo.Node, name string) bool {
	for member := range t.Children {
		if member.Name() == name {
			return true
		}
	}
	return false
}

// reference gives the address, and what is there if that can be had.
func (s *speller) reference(o object, t debuginfo.Node, depth int) string {
	addr, err := o.unsigned(o.sizeOf(t, 0))
	text := s.leaf(fmt.Sprintf("@%#x", addr), err)
	if err != nil || depth >= maxDepth {
		return text
	}
	return text + ": " + s.value(object{frame: o.frame, pieces: []expr.Piece{{Number: addr}}, of: t.Type()}, depth+1)
}

func (o object) enumeration(t debuginfo.Node) (string, error) {
	size := o.sizeOf(t, 0)
	number, err := o.unsigned(size)
	if err != nil {
		return "", err
	}
	return integer(o.wide(o.encode(number, size)), int(8*size), t), nil
}

func (o object) pointer(t debuginfo.Node) (string, error) {
	addr, err := o.unsigned(o.sizeOf(t, 0))
	text := fmt.Sprintf("%#x", addr)
	switch {
	case err != nil, addr == 0:
	case isText(t.Type()):
		if pointed, whole := memory.CString(o.words, addr, maxText); pointed == "" && !whole {
			text += " <unreadable>"
		} else {
			text += " " + quoted(pointed, whole)
		}
	case plain(t.Type()).Tag() == dwarf.TagSubroutineType:
		if name := o.modules.Callee(addr & o.dump.Arch.AddressMask); name != "" {
			text += " <" + symbolize.FunctionName(name) + ">"
		}
	}
	return text, err
}

func quoted(text string, whole bool) string {
	if whole {
		return strconv.Quote(text)
	}
	return strconv.Quote(text) + "..."
}

// countedText reads a Go string, a Rust &str or libstdc++'s string, which all start with a pointer and a length.
func (o object) countedText() (string, error) {
	word := uint64(o.words.WordSize)
	addr, addrErr := o.unsigned(word)
	size, sizeErr := o.part(word, o.of).unsigned(word)
	if err := cmp.Or(addrErr, sizeErr); err != nil {
		return "", err
	}
	text := make([]byte, min(size, maxText))
	if err := o.words.Read(text, addr); err != nil {
		return "", fmt.Errorf("its text at %#x is %w", addr, err)
	}
	return quoted(string(text), size <= maxText), nil
}

// array is given its first element.
func (s *speller) array(o object, counts []uint64, depth int) string {
	if len(counts) == 0 {
		return s.value(o, depth)
	}
	stride := o.sizeOf(o.of, 0)
	for _, count := range counts[1:] {
		stride *= count
	}
	if counts[0] == 0 || stride == 0 {
		return s.leaf("", errLength)
	}
	if len(counts) == 1 && isText(o.of) {
		data, err := o.bytes(min(counts[0], maxText))
		text, _, ended := bytes.Cut(data, []byte{0})
		return s.leaf(quoted(string(text), ended || counts[0] <= maxText), err)
	}
	var parts []string
	for i := range counts[0] {
		if s.left--; i == maxElements || s.left < 0 || depth == maxDepth {
			parts = append(parts, "...")
			break
		}
		parts = append(parts, s.array(o.part(i*stride, o.of), counts[1:], depth+1))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (s *speller) record(o object, t debuginfo.Node, depth int) string {
	var parts []string
	for member := range t.Children {
		tag := member.Tag()
		if tag != dwarf.TagMember && tag != dwarf.TagInheritance && tag != dwarf.TagVariantPart || member.Has(dwarf.AttrDeclaration) || member.Has(dwarf.AttrArtificial) {
			continue
		}
		if s.left--; s.left < 0 || depth == maxDepth || tag == dwarf.TagVariantPart {
			parts = append(parts, "...")
			break
		}
		name := member.Name()
		if tag == dwarf.TagInheritance {
			name = "<" + typeName(member.Type(), 0) + ">"
		}
		parts = append(parts, strings.TrimPrefix(name+" = "+s.member(o, member, depth+1), " = "))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (s *speller) member(o object, member debuginfo.Node, depth int) string {
	if bits, ok := member.Number(dwarf.AttrBitSize); ok {
		return s.leaf(o.bitField(member, bits))
	}
	offset, ok := memberOffset(member)
	if !ok {
		return "{...}" // a virtual base
	}
	return s.value(o.part(offset, member.Type()), depth)
}

func memberOffset(member debuginfo.Node) (uint64, bool) {
	program := member.Block(dwarf.AttrDataMemberLoc)
	if program == nil {
		offset, _ := member.Number(dwarf.AttrDataMemberLoc)
		return offset, true
	}
	c := memory.Layout{}.Cursor(program) // as DWARF 2 states it
	isSum, offset := op.Opcode(c.Byte()) == op.DW_OP_plus_uconst, c.ULEB()
	return offset, isSum && c.Len() == 0
}
