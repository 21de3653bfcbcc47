package sparc

import (
	"fmt"
	"strconv"
	"strings"

	"corestack/internal/arch"
)

// Where the register fields start. The third source is that of a fused multiply.
const (
	rdAt  = 25
	rs1At = 14
	rs3At = 9
	rs2At = 0
)

// bits returns a field, given its lowest bit.
func (w word) bits(lowest, count int) word { return w >> lowest & (1<<count - 1) }

func (w word) has(bit int) bool { return w.bits(bit, 1) != 0 }

// asi is the address space of a load or store. In most other instructions with two registers as sources, it is reserved.
func (w word) asi() word { return w.bits(5, 8) }

func (w word) hasReservedBits() bool { return !w.hasImmediate() && w.asi() != 0 }

// secondIsZero reports whether the second source is g0 or an immediate zero.
func (w word) secondIsZero() bool {
	reg, immediate := w.operand()
	return reg == arch.NoReg && immediate == 0
}

// bank is the kind of register that a field names.
type bank uint8

const (
	unused bank = iota
	integer
	single
	double // or quad, which is numbered in the same way
)

// reg spells the register in the field that starts at a bit.
func (w word) reg(kind bank, at int) string {
	number := w.bits(at, 5)
	switch kind {
	case integer:
		return "%" + names.Of(arch.Reg(number))
	case double:
		number = number&^1 | number&1<<5 // the field's lowest bit is the number's highest
	}
	return fmt.Sprintf("%%f%d", number)
}

func (w word) first() string  { return w.reg(integer, rs1At) }
func (w word) result() string { return w.reg(integer, rdAt) }
func (w word) second() string { return w.secondOf(13) }

// secondOf spells the second source of an instruction whose immediate has this many bits.
func (w word) secondOf(bits int) string {
	if w.hasImmediate() {
		return number(w.signed(bits))
	}
	return w.reg(integer, rs2At)
}

// sum spells the two sources as an address.
func (w word) sum() string {
	switch {
	case w.secondIsZero():
		return w.first()
	case w.hasImmediate() && w.rs1() == arch.NoReg:
		return w.second()
	}
	return w.first() + " + " + w.second()
}

// number is in decimal if it is negative or has one digit.
func number(value int64) string {
	if value <= 9 {
		return strconv.FormatInt(value, 10)
	}
	return hex(uint32(value))
}

func hex(value uint32) string {
	if value == 0 {
		return "0"
	}
	return fmt.Sprintf("%#x", value)
}

func bracketed(address string) string { return "[ " + address + " ]" }

// join puts an instruction together.
func join(name string, operands ...string) string {
	if len(operands) == 0 {
		return name
	}
	return name + " " + strings.Join(operands, ", ")
}
