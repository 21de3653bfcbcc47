package values

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"slices"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
	"corestack/internal/symbolize/types"
)

// extent is one dimension of an array, as it is now.
type extent struct {
	lower int64
	// count is zero if the array is empty, or if it is not counted, as one at the end of a struct may not be.
	count     uint64
	isCounted bool
	// stride is the distance between elements in bytes. It wraps around if they run backwards.
	stride uint64
}

var errLength = errors.New("its length is not known")

// shaped returns an array with its bounds read, and at the place of its elements, which in Fortran a descriptor may lead to.
func (v Value) shaped() Value {
	if v.shape != nil || v.Err != nil {
		return v
	}
	shape, err := v.extents()
	elements := v.elements()
	elements.shape = shape
	return elements.Failed(err).Failed(elements.checkShape())
}

// elements follows the descriptor of an array or a string, if it has one.
func (v Value) elements() Value {
	v = v.Failed(v.require(dwarf.AttrAllocated, "allocated"))
	v = v.Failed(v.require(dwarf.AttrAssociated, "associated"))
	if location := types.QuantityOf(v.Type.Entry, dwarf.AttrDataLocation); location.IsStated {
		addr, err := v.quantity(location)
		return v.At(uint64(addr), v.Type).Failed(err)
	}
	return v
}

// require fails if an attribute of v's type says that v is not in a state.
func (v Value) require(attr dwarf.Attr, state string) error {
	condition := types.QuantityOf(v.Type.Entry, attr)
	if !condition.IsStated {
		return nil
	}
	holds, err := v.quantity(condition)
	if err == nil && holds == 0 {
		return errors.New("not " + state)
	}
	return err
}

// quantity returns one that belongs to v's type.
func (v Value) quantity(q types.Quantity) (int64, error) {
	switch {
	case !q.IsStated:
		return 0, expr.ErrOptimizedOut
	case q.Variable.Exists():
		number, err := v.site.variable(q.Variable).Uint()
		return int64(number), err
	case q.Program != nil:
		machine := v.site.machine()
		machine.Object, _ = v.Address() // a program that needs it fails without
		number, err := machine.Eval(q.Program)
		return memory.SignExtend(number, 8*v.site.words.WordSize), explained(err)
	}
	return q.Constant, nil
}

// extents are in the order of the subscripts.
func (v Value) extents() ([]extent, error) {
	dimensions := v.Type.Dimensions()
	if len(dimensions) == 0 {
		return nil, errUnsupported
	}
	shape := make([]extent, len(dimensions))
	// The one whose elements lie closest comes first.
	order := slices.Backward(dimensions)
	if v.Type.IsColumnMajor() {
		order = slices.All(dimensions)
	}
	stride := v.Type.Target().Size()
	for i, dimension := range order {
		e, err := v.extent(dimension, stride)
		if err != nil {
			return nil, err
		}
		shape[i] = e
		stride = e.stride * e.count
	}
	return shape, nil
}

// extent is given the stride that holds unless the dimension states its own.
func (v Value) extent(d types.Dimension, stride uint64) (e extent, err error) {
	e.stride = stride
	if e.lower, err = v.quantity(d.Lower); err != nil {
		return e, err
	}
	if d.Stride.IsStated {
		stated, err := v.quantity(d.Stride)
		if err != nil {
			return e, err
		}
		e.stride = uint64(stated)
	}
	var count int64
	switch {
	case d.Count.IsStated:
		count, err = v.quantity(d.Count)
	case d.Upper.IsStated:
		count, err = v.quantity(d.Upper)
		count += 1 - e.lower
	}
	e.count = uint64(max(count, 0))
	e.isCounted = d.Count.IsStated || d.Upper.IsStated
	return e, err
}

// checkShape fails unless the last element of each dimension lies in the process's memory. A descriptor that is junk seldom passes.
func (v Value) checkShape() error {
	start, err := v.Address()
	isDynamic := err == nil && v.Type.Size() == 0
	if !isDynamic {
		return nil
	}
	for _, e := range v.shape {
		if e.count == 0 {
			return nil
		}
		last := (start + (e.count-1)*e.stride) & v.site.words.WordMask()
		if !v.site.isMapped(min(start, last), max(start, last)+1) {
			return outsideProcess(e.count, start)
		}
	}
	return nil
}

// row returns the i'th, from zero, along the first dimension of a shaped array.
func (v Value) row(i uint64) Value {
	first := v.shape[0]
	row := v.part(i*first.stride, v.Type.Row())
	if len(v.shape) > 1 {
		row.shape = v.shape[1:]
	}
	if first.stride == 0 && i != 0 && !v.Type.Target().IsEmpty() {
		return row.Failed(unknownSize(row.Type))
	}
	return row
}

// Index returns what a subscript gives of an array.
func (v Value) Index(index int64) Value {
	if v.Type.Kind != types.Array {
		return v.lacking("is no array")
	}
	v = v.shaped()
	if v.Err != nil {
		return v.As(v.Type.Row())
	}
	first := v.shape[0]
	i := uint64(index - first.lower)
	// C programs have long ended a struct with an array of no or one element, and allocated more.
	mayRunOn := !first.isCounted || v.Type.FirstIndex() == 0 && first.count <= 1
	isPastEnd := i >= first.count && !mayRunOn
	if index < first.lower || isPastEnd {
		upper := first.lower + int64(first.count) - 1
		return v.row(0).Failed(fmt.Errorf("the subscript %d is outside the array's bounds, %d to %d", index, first.lower, upper))
	}
	return v.row(i)
}

// characters returns a Fortran string as Text.
func (v Value) characters() (Text, error) {
	entry := v.Type.Entry
	character := v.Char()
	if entry.Has(dwarf.AttrType) {
		character = v.Type.Target()
	}
	text := Text{First: v.elements().As(character), Length: v.Type.Size() / max(1, character.Size())}
	if !entry.Has(dwarf.AttrStringLength) {
		return text, nil
	}
	// Unlike a bound, this program gives the place of the number.
	length := types.QuantityOf(entry, dwarf.AttrStringLength)
	holder := v.site.variable(length.Variable)
	if length.Program != nil {
		holder = v.site.located(v.site.evaluate(length.Program), v.site.lengthType(entry))
	}
	count, err := holder.Uint()
	text.Length = count
	return text, err
}

// lengthType is that of the number which says how long a Fortran string is.
func (r *Reader) lengthType(stringType debuginfo.Node) *types.Type {
	size, isStated := stringType.Number(dwarf.AttrStringLengthByteSize)
	if !isStated {
		size, isStated = stringType.Number(dwarf.AttrByteSize)
	}
	if !isStated {
		size = uint64(r.words.WordSize)
	}
	return r.types.Unsigned(size)
}
