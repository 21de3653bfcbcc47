package values

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/symbolize/types"
)

// style says how much of one value is shown.
type style struct {
	depth                int
	elements, characters uint64
	// size is the number of bytes after which no further part is begun.
	size int
	// followsPointer shows the record that the value points at.
	followsPointer bool
}

var (
	// backtraceStyle is for the variables of a backtrace, and printStyle for one that is asked for.
	backtraceStyle = style{depth: 6, elements: 32, characters: 200, size: 2 << 10, followsPointer: true}
	printStyle     = style{depth: 16, elements: 1000, characters: 16 << 10, size: 64 << 10}
)

// speller spells one value. Each of its methods fails only if no part of what it is given can be had.
type speller struct {
	style
	// used counts the bytes of the parts so far.
	used int
}

// shown returns a variable with no name.
func shown(v Value, how style) report.Variable {
	var variable report.Variable
	if !v.Type.IsAbsent() {
		variable.Type = v.Type.Name()
	}
	s := speller{style: how}
	text, err := s.value(v, 0)
	if err != nil {
		variable.Unavailable = err.Error()
	} else {
		variable.Value = text
	}
	return variable
}

func (s *speller) value(v Value, depth int) (string, error) {
	contents, err := v.contents(s.elements)
	if err != nil {
		return "", err
	}
	if contents != nil {
		return s.contents(contents, depth)
	}
	switch v.Type.Kind {
	case types.Boolean, types.Integer, types.Character, types.Enumeration:
		return v.spellInteger()
	case types.Float:
		return v.spellFloat(v.Type.Size())
	case types.Complex:
		return v.spellComplex()
	case types.Pointer:
		return s.pointer(v, depth)
	case types.Reference:
		text, err := s.followed(v.Target(), depth)
		return "@" + text, err
	case types.Array:
		return s.array(v, depth)
	case types.Record:
		return s.record(Variant{Record: v}, depth)
	}
	if v.Type.Entry.Exists() {
		return "", errUnsupported
	}
	return "", errType
}

func (s *speller) contents(contents Contents, depth int) (string, error) {
	switch c := contents.(type) {
	case Text:
		return spellText(c, s.characters)
	case Array:
		return s.elementsOf(c.Length, c.Length, depth, func(i uint64) part { return s.part("", c.First.Plus(i), depth) })
	case List:
		return s.elementsOf(uint64(len(c.Items)), c.Length, depth, func(i uint64) part { return s.part("", c.Items[i], depth) })
	case Map:
		return s.elementsOf(uint64(len(c.Entries)), c.Length, depth, func(i uint64) part { return s.entry(c.Entries[i], depth) })
	case Owner:
		return s.followed(c.Target, depth)
	case Held:
		return s.held(c, depth)
	case Variant:
		return s.record(c, depth)
	case Word:
		return string(c), nil
	}
	return "", errUnsupported
}

func (s *speller) pointer(v Value, depth int) (string, error) {
	addr, err := v.Uint()
	text := fmt.Sprintf("%#x", addr)
	switch target := v.Type.Target(); {
	case err != nil, addr == 0:
	case isCharacter(target):
		quoted, err := spellTerminated(v.Target(), math.MaxUint64, s.characters)
		if err != nil {
			quoted = "<unreadable>"
		}
		text += " " + quoted
	case target.Kind == types.Function:
		if name := v.site.modules.Callee(addr & v.site.dump.Arch.AddressMask); name != "" {
			text += " <" + symbolize.FunctionName(name) + ">"
		}
	case target.Kind == types.String:
		return s.value(v.Target(), depth+1)
	case s.followsPointer && depth == 0 && target.Kind == types.Record:
		return s.followed(v.Target(), depth)
	}
	return text, err
}

// followed gives a pointer's address, and what is there.
func (s *speller) followed(target Value, depth int) (string, error) {
	addr, err := target.Address()
	if errors.Is(err, errNull) {
		return "0x0", nil
	}
	text := fmt.Sprintf("%#x", addr)
	if err != nil || depth >= s.depth || target.Type.Kind == types.Void {
		return text, err
	}
	pointed := s.part(text+": ", target, depth)
	if errors.Is(pointed.err, errDeclaredOnly) {
		return text, nil
	}
	return pointed.String(), nil
}

func (s *speller) held(held Held, depth int) (string, error) {
	if held.Label == "" && depth < s.depth {
		return s.value(held.Value, depth+1)
	}
	text, err := s.membersOf(parentheses, 1, depth, func(uint64) part {
		// What an interface holds is most often a pointer to a struct.
		t := held.Value.Type
		pointsAtRecord := t.Kind == types.Pointer && t.Target().Kind == types.Record
		if pointsAtRecord && !held.Value.isContainer() {
			return s.counted("", func() (string, error) { return s.followed(held.Value.Target(), depth+1) })
		}
		return s.part("", held.Value, depth)
	})
	return held.Label + text, err
}

// array groups the elements as they lie in memory, so that Fortran's are by column.
func (s *speller) array(v Value, depth int) (string, error) {
	v = v.shaped()
	if v.Err != nil {
		return "", v.Err
	}
	if v.Type.IsColumnMajor() {
		v.shape = slices.Clone(v.shape)
		slices.Reverse(v.shape)
	}
	return s.rows(v, depth)
}

func (s *speller) rows(v Value, depth int) (string, error) {
	first := v.shape[0]
	isText := len(v.shape) == 1 && isCharacter(v.Type.Target()) && first.stride == v.Type.Target().Size()
	switch {
	case isText && first.isCounted:
		return spellTerminated(v.row(0), first.count, s.characters)
	case isText:
		return spellTerminated(v.row(0), math.MaxUint64, s.characters)
	case !first.isCounted:
		return "", errLength
	}
	return s.elementsOf(first.count, first.count, depth, func(i uint64) part {
		label := ""
		if i == 0 && first.lower != v.Type.FirstIndex() {
			label = fmt.Sprintf("[%d] = ", first.lower)
		}
		row := v.row(i)
		if len(v.shape) == 1 || row.Err != nil {
			return s.part(label, row, depth)
		}
		return s.counted(label, func() (string, error) { return s.rows(row, depth+1) })
	})
}

func (s *speller) entry(entry Entry, depth int) part {
	key := s.part("", entry.Key, depth)
	return s.part("["+key.String()+"] = ", entry.Value, depth)
}

func (s *speller) record(variant Variant, depth int) (string, error) {
	fields, err := variant.Record.Fields()
	if err != nil {
		return "", err
	}
	fields = slices.DeleteFunc(fields, isEmptyBase)
	if len(fields) == 0 && variant.Label != "" {
		return variant.Label, nil
	}
	around := braces
	label := variant.Label
	if variant.IsPositional {
		around = parentheses
	} else if label != "" {
		label += " "
	}
	text, err := s.membersOf(around, uint64(len(fields)), depth, func(i uint64) part {
		field := fields[i]
		switch {
		case field.IsBase:
			return s.part("<"+field.Type.Name()+"> = ", field.Value, depth)
		case field.Name == "" || variant.IsPositional:
			return s.part("", field.Value, depth)
		}
		return s.part(field.Name+" = ", field.Value, depth)
	})
	return label + text, err
}

// isEmptyBase recognizes one that is there only for its functions, as an allocator or an interface is.
func isEmptyBase(field Field) bool {
	if !field.IsBase {
		return false
	}
	mayBeData := func(f Field) bool {
		if f.IsBase {
			return !f.Type.IsComplete()
		}
		return !f.IsHidden
	}
	_, hasData := field.Value.find(mayBeData, 0)
	return !hasData && field.Type.IsComplete()
}
