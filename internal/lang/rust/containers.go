package rust

import (
	"cmp"
	"errors"
	"strings"

	"corestack/internal/format/debuginfo"
	"corestack/internal/lang"
	"corestack/internal/symbolize/types"
	"corestack/internal/symbolize/values"
)

// Rust promises no layout, so every offset comes from the program's DWARF.

func contentsOf(v values.Value, _ uint64) (values.Contents, error) {
	if v.Type.Language != debuginfo.Rust {
		return nil, nil
	}
	name := v.Type.Entry.Name()
	switch {
	case name == "()":
		return values.Word(name), nil
	case v.Type.Kind == types.Pointer && lang.HasAnyPrefix(name, "&", boxPrefix):
		return values.Owner{Target: v.Target()}, nil
	case v.Type.Kind != types.Record:
		return nil, nil
	case isPointerTo("str", name):
		length, err := v.Member("length").Uint()
		return values.Text{First: v.Member("data_ptr").Target(), Length: length}, err
	case isPointerTo("[", name):
		length, err := v.Member("length").Uint()
		return values.Array{First: v.Member("data_ptr").Target(), Length: length}, err
	}
	switch v.Type.Template() {
	case "alloc::string::String":
		bytes, err := vecContents(v.Member("vec"))
		return values.Text(bytes), err
	case "alloc::vec::Vec":
		return vecContents(v)
	case "alloc::rc::Rc":
		return sharedContents(v, "value")
	case "alloc::sync::Arc":
		return sharedContents(v, "data")
	}
	return recordContents(v)
}

const boxPrefix = "alloc::boxed::Box<"

// isPointerTo recognizes a reference or a box by the start of what it leads to. A raw pointer may dangle, and so is not followed.
func isPointerTo(target, name string) bool {
	for _, prefix := range []string{"&mut ", "&", boxPrefix} {
		if rest, isPointer := strings.CutPrefix(name, prefix+target); isPointer {
			return target == "[" || rest == "" || lang.HasAnyPrefix(rest, ",", ">")
		}
	}
	return false
}

func vecContents(v values.Value) (values.Array, error) {
	// The wrappers around the pointer and the capacity change from release to release.
	buffer := v.Member("buf")
	if buffer.Has("inner") {
		buffer = buffer.Member("inner")
	}
	length, err := v.Member("len").Uint()
	arguments := v.Type.Arguments()
	if err != nil || len(arguments) == 0 {
		return values.Array{}, cmp.Or(err, errors.New("the debug information does not describe its elements"))
	}
	element := arguments[0]
	// Elements of no size take no room.
	if capacity, err := unwrapped(buffer.Member("cap")).Uint(); err == nil && length > capacity && element.Size() != 0 {
		return values.Array{}, errors.New("it is damaged or moved: its length is more than its capacity")
	}
	return values.Array{First: unwrapped(buffer.Member("ptr")).TargetAs(element), Length: length}, nil
}

// unwrapped passes through each struct that one member fills, such as NonNull.
func unwrapped(v values.Value) values.Value {
	const maxWrappers = 8
	for range maxWrappers {
		isWhole := func(m types.Member) bool { return m.Type != nil && m.Type.Size() == v.Type.Size() }
		inner, isWrapper := v.Type.FindMember(isWhole)
		if !isWrapper {
			break
		}
		v = v.Member(inner.Name)
	}
	return v
}

// sharedContents is given the member that follows the counts.
func sharedContents(v values.Value, member string) (values.Contents, error) {
	pointer := unwrapped(v.Member("ptr"))
	// One to a str, a slice or a trait has a second word.
	if pointer.Type.Kind != types.Pointer {
		return nil, nil
	}
	return values.Owner{Target: pointer.Target().Member(member)}, nil
}

// recordContents shows an enum by its live variant, and a tuple without the names that DWARF makes up for its members.
func recordContents(v values.Value) (values.Contents, error) {
	if _, isEnum := v.Type.FindMember(func(m types.Member) bool { return m.Variants != nil }); isEnum {
		live, err := v.Fields()
		if err != nil || len(live) != 1 {
			return nil, err
		}
		return values.Variant{Label: live[0].Name, Record: live[0].Value, IsPositional: isTuple(live[0].Type)}, nil
	}
	if !isTuple(v.Type) {
		return nil, nil
	}
	label, _, _ := strings.Cut(v.Type.Entry.Name(), "<")
	if strings.HasPrefix(label, "(") {
		label = ""
	}
	return values.Variant{Label: label, Record: v, IsPositional: true}, nil
}

func isTuple(t *types.Type) bool {
	members := t.Members()
	return len(members) > 0 && members[0].Name == "__0"
}
