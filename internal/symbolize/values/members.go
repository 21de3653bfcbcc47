package values

import (
	"errors"
	"fmt"
	"slices"

	"corestack/internal/symbolize/types"
)

// Field is one member or base class of a record.
type Field struct {
	types.Member
	Value Value
}

// maxNesting ends a cycle of base classes.
const maxNesting = 64

// errDeclaredOnly is why a record has no fields to show.
var errDeclaredOnly = errors.New("the debug information only declares its type")

// Fields returns those that a record holds now: of its variants, only the live one's. It leaves out the static and the hidden ones.
func (v Value) Fields() ([]Field, error) {
	if !v.Type.IsComplete() {
		return nil, errDeclaredOnly
	}
	fields, err := v.fieldsAmong(v.Type.Members())
	return slices.DeleteFunc(fields, func(f Field) bool { return f.IsHidden }), err
}

func (v Value) fieldsAmong(members []types.Member) (fields []Field, err error) {
	for _, member := range members {
		if err := v.site.step(); err != nil {
			return fields, err
		}
		switch {
		case member.IsStatic:
		case member.Variants == nil:
			fields = append(fields, Field{Member: member, Value: v.field(member)})
		default:
			live, err := v.liveVariant(member.Variants)
			if err != nil {
				return fields, err
			}
			inner, err := v.fieldsAmong(live.Members)
			fields = append(fields, inner...)
			if err != nil {
				return fields, err
			}
		}
	}
	return fields, nil
}

func (v Value) field(member types.Member) Value {
	switch {
	case member.Bits != 0:
		first := member.FirstBit(v.site.words.Order)
		field := v.part(first/8, member.Type)
		field.firstBit = first % 8
		field.bits = member.Bits
		return field
	case member.Locator != nil:
		record, err := v.Address()
		if err != nil {
			return v.As(member.Type).Failed(err)
		}
		addr, err := v.site.machine().Eval(member.Locator, record)
		if err != nil {
			err = fmt.Errorf("the table that says where it lies is %w", err)
		}
		return v.At(addr, member.Type).Failed(err)
	}
	return v.part(member.Offset, member.Type)
}

func (v Value) liveVariant(variants *types.Variants) (types.Variant, error) {
	groups := variants.Groups
	if variants.Tag == nil {
		groups = slices.DeleteFunc(slices.Clone(groups), func(g types.Variant) bool { return !g.CanOccur() })
	}
	if variants.Tag == nil && len(groups) == 1 {
		return groups[0], nil
	}
	if variants.Tag == nil || slices.ContainsFunc(groups, func(g types.Variant) bool { return g.IsUnsupported }) {
		return types.Variant{}, errUnsupported
	}
	tagField := v.field(*variants.Tag)
	tag, err := tagField.Uint()
	if err != nil {
		return types.Variant{}, err
	}
	// A compiler may or may not extend the sign of a value that it states.
	mask := ^uint64(0) >> (64 - min(64, 8*tagField.Type.Size()))
	live := slices.IndexFunc(groups, func(g types.Variant) bool { return !g.IsDefault && g.Value&mask == tag&mask })
	if live < 0 {
		live = slices.IndexFunc(groups, func(g types.Variant) bool { return g.IsDefault })
	}
	if live < 0 {
		return types.Variant{}, fmt.Errorf("its tag, %#x, is that of no variant", tag&mask)
	}
	return groups[live], nil
}

// Member returns a record's member, or that member's member, and so on. Those of its bases count as its own.
func (v Value) Member(names ...string) Value {
	for _, name := range names {
		member, exists := v.find(func(f Field) bool { return f.Name == name }, 0)
		switch {
		case exists:
			v = member
		case v.Type.Kind == types.Record && !v.Type.IsComplete():
			v = v.lacking("is only declared in the debug information")
		default:
			v = v.lacking("has no member " + name)
		}
	}
	return v
}

// Has reports whether Member would find one.
func (v Value) Has(name string) bool {
	_, exists := v.find(func(f Field) bool { return f.Name == name }, 0)
	return exists
}

// Base returns the base class of a record, however far removed, that matches.
func (v Value) Base(matches func(*types.Type) bool) (Value, bool) {
	return v.find(func(f Field) bool { return f.IsBase && matches(f.Type) }, 0)
}

// find looks among a record's own fields, and then in its bases and in its members that have no name.
func (v Value) find(matches func(Field) bool, depth int) (found Value, exists bool) {
	fields, _ := v.fieldsAmong(v.Type.Members()) // those before a failure are sound
	if i := slices.IndexFunc(fields, matches); i >= 0 {
		return fields[i].Value, true
	}
	for _, field := range fields {
		if field.Name != "" || depth == maxNesting {
			continue
		}
		inner, isInside := field.Value.find(matches, depth+1)
		if isInside && exists && !found.isAt(inner) {
			return found.Failed(fmt.Errorf("more than one base of %s has it; cast to one of them", v.Type.Name())), true
		}
		if isInside {
			found, exists = inner, true
		}
	}
	return found, exists
}

// isAt reports whether two values have one address, as when two paths lead to the same virtual base.
func (v Value) isAt(other Value) bool {
	ours, err := v.Address()
	theirs, otherErr := other.Address()
	return err == nil && otherErr == nil && ours == theirs
}
