// Package expr evaluates DWARF expressions, in the target's byte order and word size.
package expr

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-delve/delve/pkg/dwarf/op"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// Frame is what an expression can refer to.
type Frame struct {
	Regs   *arch.Regs
	Memory *memory.Words
	// Bias is added to DW_OP_addr operands.
	Bias uint64
	// Extra is one more register that is known, of those that Regs has no room for. Its Number is zero if there is none.
	Extra Register
	// Object is the address of the descriptor that an array's bounds are read from, or zero.
	Object uint64
	// Function is nil for call frame information.
	Function Function
}

// Register is a DWARF register with its value.
type Register struct{ Number, Value uint64 }

// Function is what a variable's location can refer to besides.
type Function interface {
	FrameBase() (uint64, error)
	CFA() (uint64, error)
	// Address returns an entry of .debug_addr.
	Address(index uint64) uint64
	// AtEntry returns what a location, which is a register, held when the function was entered.
	AtEntry(location []byte) (uint64, error)
	// ThreadLocal returns the address of the thread's own copy of the variable at this offset.
	ThreadLocal(offset uint64) (uint64, error)
}

// The GNU operations that DWARF 5 took over.
const (
	gnuEntryValue op.Opcode = 0xf3
	gnuAddrIndex  op.Opcode = 0xfb
	entryValue    op.Opcode = 0xa3
	addrIndex     op.Opcode = 0xa1
	gnuConstIndex op.Opcode = 0xfc
	constIndex    op.Opcode = 0xa2
	gnuTLSAddress op.Opcode = 0xe0
)

// maxSteps ends an endless loop.
const maxSteps = 10_000

var errInvalid = errors.New("its DWARF expression is invalid")

type machine struct {
	Frame
	code  memory.Cursor
	stack []uint64
	steps int
	// err ends the program. lack is a value that could not be had, which spoils only one piece.
	err, lack error
}

// Eval runs program on a stack that holds the pushed values, and returns the top.
func (f Frame) Eval(program []byte, pushed ...uint64) (uint64, error) {
	m := machine{Frame: f, code: f.Memory.Cursor(program), stack: pushed}
	for m.running() {
		m.compute(op.Opcode(m.code.Byte()))
	}
	top := m.pop()
	return top, cmp.Or(m.lack, m.err)
}

func (m *machine) running() bool {
	if m.check(m.code.Err()); m.steps == maxSteps {
		m.check(errInvalid)
	}
	m.steps++
	return m.err == nil && m.code.Len() > 0
}

func (m *machine) check(err error) { m.err = cmp.Or(m.err, err) }

func (m *machine) push(value uint64) { m.stack = append(m.stack, value&m.Memory.WordMask()) }

func (m *machine) pushResult(value uint64, err error) {
	m.lack = cmp.Or(m.lack, err)
	m.push(value)
}

func (m *machine) peek(depth int) uint64 {
	if depth >= len(m.stack) {
		m.check(errInvalid)
		return 0
	}
	return m.stack[len(m.stack)-1-depth]
}

func (m *machine) pop() uint64 {
	top := m.peek(0)
	m.stack = m.stack[:max(len(m.stack), 1)-1]
	return top
}

func (m *machine) signed(value uint64) int64 { return memory.SignExtend(value, 8*m.Memory.WordSize) }

func (m *machine) compute(code op.Opcode) {
	switch c := &m.code; {
	case code >= op.DW_OP_lit0 && code <= op.DW_OP_lit31:
		m.push(uint64(code - op.DW_OP_lit0))
	case code >= op.DW_OP_const1u && code <= op.DW_OP_const8s:
		if size := 1 << ((code - op.DW_OP_const1u) / 2); code&1 == 0 {
			m.push(c.Uint(size))
		} else {
			m.push(uint64(c.Int(size)))
		}
	case code >= op.DW_OP_breg0 && code <= op.DW_OP_breg31:
		m.fromRegister(uint64(code - op.DW_OP_breg0))
	case m.pushes(code), m.rearranges(code), m.Function != nil && m.consults(code):
	case code >= op.DW_OP_and && code <= op.DW_OP_ne:
		second := m.pop()
		m.push(m.combine(code, m.pop(), second))
	default:
		m.check(fmt.Errorf("DWARF operation %#x is not supported", byte(code)))
	}
}

