package arm

import (
	"math/bits"

	"corestack/internal/arch"
)

// describeThumb gives an instruction's length and its operand in memory, but no text.
func describeThumb(code []byte) (arch.Operation, bool) {
	const firstWide = 0xe800
	c := layout.Cursor(code)
	op := arch.Operation{Spelling: arch.Spelling{Len: 2}}
	first := c.Uint(2)
	if first < firstWide {
		describeNarrowThumb(&op, uint16(first))
	} else {
		op.Len = 4
		describeWideThumb(&op, word(first<<16|c.Uint(2)))
	}
	return op, c.Err() == nil
}

func describeNarrowThumb(op *arch.Operation, half uint16) {
	low := func(at int) arch.Reg { return arch.Reg(half >> at & 7) }
	access := arch.WriteIf(half>>11&1 == 0)
	immediate := int64(half >> 6 & 31)
	switch half >> 12 {
	case 5:
		op.Operands = []arch.Operand{{Access: arch.WriteIf(low(9) < 3), Base: low(3), Index: low(6)}}
	case 6:
		op.Uses(access, low(3), 4*immediate)
	case 7:
		op.Uses(access, low(3), immediate)
	case 8:
		op.Uses(access, low(3), 2*immediate)
	case 9:
		op.Uses(access, sp, 4*int64(half&0xff))
	case 11:
		const push, pop = 0xb400, 0xbc00
		size := 4 * bits.OnesCount16(half&0x1ff)
		switch half & 0xfe00 {
		case push:
			uses(op, arch.Write, sp, -int64(size), size)
		case pop:
			uses(op, arch.Read, sp, 0, size)
		}
	case 12: // ldm and stm
		uses(op, access, low(8), 0, 4*bits.OnesCount16(half&0xff))
		op.Needs(4)
	}
}

func describeWideThumb(op *arch.Operation, w word) {
	switch {
	case w&0xfe400000 == 0xe8000000:
		usesMultiple(op, w, 4*bits.OnesCount16(uint16(w)))
	case w&0xffe00000 == 0xe8400000: // ldrex and strex
		uses(op, w.access(), w.base(), 4*int64(w&0xff), 0)
		op.Needs(4)
	case w&0xffe00040 == 0xe8c00040: // the same in other sizes
		uses(op, w.access(), w.base(), 0, 0)
		op.Needs(1 << (w >> 4 & 3))
	case w&0xffe00000 == 0xe8c00000: // a switch's table
	case w&0xfe400000 == 0xe8400000: // ldrd and strd
		uses(op, w.access(), w.base(), w.offset(4*int64(w&0xff)), 8)
		op.Needs(4)
	case w&0xfe000e00 == 0xec000a00:
		usesFloats(op, w)
	case w&0xff100000 == 0xf9000000:
		usesElements(op, w)
	case w&0xfe000000 == 0xf8000000:
		usesSingle(op, w)
	}
}

// usesSingle is for a wide load or store of one register.
func usesSingle(op *arch.Operation, w word) {
	const hasLongOffset, hasShortOffset, indexesFirst, goesUp = 23, 11, 10, 9
	const pc = 15
	isPrefetch := w>>12&15 == pc && w>>21&3 != 2
	if isPrefetch || w.base() == pc {
		return
	}
	operand := arch.Operand{Access: w.access(), Base: w.base(), Index: arch.NoReg}
	switch {
	case w.has(hasLongOffset):
		operand.Offset = int64(w & 0xfff)
	case !w.has(hasShortOffset):
		operand.Index = arch.Reg(w & 15)
		operand.Shift = uint8(w >> 4 & 3)
	case !w.has(indexesFirst):
	case w.has(goesUp):
		operand.Offset = int64(w & 0xff)
	default:
		operand.Offset = -int64(w & 0xff)
	}
	op.Operands = append(op.Operands, operand)
}
