package cfi

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"corestack/internal/memory"
)

const (
	opWindowSave = 0x2d
	// These two say how aarch64's PAuth_LR has signed the return address. A walk strips any signature, and so needs neither.
	opSetSigning          = 0x2b // DW_CFA_AARCH64_set_ra_state
	opNegateSigningWithPC = 0x2c // DW_CFA_AARCH64_negate_ra_state_with_pc
	// Three opcodes hold an operand in their low bits.
	embeddedMask = 0x3f
	// These two bound what delve copies for each DW_CFA_remember_state.
	maxRemembered = 64
	maxColumn     = 287 // d31, the last of Arm's VFP registers
)

// flags are the parts of a row that delve does not keep.
type flags struct {
	windowSaved     bool
	cfaIsExpression bool
}

// filter turns the instructions that apply at one address into a program that
// delve runs correctly: one with no advances, which panic on an FDE that it did
// not parse; no restores, which forget the CIE's rule; and no val_offset, which
// it leaves unscaled.
type filter struct {
	flags
	function    fde
	sectionAddr uint64
	location    uint64
	program     []byte
	remembered  []flags
	// initial holds the CIE's instruction for each column.
	initial map[uint64][]byte
}

// run appends the instructions of c that take effect at or before addr.
func (f *filter) run(c memory.Cursor, addr uint64, inCIE bool) error {
	for c.Len() > 0 && f.location <= addr {
		start := len(f.program)
		column, err := f.instruction(&c)
		if err = errors.Join(err, c.Err()); err != nil {
			return err
		}
		if column == noColumn {
			continue
		}
		if column > maxColumn {
			return fmt.Errorf("register %d does not exist", column)
		}
		if inCIE {
			f.initial[column] = f.program[start:]
		}
	}
	return nil
}

const noColumn = ^uint64(0)

// instruction translates one instruction, and returns the column that it sets.
func (f *filter) instruction(c *memory.Cursor) (uint64, error) {
	raw := c.Rest()
	code, column := c.Byte(), noColumn
	if code > embeddedMask {
		code, column = code&^embeddedMask, uint64(code&embeddedMask)
	}
	switch code {
	case frame.DW_CFA_advance_loc:
		f.location += column * f.function.codeAlign
		return noColumn, nil
	case frame.DW_CFA_advance_loc1, frame.DW_CFA_advance_loc2, frame.DW_CFA_advance_loc4:
		f.location += c.Uint(1<<(code-frame.DW_CFA_advance_loc1)) * f.function.codeAlign
		return noColumn, nil
	case frame.DW_CFA_set_loc:
		f.location = f.function.encoding.address(c, f.sectionAddr)
		return noColumn, nil
	case opWindowSave:
		f.windowSaved = !f.windowSaved
		return noColumn, nil
	case opNegateSigningWithPC:
		return noColumn, nil
	case opSetSigning:
		c.ULEB() // the state
		c.SLEB() // the distance to the instruction that signed
		return noColumn, nil
	case frame.DW_CFA_restore:
		return f.restore(column), nil
	case frame.DW_CFA_restore_extended:
		return f.restore(c.ULEB()), nil

	case frame.DW_CFA_val_offset:
		column = c.ULEB()
		f.program = binary.AppendUvarint(append(f.program, frame.DW_CFA_val_offset), column)
		f.program = binary.AppendUvarint(f.program, c.ULEB()*uint64(f.function.dataAlign))
		return column, nil

	case frame.DW_CFA_nop:
	case frame.DW_CFA_offset, frame.DW_CFA_def_cfa_offset, frame.DW_CFA_def_cfa_offset_sf, frame.DW_CFA_GNU_args_size:
		c.ULEB()
	case frame.DW_CFA_undefined, frame.DW_CFA_same_value:
		column = c.ULEB()
	case frame.DW_CFA_offset_extended, frame.DW_CFA_offset_extended_sf, frame.DW_CFA_val_offset_sf, frame.DW_CFA_register:
		column = c.ULEB()
		c.ULEB()
	case frame.DW_CFA_expression, frame.DW_CFA_val_expression:
		column = c.ULEB()
		c.Skip(c.ULEB())
	case frame.DW_CFA_def_cfa, frame.DW_CFA_def_cfa_sf:
		c.ULEB()
		fallthrough
	case frame.DW_CFA_def_cfa_register:
		c.ULEB()
		f.cfaIsExpression = false
	case frame.DW_CFA_def_cfa_expression:
		c.Skip(c.ULEB())
		f.cfaIsExpression = true
	case frame.DW_CFA_remember_state:
		if f.remembered = append(f.remembered, f.flags); len(f.remembered) > maxRemembered {
			return noColumn, errors.New("too many remembered states")
		}
	case frame.DW_CFA_restore_state:
		last := len(f.remembered) - 1
		if last < 0 {
			return noColumn, errors.New("no remembered state to restore")
		}
		f.flags, f.remembered = f.remembered[last], f.remembered[:last]
	default:
		return noColumn, fmt.Errorf("unknown instruction %#x", code)
	}
	f.program = append(f.program, raw[:uint64(len(raw))-c.Len()]...)
	return column, nil
}

func (f *filter) restore(column uint64) uint64 {
	if initial, ok := f.initial[column]; ok {
		f.program = append(f.program, initial...)
	} else {
		f.program = binary.AppendUvarint(append(f.program, frame.DW_CFA_same_value), column)
	}
	return column
}