func (m *machine) fromRegister(number uint64) {
	value, err := m.Regs.Need(arch.Column(number))
	if number != 0 && number == m.Extra.Number {
		value, err = m.Extra.Value, nil
	}
	m.pushResult(value+uint64(m.code.SLEB()), err)
}

// pushes runs the operations that take at most one value, and leave one.
func (m *machine) pushes(code op.Opcode) bool {
	switch c := &m.code; code {
	case op.DW_OP_addr:
		m.push(c.Address() + m.Bias)
	case op.DW_OP_constu:
		m.push(c.ULEB())
	case op.DW_OP_consts:
		m.push(uint64(c.SLEB()))
	case op.DW_OP_bregx:
		m.fromRegister(c.ULEB())
	case op.DW_OP_deref:
		m.pushResult(m.Memory.At(m.pop(), 0))
	case op.DW_OP_deref_size:
		stored := m.Memory.Cursor(make([]byte, min(c.Byte(), 8)))
		err := m.Memory.Read(stored.Rest(), m.pop())
		m.pushResult(stored.Uint(len(stored.Rest())), err)
	case op.DW_OP_abs:
		value := m.signed(m.pop())
		m.push(uint64(max(value, -value)))
	case op.DW_OP_neg:
		m.push(-m.pop())
	case op.DW_OP_not:
		m.push(^m.pop())
	case op.DW_OP_plus_uconst:
		m.push(m.pop() + c.ULEB())
	default:
		return false
	}
	return true
}

// rearranges runs the operations on the stack's order and the program's flow.
func (m *machine) rearranges(code op.Opcode) bool {
	switch c := &m.code; code {
	case op.DW_OP_nop:
	case op.DW_OP_drop:
		m.pop()
	case op.DW_OP_dup:
		m.push(m.peek(0))
	case op.DW_OP_over:
		m.push(m.peek(1))
	case op.DW_OP_pick:
		m.push(m.peek(int(c.Byte())))
	case op.DW_OP_swap:
		first, second := m.pop(), m.pop()
		m.stack = append(m.stack, first, second)
	case op.DW_OP_rot:
		first, second, third := m.pop(), m.pop(), m.pop()
		m.stack = append(m.stack, first, third, second)
	case op.DW_OP_skip, op.DW_OP_bra:
		if distance := c.Int(2); code == op.DW_OP_skip || m.pop() != 0 {
			c.Seek(c.Pos() + uint64(distance))
		}
	default:
		return false
	}
	return true
}

func (m *machine) consults(code op.Opcode) bool {
	switch c := &m.code; code {
	case op.DW_OP_fbreg:
		base, err := m.Function.FrameBase()
		m.pushResult(base+uint64(c.SLEB()), err)
	case op.DW_OP_call_frame_cfa:
		m.pushResult(m.Function.CFA())
	case addrIndex, gnuAddrIndex:
		m.push(m.Function.Address(c.ULEB()) + m.Bias)
	case constIndex, gnuConstIndex:
		m.push(m.Function.Address(c.ULEB()))
	case op.DW_OP_form_tls_address, gnuTLSAddress:
		m.pushResult(m.Function.ThreadLocal(m.pop()))
	case op.DW_OP_push_object_address:
		if m.Object == 0 {
			m.check(ErrOptimizedOut)
		}
		m.push(m.Object)
	case entryValue, gnuEntryValue:
		m.pushResult(m.Function.AtEntry(c.Bytes(c.ULEB())))
	default:
		return false
	}
	return true
}

func (m *machine) combine(code op.Opcode, a, b uint64) uint64 {
	if b == 0 && (code == op.DW_OP_div || code == op.DW_OP_mod) {
		m.check(errInvalid)
		return 0
	}
	x, y := m.signed(a), m.signed(b)
	switch code {
	case op.DW_OP_and:
		return a & b
	case op.DW_OP_or:
		return a | b
	case op.DW_OP_xor:
		return a ^ b
	case op.DW_OP_plus:
		return a + b
	case op.DW_OP_minus:
		return a - b
	case op.DW_OP_mul:
		return a * b
	case op.DW_OP_div:
		return uint64(x / y)
	case op.DW_OP_mod:
		return a % b
	case op.DW_OP_shl:
		return a << b
	case op.DW_OP_shr:
		return a >> b
	case op.DW_OP_shra:
		return uint64(x >> b)
	}
	// The comparisons, from DW_OP_eq on.
	if [...]bool{x == y, x >= y, x > y, x <= y, x < y, x != y}[code-op.DW_OP_eq] {
		return 1
	}
	return 0
}
