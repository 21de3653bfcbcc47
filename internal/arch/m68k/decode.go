package m68k

import (
	"math/bits"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// decoder holds one instruction while its words are consumed.
type decoder struct {
	arch.Inst
	code    memory.Cursor
	pc      uint64
	opcode  uint16
	invalid bool
}

func decode(code []byte, pc uint64) (arch.Inst, bool) {
	d := decoder{code: layout.Cursor(code), pc: pc}
	d.opcode = uint16(d.code.Uint(2))
	for _, form := range forms {
		if d.opcode&form.mask == form.bits {
			d.code.Skip(2 * form.extraWords)
			form.decode(&d)
			d.Len = d.code.Pos()
			d.Target &= layout.WordMask()
			return d.Inst, !d.invalid && d.code.Err() == nil
		}
	}
	return arch.Inst{}, false
}

// dataReg and addressReg are the register in bits 9 to 11.
func (d *decoder) dataReg() arch.Reg    { return arch.Reg(d.opcode >> 9 & 7) }
func (d *decoder) addressReg() arch.Reg { return a0 + d.dataReg() }

// size is the operand size in bits 6 and 7, where most instructions have it.
func (d *decoder) size() int64 { return 1 << (d.opcode >> 6 & 3) }

func nothing(*decoder) {}

func halt(d *decoder)    { d.Flow = arch.Halt }
func returns(d *decoder) { d.Flow = arch.Return }
func pads(d *decoder)    { d.Padding = true }

func systemCall(d *decoder) { d.Clobbers |= arch.SetOf(d0) }

// writesLowReg is for instructions whose result goes to the data register in bits 0 to 2.
func writesLowReg(d *decoder) { d.Clobbers |= arch.SetOf(arch.Reg(d.opcode & 7)) }

func writesDataRegs(d *decoder) { d.Clobbers |= arch.Span(d0, d7) }

func reads(size int64) func(*decoder) {
	return func(d *decoder) { d.source(size) }
}

func modifies(size int64) func(*decoder) {
	return func(d *decoder) { d.overwrite(d.source(size)) }
}

func readsSized(d *decoder)    { d.source(d.size()) }
func modifiesSized(d *decoder) { d.overwrite(d.source(d.size())) }

func withImmediate(then func(*decoder)) func(*decoder) {
	return func(d *decoder) {
		d.immediate(d.size())
		then(d)
	}
}

func intoDataReg(then func(*decoder)) func(*decoder) {
	return func(d *decoder) {
		then(d)
		d.Clobbers |= arch.SetOf(d.dataReg())
	}
}

// intoExtensionRegs is for instructions whose second word names their results,
// in bits 12 to 14 and 0 to 2.
func intoExtensionRegs(then func(*decoder)) func(*decoder) {
	return func(d *decoder) {
		extension := d.code.Uint(2)
		then(d)
		d.Clobbers |= arch.SetOf(arch.Reg(extension>>12&7), arch.Reg(extension&7))
	}
}

func move(size int64) func(*decoder) {
	return func(d *decoder) {
		src := d.source(size)
		dst := d.operand(d.opcode>>6&7, d.opcode>>9&7, size)
		switch toReg := dst.place == inRegister; {
		case toReg && src.place == immediate && (size == 4 || dst.reg >= a0):
			d.Do(arch.Add, dst.reg, arch.NoReg, src.value)
		case size != 4:
			d.overwrite(dst)
		case toReg && src.place == inRegister:
			d.Do(arch.Add, dst.reg, src.reg, 0)
		case toReg && src.place == atRegister:
			d.Do(arch.Load, dst.reg, src.reg, src.value)
		case dst.place == atRegister && src.place == inRegister && src.reg != dst.reg:
			d.Do(arch.Store, dst.reg, src.reg, dst.value)
		default:
			d.overwrite(dst)
		}
	}
}

func moveQuick(d *decoder) { d.Do(arch.Add, d.dataReg(), arch.NoReg, int64(int8(d.opcode))) }

// moveMultiple saves or restores the registers in a mask, d0 at the lowest address.
func moveMultiple(d *decoder) {
	toRegisters, size := d.opcode&0x400 != 0, int64(2)<<(d.opcode>>6&1)
	mask := uint16(d.code.Uint(2))
	if d.opcode>>3&7 == modePredecrement {
		mask = bits.Reverse16(mask)
	}
	area := d.source(size * int64(bits.OnesCount16(mask)))
	if area.place != atRegister || size != 4 {
		if toRegisters {
			d.Clobbers |= arch.RegSet(mask)
		}
		return
	}
	for ; mask != 0; mask &= mask - 1 {
		switch reg := arch.Reg(bits.TrailingZeros16(mask)); {
		case !toRegisters:
			d.Do(arch.Store, area.reg, reg, area.value)
		case reg == area.reg:
			d.Clobbers |= arch.SetOf(reg)
		default:
			d.Do(arch.Load, reg, area.reg, area.value)
		}
		area.value += size
	}
}

func link(size int) func(*decoder) {
	return func(d *decoder) {
		reg := a0 + arch.Reg(d.opcode&7)
		d.Push(sp, reg, 4)
		d.Do(arch.Add, reg, sp, 0)
		d.Do(arch.Add, sp, sp, d.code.Int(size))
	}
}

func unlink(d *decoder) {
	reg := a0 + arch.Reg(d.opcode&7)
	d.Do(arch.Add, sp, reg, 0)
	d.Pop(sp, reg, 4)
}

func loadAddress(d *decoder) {
	if src := d.source(4); src.place == atRegister {
		d.Do(arch.Add, d.addressReg(), src.reg, src.value)
	} else {
		d.Clobbers |= arch.SetOf(d.addressReg())
	}
}

func pushAddress(d *decoder) {
	// "pea (a6)" is how gcc pushes the frame pointer when it avoids link.
	if src := d.source(4); src.place == atRegister && src.value == 0 {
		d.Push(sp, src.reg, 4)
	} else {
		d.Push(sp, arch.NoReg, 4)
	}
}

// addQuick is addq and subq.
func addQuick(d *decoder) {
	amount := int64((d.opcode>>9-1)&7 + 1) // 0 stands for 8
	if d.opcode&0x100 != 0 {
		amount = -amount
	}
	if dst := d.source(d.size()); dst.place == inRegister && dst.reg >= a0 {
		d.Do(arch.Add, dst.reg, dst.reg, amount)
	} else {
		d.overwrite(dst)
	}
}

// addressSize is the operand size of adda, suba and cmpa.
func (d *decoder) addressSize() int64 { return 2 << (d.opcode >> 8 & 1) }

func compareAddress(d *decoder) { d.source(d.addressSize()) }

// addAddress is adda and suba.
func addAddress(op arch.Op) func(*decoder) {
	return func(d *decoder) {
		dst := d.addressReg()
		switch src := d.source(d.addressSize()); {
		case src.place == immediate && op == arch.Add:
			d.Do(arch.Add, dst, dst, src.value)
		case src.place == immediate:
			d.Do(arch.Add, dst, dst, -src.value)
		case src.place == inRegister && d.addressSize() == 4:
			d.Combine(op, dst, dst, src.reg)
		default:
			d.Clobbers |= arch.SetOf(dst)
		}
	}
}

// registerPair is addx, cmpm, exg and their kin, which take two registers
// of either kind, and may step the address registers.
func registerPair(d *decoder) {
	high, low := d.dataReg(), arch.Reg(d.opcode&7)
	if d.opcode&8 != 0 {
		high, low = a0+high, a0+low
	}
	d.Clobbers |= arch.SetOf(high, low)
}

func exchangeMixed(d *decoder) { d.Clobbers |= arch.SetOf(d.dataReg(), a0+arch.Reg(d.opcode&7)) }

func moveLine(d *decoder) { d.Clobbers |= arch.Span(a0, a6) }
