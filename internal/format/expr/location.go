package expr

import (
	"cmp"
	"errors"

	"github.com/go-delve/delve/pkg/dwarf/op"
)

// ErrOptimizedOut says that the compiler kept no copy of a value at this point.
var ErrOptimizedOut = errors.New("optimized out")

// Place is the kind of a Piece.
type Place uint8

// The kinds of Piece.
const (
	InMemory Place = iota
	InRegister
	Computed
	Literal
	// Constant is a number that the entry states, which unlike a computed one can be wider than a word.
	Constant
)

// Piece is where a variable is, or a part of it.
type Piece struct {
	Place Place
	// Number is the address, the register's DWARF number, or the value.
	Number uint64
	Bytes  []byte
	// Size is zero for all the rest of the variable.
	Size uint64
	// Err says why the piece cannot be had.
	Err error
}

// Locate runs a location description. The last piece has no size.
func (f Frame) Locate(program []byte) (pieces []Piece) {
	m := machine{Frame: f, code: f.Memory.Cursor(program)}
	for {
		piece := m.piece()
		if pieces = append(pieces, piece); piece.Size == 0 {
			return pieces
		}
	}
}

// IsStatic reports whether a location is an address that is the same in every frame of a thread.
func IsStatic(program []byte) bool {
	first := op.Opcode(program[0])
	return first == op.DW_OP_addr || first == addrIndex || first == gnuAddrIndex || isThreadLocal(program)
}

// isThreadLocal recognizes a constant offset that is followed by the operation for thread-local storage.
func isThreadLocal(program []byte) bool {
	first, last := op.Opcode(program[0]), op.Opcode(program[len(program)-1])
	isOffset := first == op.DW_OP_const4u || first == op.DW_OP_const8u || first == constIndex || first == gnuConstIndex
	return isOffset && (last == op.DW_OP_form_tls_address || last == gnuTLSAddress)
}

func (m *machine) piece() (piece Piece) {
	const gnuImplicitPointer, implicitPointer, gnuUninitialized = 0xf2, 0xa0, 0xf0
	m.stack, m.lack = nil, nil
	for c := &m.code; piece.Size == 0 && m.running(); {
		switch code := op.Opcode(c.Byte()); {
		case code == op.DW_OP_piece:
			piece.Size = c.ULEB()
		case code >= op.DW_OP_reg0 && code <= op.DW_OP_reg31:
			piece.Place, piece.Number = InRegister, uint64(code-op.DW_OP_reg0)
		case code == op.DW_OP_regx:
			piece.Place, piece.Number = InRegister, c.ULEB()
		case code == op.DW_OP_implicit_value:
			piece.Place, piece.Bytes = Literal, c.Bytes(c.ULEB())
		case code == op.DW_OP_stack_value:
			piece.Place = Computed
		case code == implicitPointer, code == gnuImplicitPointer, code == gnuUninitialized:
			m.check(ErrOptimizedOut)
		default:
			m.compute(code)
		}
	}
	switch piece.Err = cmp.Or(m.lack, m.err); {
	case piece.Err != nil, piece.Place == InRegister, piece.Place == Literal:
	case len(m.stack) == 0:
		piece.Err = ErrOptimizedOut
	default:
		piece.Number = m.pop()
	}
	return piece
}
