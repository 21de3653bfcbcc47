package m68k

import (
	"corestack/internal/arch"
	"corestack/internal/memory"
)

// The modes of an effective address, and the register values that select a mode under modeSpecial.
const (
	modeData = iota
	modeAddress
	modeIndirect
	modePostincrement
	modePredecrement
	modeDisplacement
	modeIndexed
	modeSpecial
)

const (
	specialShort = iota
	specialLong
	specialRelative
	specialRelativeIndexed
	specialImmediate
)

// place is the kind of an operand.
type place uint8

const (
	elsewhere place = iota // memory at an address that is not tracked
	inRegister
	atRegister // memory at reg+value, once any increment or decrement is done
	atAddress  // memory at value
	immediate
)

type operand struct {
	place place
	reg   arch.Reg
	value int64
}

// source decodes the effective address in the opcode's low six bits.
func (d *decoder) source(size int64) operand { return d.operand(d.opcode>>3&7, d.opcode&7, size) }

// operand consumes an effective address's extension words and records its side effect.
func (d *decoder) operand(mode, field uint16, size int64) operand {
	reg := a0 + arch.Reg(field)
	step := size
	if reg == sp && size == 1 {
		step = 2 // the stack stays even
	}
	switch mode {
	case modeData:
		return operand{place: inRegister, reg: arch.Reg(field)}
	case modeAddress:
		return operand{place: inRegister, reg: reg}
	case modeIndirect:
		return operand{place: atRegister, reg: reg}
	case modePostincrement:
		d.Do(arch.Add, reg, reg, step)
		return operand{place: atRegister, reg: reg, value: -step}
	case modePredecrement:
		d.Do(arch.Add, reg, reg, -step)
		return operand{place: atRegister, reg: reg}
	case modeDisplacement:
		return operand{place: atRegister, reg: reg, value: d.code.Int(2)}
	case modeIndexed:
		return d.indexed(operand{place: atRegister, reg: reg})
	}
	switch here := int64(d.pc + d.code.Pos()); field {
	case specialShort:
		return operand{place: atAddress, value: d.code.Int(2)}
	case specialLong:
		return operand{place: atAddress, value: d.code.Int(4)}
	case specialRelative:
		return operand{place: atAddress, value: here + d.code.Int(2)}
	case specialRelativeIndexed:
		return d.indexed(operand{place: atAddress, reg: arch.NoReg, value: here})
	case specialImmediate:
		return d.immediate(size)
	}
	d.invalid = true
	return operand{}
}

func (d *decoder) immediate(size int64) operand {
	if size > 4 { // a floating-point constant
		d.code.Skip(uint64(size))
		return operand{}
	}
	return operand{place: immediate, value: d.code.Int(int(max(size, 2)))}
}

// indexed consumes an index extension. With the index suppressed, the 68020's
// full format is just a long displacement from base, which large frames use.
func (d *decoder) indexed(base operand) operand {
	extension := d.code.Uint(2)
	if extension&fullFormat == 0 {
		return operand{}
	}
	base.value += displacement(&d.code, extension>>4)
	displacement(&d.code, extension)
	if extension&(baseSuppressed|indexSuppressed|memoryIndirect) == indexSuppressed {
		return base
	}
	return operand{}
}

// displacement reads one whose size is coded in the low two bits of size.
func displacement(code *memory.Cursor, size uint64) int64 {
	if size&3 < 2 {
		return 0
	}
	return code.Int(2 << (size & 1))
}

// overwrite records that dst gets a value that is not tracked.
func (d *decoder) overwrite(dst operand) {
	switch dst.place {
	case inRegister:
		d.Clobbers |= arch.SetOf(dst.reg)
	case atRegister:
		d.Do(arch.Store, dst.reg, arch.NoReg, dst.value)
	}
}
