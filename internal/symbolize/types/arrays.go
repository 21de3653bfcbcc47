package types

import (
	"debug/dwarf"

	"corestack/internal/format/debuginfo"
)

// Dimension is one of an array's, in the order in which source code gives subscripts.
type Dimension struct {
	// A compiler states either Upper or Count. Stride is the distance between elements in bytes, where they do not adjoin.
	Lower, Upper, Count, Stride Quantity
}

// Quantity is a number that may be known only as the program runs. The zero Quantity is one that is not stated.
type Quantity struct {
	IsStated bool
	Constant int64
	// Program computes it, or Variable holds it, if it is not constant.
	Program  []byte
	Variable debuginfo.Node
}

// QuantityOf returns one of an entry's attributes.
func QuantityOf(entry debuginfo.Node, attr dwarf.Attr) Quantity {
	if number, isConstant := entry.Number(attr); isConstant {
		return Quantity{IsStated: true, Constant: int64(number)}
	}
	if program := entry.Block(attr); program != nil {
		return Quantity{IsStated: true, Program: program}
	}
	variable := entry.Reference(attr)
	return Quantity{IsStated: variable.Exists(), Variable: variable}
}

// IsConstant reports whether the quantity is stated as a number.
func (q Quantity) IsConstant() bool { return q.IsStated && q.Program == nil && !q.Variable.Exists() }

// FirstIndex is the lower bound of a dimension that states none.
func (t *Type) FirstIndex() int64 {
	if t.Language == debuginfo.Fortran || t.Language == debuginfo.Ada || t.Language == debuginfo.Pascal {
		return 1
	}
	return 0
}

// IsColumnMajor reports whether an array's first subscript is the one that varies fastest in memory.
func (t *Type) IsColumnMajor() bool {
	const columnMajor = 1
	if order, isStated := t.Entry.Number(dwarf.AttrOrdering); isStated {
		return order == columnMajor
	}
	return t.Language == debuginfo.Fortran
}

// Dimensions returns those of an array. It returns none if they are of a form that is not supported.
func (t *Type) Dimensions() []Dimension {
	if t.dimensions != nil || t.Entry.Has(dwarf.AttrStrideSize) {
		return t.dimensions
	}
	var dimensions []Dimension
	for child := range t.Entry.Children {
		if child.Tag() != dwarf.TagSubrangeType || child.Has(dwarf.AttrStrideSize) || len(dimensions) == maxDepth {
			return nil
		}
		d := Dimension{
			Lower: QuantityOf(child, dwarf.AttrLowerBound), Upper: QuantityOf(child, dwarf.AttrUpperBound),
			Count: QuantityOf(child, dwarf.AttrCount), Stride: QuantityOf(child, dwarf.AttrStride),
		}
		if !child.Has(dwarf.AttrLowerBound) {
			d.Lower = Quantity{IsStated: true, Constant: t.FirstIndex()}
		}
		// gcc states a bound of -1 as the largest address.
		if t.table.wordSize == 4 && d.Upper.Constant == 1<<32-1 {
			d.Upper.Constant = -1
		}
		dimensions = append(dimensions, d)
	}
	// Free Pascal states the stride once for the array.
	if len(dimensions) == 1 && !dimensions[0].Stride.IsStated {
		dimensions[0].Stride = QuantityOf(t.Entry, dwarf.AttrStride)
	}
	t.dimensions = dimensions
	return dimensions
}

// constantCount is zero if the count is not a constant.
func (d Dimension) constantCount() uint64 {
	switch {
	case d.Count.IsConstant():
		return uint64(max(d.Count.Constant, 0))
	case d.Lower.IsConstant() && d.Upper.IsConstant():
		return uint64(max(d.Upper.Constant-d.Lower.Constant+1, 0))
	}
	return 0
}

// Row returns the type of what one subscript gives: an element, or an array of one dimension less.
func (t *Type) Row() *Type {
	dimensions := t.Dimensions()
	if len(dimensions) <= 1 {
		return t.Target()
	}
	return &Type{table: t.table, Kind: Array, Language: t.Language, target: t.Target(), dimensions: dimensions[1:]}
}
