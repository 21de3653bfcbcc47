package arm

import "corestack/internal/arch"

// word is an A32 instruction, or a wide Thumb one with its first half on top. Loads and stores have these fields in common.
type word uint32

func (w word) has(bit int) bool    { return w>>bit&1 != 0 }
func (w word) base() arch.Reg      { return arch.Reg(w >> 16 & 15) }
func (w word) access() arch.Access { return arch.WriteIf(!w.has(20)) }

// indexesFirst says that the offset applies before the access, and goesUp that it is added.
func (w word) indexesFirst() bool { return w.has(24) }
func (w word) goesUp() bool       { return w.has(23) }

// offset gives a distance the instruction's sign, or drops it if it applies only afterwards.
func (w word) offset(distance int64) int64 {
	switch {
	case !w.indexesFirst():
		return 0
	case w.goesUp():
		return distance
	}
	return -distance
}

// uses notes an operand, unless it is a constant beside the code.
func uses(op *arch.Operation, access arch.Access, base arch.Reg, offset int64, size int) {
	const pc = 15
	if base != pc {
		op.UsesBlock(access, base, offset, uint64(size))
	}
}

// usesMultiple is for ldm and stm, which move size bytes above or below their base.
func usesMultiple(op *arch.Operation, w word, size int) {
	var lowest int64
	if !w.goesUp() {
		lowest = -int64(size)
	}
	// "Increment before" and "decrement after" lie one word higher.
	if w.goesUp() == w.indexesFirst() {
		lowest += 4
	}
	uses(op, w.access(), w.base(), lowest, size)
	op.Needs(4)
}

// usesFloats is for vldr, vstr, vldm and vstm.
func usesFloats(op *arch.Operation, w word) {
	const writesBack = 21
	distance := 4 * int(w&0xff)
	switch {
	case w.indexesFirst() && !w.has(writesBack):
		uses(op, w.access(), w.base(), w.offset(int64(distance)), 0)
		op.Needs(4)
	case w.indexesFirst() != w.goesUp(): // the others move between registers
		usesMultiple(op, w, distance)
	}
}

// usesElements is for NEON's vld1 to vst4.
func usesElements(op *arch.Operation, w word) {
	const loads = 21
	uses(op, arch.WriteIf(!w.has(loads)), w.base(), 0, 0)
}
