// Package expr evaluates the DWARF expressions of call frame information with
// delve's op package, which by itself knows only little-endian targets.
package expr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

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
}

// Eval runs program on a stack that holds the pushed values, and returns the top.
func (f Frame) Eval(program []byte, pushed ...uint64) (result uint64, err error) {
	defer func() {
		if cause := recover(); cause != nil { // op panics on a division by zero and on an empty stack
			err = fmt.Errorf("invalid DWARF expression: %v", cause)
		}
	}()
	var code []byte
	for _, value := range pushed {
		code = binary.LittleEndian.AppendUint64(append(code, byte(op.DW_OP_const8u)), value)
	}
	code = append(code, program...)
	if err := f.prepare(code[len(code)-len(program):]); err != nil {
		return 0, err
	}
	// op abandons an endless loop silently; only a program that ends reaches this and yields a piece.
	code = append(code, byte(op.DW_OP_stack_value))
	_, pieces, err := op.ExecuteStackProgram(f.registers(), code, f.Memory.WordSize, f.read)
	if err != nil {
		return 0, err
	}
	if len(pieces) != 1 {
		return 0, errors.New("DWARF expression does not end")
	}
	return pieces[0].Val & f.Memory.WordMask(), nil
}

// prepare makes program's operands little-endian, and checks that it is a
// plain computation on known registers.
func (f Frame) prepare(program []byte) error {
	c := f.Memory.Cursor(program)
	for c.Len() > 0 {
		var err error
		switch code := op.Opcode(c.Byte()); {
		case code == op.DW_OP_addr:
			f.toLittleEndian(c.Bytes(uint64(f.Memory.WordSize)))
		case code >= op.DW_OP_const1u && code <= op.DW_OP_const8s:
			f.toLittleEndian(c.Bytes(1 << ((code - op.DW_OP_const1u) / 2)))
		case code == op.DW_OP_skip, code == op.DW_OP_bra:
			f.toLittleEndian(c.Bytes(2))
		case code == op.DW_OP_pick, code == op.DW_OP_deref_size:
			c.Skip(1)
		case code == op.DW_OP_constu, code == op.DW_OP_consts, code == op.DW_OP_plus_uconst:
			c.ULEB()
		case code >= op.DW_OP_breg0 && code <= op.DW_OP_breg31:
			_, err = f.Regs.Need(arch.Reg(code - op.DW_OP_breg0))
			c.SLEB()
		case code == op.DW_OP_bregx:
			err = arch.ErrUnknownReg
			if number := c.ULEB(); number < uint64(arch.SpecialLink) {
				_, err = f.Regs.Need(arch.Reg(number))
			}
			c.SLEB()
		case code > op.DW_OP_lit31 && code != op.DW_OP_nop:
			err = fmt.Errorf("DWARF operation %#x has no meaning in call frame information", byte(code))
		}
		if err != nil {
			return err
		}
	}
	return c.Err()
}

func (f Frame) toLittleEndian(b []byte) {
	if f.Memory.Order == binary.BigEndian {
		slices.Reverse(b)
	}
}

func (f Frame) read(p []byte, addr uint64) (int, error) {
	if err := f.Memory.Read(p, addr&f.Memory.WordMask()); err != nil {
		return 0, err
	}
	f.toLittleEndian(p)
	return len(p), nil
}

func (f Frame) registers() op.DwarfRegisters {
	values := make([]op.DwarfRegister, arch.MaxRegs)
	known := make([]*op.DwarfRegister, arch.MaxRegs)
	for reg := range arch.Reg(arch.MaxRegs) {
		if value, ok := f.Regs.Get(reg); ok {
			values[reg].Uint64Val, known[reg] = value, &values[reg]
		}
	}
	return *op.NewDwarfRegisters(f.Bias, known, binary.LittleEndian, 0, 0, 0, 0)
}
