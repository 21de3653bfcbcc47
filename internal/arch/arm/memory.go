package arm

import (
	"math/bits"
	"strings"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// access is empty for an instruction that is no load or store.
func (in *instruction) access() arch.Access {
	name := strings.TrimLeft(in.name, "vf") // VFP's begin with one of these
	switch {
	case strings.HasPrefix(name, "ld"), name == "pop":
		return arch.Read
	case strings.HasPrefix(name, "st"), name == "push", strings.HasPrefix(name, "swp"):
		return arch.Write
	}
	return ""
}

// block is the memory that a transfer of several registers uses. The lowest register has the lowest address.
type block struct {
	base arch.Reg
	// lowest counts from the base, and change is what is added to the base afterwards.
	lowest, size, change int64
	// regs is empty for VFP's registers.
	regs arch.RegSet
}

func (in *instruction) block() (b block, ok bool) {
	switch list := in.lastArg().(type) {
	case armasm.RegList:
		b.regs = arch.RegSet(list)
		b.size = wordSize * int64(bits.OnesCount16(uint16(list)))
	case floatList:
		b.size = wordSize * int64(list.words)
	default:
		return b, false
	}
	address, hasBase := in.memory()
	if !hasBase {
		address = armasm.Mem{Base: armasm.SP, Mode: armasm.AddrLDM_WB}
	}
	b.base = arch.Reg(address.Base)

	// A mnemonic ends in "increment" or "decrement", and "before" or "after". The default is to increment after.
	b.change = b.size
	switch {
	case strings.HasSuffix(in.name, "db"), strings.HasSuffix(in.name, "push"):
		b.lowest = -b.size
		b.change = -b.size
	case strings.HasSuffix(in.name, "da"):
		b.lowest = wordSize - b.size
		b.change = -b.size
	case strings.HasSuffix(in.name, "ib"):
		b.lowest = wordSize
	}
	if address.Mode != armasm.AddrLDM_WB {
		b.change = 0
	}
	return b, true
}

// literalAddress returns that of the constant beside the code which the instruction loads.
func (in *instruction) literalAddress() (uint64, bool) {
	address, ok := in.memory()
	if !ok || address.Base != armasm.PC || address.Mode != armasm.AddrOffset || address.Sign != 0 {
		return 0, false
	}
	return in.fromAlignedPC(int64(address.Offset)), true
}

// literalSize counts a constant that is smaller than a word as one, since it is padded to that.
func (in *instruction) literalSize() uint64 {
	if block, ok := in.block(); ok {
		return uint64(block.size)
	}
	if reg, isFloat := in.arg(0).(floatRegister); in.name == "ldrd" || isFloat && reg.isDouble {
		return 2 * wordSize
	}
	return wordSize
}
