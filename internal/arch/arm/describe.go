package arm

import (
	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

func describeA32(code []byte, addr uint64) (arch.Operation, bool) {
	in, isKnown := readA32(code, addr)
	return in.describe(isKnown), uint64(len(code)) >= in.length
}

func describeThumb(code []byte, addr uint64, ifThen uint8) (arch.Operation, bool) {
	in, isKnown := readThumb(code, addr, ifThenState(ifThen))
	op := in.describe(isKnown)
	following, startsBlock := in.arg(0).(ifThenState)
	if !startsBlock {
		following = ifThenState(ifThen).next()
	}
	op.NextIfThen = uint8(following)
	return op, uint64(len(code)) >= in.length
}

func (in *instruction) describe(isKnown bool) arch.Operation {
	if !isKnown {
		return arch.Operation{Spelling: arch.Spelling{Len: in.length}}
	}
	op := arch.Operation{Spelling: in.spell()}
	if operand, ok := in.operand(); ok {
		op.Operands = []arch.Operand{operand}
	}
	return op
}

// operand returns the memory that the instruction uses, unless that is a constant beside the code.
func (in *instruction) operand() (arch.Operand, bool) {
	operand := arch.Operand{Access: in.access(), Index: arch.NoReg}
	if block, ok := in.block(); ok {
		operand.Base = block.base
		operand.Offset = block.lowest
		operand.Size = uint64(block.size)
		operand.Align = wordSize
		return operand, true
	}
	address, ok := in.memory()
	if !ok || operand.Access == "" || address.Base == armasm.PC {
		return operand, false
	}
	operand.Base = arch.Reg(address.Base)
	operand.Align = in.alignment()
	if in.name == "ldrd" || in.name == "strd" {
		operand.Size = 2 * wordSize
	}
	switch {
	case address.Mode == armasm.AddrPostIndex:
	case address.Sign == 0:
		operand.Offset = int64(address.Offset)
	case address.Sign > 0 && address.Shift == armasm.ShiftLeft:
		operand.Index = arch.Reg(address.Index)
		operand.Shift = address.Count
	default: // an Operand cannot state it
		return operand, false
	}
	return operand, true
}

// alignment is zero for the loads and stores that take any address.
func (in *instruction) alignment() uint64 {
	if address, ok := in.lastArg().(elementAddress); ok {
		return uint64(address.alignBits / 8)
	}
	switch in.name {
	case "ldrexh", "strexh", "ldaexh", "stlexh", "ldah", "stlh":
		return 2
	case "ldrex", "strex", "ldaex", "stlex", "lda", "stl", "ldrd", "strd", "vldr", "vstr":
		return 4
	case "ldrexd", "strexd", "ldaexd", "stlexd":
		return 8
	}
	return 0
}
