package values

import (
	"cmp"
	"errors"
	"fmt"

	"corestack/internal/format/expr"
	"corestack/internal/memory"
	"corestack/internal/symbolize/types"
)

// Value is a variable, or something that one leads to. Nothing is read until it is asked for. A failure sticks
// to every Value that is derived from this one, so that a chain of steps needs to be checked only at its end.
type Value struct {
	Type *types.Type
	Err  error

	site *site
	// pieces hold the whole that this is a part of, from offset on.
	pieces []expr.Piece
	offset uint64
	// bits is the width of a bit field, which starts firstBit bits after offset. It is zero for any other value.
	firstBit, bits uint64
	// shape is set for an array whose bounds have been read.
	shape []extent
}

var (
	errType        = errors.New("its type is not known")
	errUnsupported = errors.New("its type is not supported")
	errNull        = errors.New("the pointer is null")
	errNoAddress   = errors.New("it has no address, since it is not kept in memory")
)

// located returns a whole variable.
func (s *site) located(pieces []expr.Piece, t *types.Type) Value {
	v := Value{Type: t, site: s, pieces: pieces}
	if len(pieces) != 1 {
		return v
	}
	whole := pieces[0]
	v.Err = explained(whole.Err)
	if whole.Place == expr.InMemory {
		return v
	}
	// The size says how much of a register or a number the variable is.
	whole.Size = t.Size()
	v.pieces = []expr.Piece{whole}
	// Some ABIs put a short struct at the left of a register, and DWARF does not say which.
	isAggregate := t.Kind == types.Record || t.Kind == types.Array
	isShort := whole.Place == expr.InRegister && whole.Size < uint64(s.words.WordSize)
	if isAggregate && isShort && s.isBigEndian() {
		return v.Failed(expr.ErrOptimizedOut)
	}
	return v
}

// Failed returns v with an error, unless it has one. err may be nil.
func (v Value) Failed(err error) Value {
	v.Err = cmp.Or(v.Err, err)
	return v
}

// At returns what lies at another address of the process.
func (v Value) At(addr uint64, t *types.Type) Value {
	return Value{Type: t, Err: v.Err, site: v.site, pieces: []expr.Piece{{Number: addr}}}
}

// Constant returns a number that is stored nowhere.
func (v Value) Constant(number uint64, t *types.Type) Value {
	return v.site.located([]expr.Piece{{Place: expr.Constant, Number: number}}, t).Failed(v.Err)
}

// As returns the same bytes as another type.
func (v Value) As(t *types.Type) Value { return v.part(0, t) }

func (v Value) part(offset uint64, t *types.Type) Value {
	return Value{Type: t, Err: v.Err, site: v.site, pieces: v.pieces, offset: v.offset + offset}
}

// Size is that of v's type, whether or not v can be read. It fails in place of returning zero.
func (v Value) Size() (uint64, error) {
	if size := v.Type.Size(); size != 0 {
		return size, nil
	}
	return 0, cmp.Or(v.Err, unknownSize(v.Type))
}

func unknownSize(t *types.Type) error { return fmt.Errorf("the size of %s is not known", t.Name()) }

// Plus returns the value of the same type that lies n places further on.
func (v Value) Plus(n uint64) Value {
	if n == 0 || v.Type.IsEmpty() {
		return v
	}
	size, err := v.Size()
	return v.part(n*size, v.Type).Failed(err)
}

// Target returns what a pointer or a reference leads to.
func (v Value) Target() Value {
	if v.Type.Kind != types.Pointer && v.Type.Kind != types.Reference {
		return v.lacking("is no pointer")
	}
	return v.TargetAs(v.Type.Target())
}

// TargetAs is Target for a pointer whose own type says too little.
func (v Value) TargetAs(t *types.Type) Value {
	addr, err := v.Uint()
	if err == nil && addr == 0 {
		err = errNull
	}
	return v.At(addr, t).Failed(err)
}

// Address fails for a value in a register, and for a constant.
func (v Value) Address() (uint64, error) {
	if v.Err != nil {
		return 0, v.Err
	}
	if len(v.pieces) != 1 || v.pieces[0].Place != expr.InMemory || v.bits != 0 {
		return 0, errNoAddress
	}
	return (v.pieces[0].Number + v.offset) & v.site.words.WordMask(), nil
}

// Uint reads an integer, a pointer or the like. A negative one is extended to 64 bits.
func (v Value) Uint() (uint64, error) {
	if v.Err == nil && !v.Type.IsScalar() && v.Type.Kind != types.Reference {
		return 0, v.lacking("is no integer").Err
	}
	number, _, err := v.integer()
	switch {
	case err != nil:
		return 0, err
	case number.IsUint64():
		return number.Uint64(), nil
	case number.IsInt64():
		return uint64(number.Int64()), nil
	}
	return 0, errors.New("it is wider than 64 bits")
}

// Layout is that of the process.
func (v Value) Layout() memory.Layout { return v.site.words.Layout }

// LayoutError says that a value is not of the form that a step took it to be.
type LayoutError struct{ message string }

func (e *LayoutError) Error() string { return e.message }

// lacking returns the failure of a step that v's type does not allow. what continues a sentence that starts with the type's name.
func (v Value) lacking(what string) Value {
	return v.untyped(&LayoutError{message: v.Type.Name() + " " + what})
}

// untyped returns the failure of a step whose result has no type that is known.
func (v Value) untyped(err error) Value { return v.As(&types.Type{}).Failed(err) }
