package values

import (
	"errors"

	"corestack/internal/symbolize/types"
)

// Contents is what a container holds. It is one of the types in this file.
type Contents interface{ isContents() }

// Text is characters that follow each other, each of the size of the First.
type Text struct {
	First  Value
	Length uint64
}

// Array is elements that follow each other.
type Array struct {
	First  Value
	Length uint64
}

// List is elements that lie anywhere. Items are the first of them.
type List struct {
	Items  []Value
	Length uint64
}

// Map is values with their keys. Entries are the first of them.
type Map struct {
	Entries []Entry
	Length  uint64
}

// Entry is one of a Map's.
type Entry struct{ Key, Value Value }

// Owner is a pointer whose target counts as its content, as that of a smart pointer does.
type Owner struct {
	Target Value
	// HasNeighbours says that a subscript counts on from the target, as with C's pointers, and is not passed to it.
	HasNeighbours bool
}

// Held is one value. Its Label, if it has one, is shown before it.
type Held struct {
	Label string
	Value Value
}

// Variant is a record that is shown under a Label. If it is positional, its members' names are left out.
type Variant struct {
	Label        string
	Record       Value
	IsPositional bool
}

// Word is all that there is to say, such as nil.
type Word string

func (Text) isContents()    {}
func (Array) isContents()   {}
func (List) isContents()    {}
func (Map) isContents()     {}
func (Owner) isContents()   {}
func (Held) isContents()    {}
func (Variant) isContents() {}
func (Word) isContents()    {}

// contents is nil for a value that is no container, and for one whose layout is not the one that its runtime knows.
func (v Value) contents(limit uint64) (contents Contents, err error) {
	if v.Err != nil {
		return nil, v.Err
	}
	if v.Type.Kind == types.String {
		contents, err = v.characters()
	} else {
		contents, err = v.site.runtimes.ContentsOf(v, limit)
	}
	if err == nil {
		err = check(contents)
	}
	if _, isOtherLayout := errors.AsType[*LayoutError](err); isOtherLayout {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return contents, nil
}

func (v Value) isContainer() bool {
	contents, err := v.contents(0)
	return contents != nil || err != nil
}

func check(contents Contents) error {
	switch c := contents.(type) {
	case Text:
		return c.First.CheckRun(c.Length)
	case Array:
		return c.First.CheckRun(c.Length)
	case Held:
		return c.Value.Err
	}
	return nil
}

// Char returns C's plain char.
func (v Value) Char() *types.Type { return v.Builtin("char") }

// PointerTo returns the type of a pointer in the process.
func (v Value) PointerTo(t *types.Type) *types.Type { return v.site.types.PointerTo(t) }

// Builtin returns one of C's own types, by a name that must be one.
func (v Value) Builtin(name string) *types.Type {
	t, _ := v.site.types.Builtin(name, v.site.dump.Arch.HasSignedChar)
	return t
}
