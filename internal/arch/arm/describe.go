package arm

import (
	"math/bits"
	"strings"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

var disassemble = arch.OneAtATime(func(code []byte) (armasm.Inst, error) { return armasm.Decode(code, armasm.ModeARM) })

// describe takes an odd pc for Thumb, which armasm lacks. There it knows only where loads and stores go.
func describe(code []byte, pc uint64) (arch.Operation, bool) {
	if pc&1 != 0 {
		return describeThumb(code)
	}
	if len(code) < 4 {
		return arch.Operation{}, false
	}
	raw, err := disassemble(code)
	op := arch.Operation{Spelling: arch.Spelling{Len: 4}}
	if err == nil {
		op.Spelling = spell(raw, pc)
	}
	if describeWide(&op, word(layout.Order.Uint32(code))) || err != nil {
		return op, true
	}
	access := arch.WriteIf(strings.Contains(op.Text[:min(len(op.Text), 3)], "st"))
	for _, arg := range raw.Args {
		switch mem, ok := arg.(armasm.Mem); {
		case !ok || mem.Base == armasm.PC:
		case mem.Mode == armasm.AddrPostIndex:
			op.Uses(access, arch.Reg(mem.Base), 0)
		case mem.Sign == 0:
			op.Uses(access, arch.Reg(mem.Base), int64(mem.Offset))
		case mem.Sign > 0 && mem.Shift == armasm.ShiftLeft:
			op.Operands = append(op.Operands, arch.Operand{Access: access, Base: arch.Reg(mem.Base), Index: arch.Reg(mem.Index), Shift: mem.Count})
		}
	}
	if strings.HasPrefix(op.Text, "ldrex") || strings.HasPrefix(op.Text, "strex") {
		const sizeAt = 21
		op.Needs([...]uint64{4, 8, 1, 2}[raw.Enc>>sizeAt&3])
	}
	return op, true
}

// describeWide notes the operand of an A32 instruction that moves several registers, or a vector. It reports whether this is one.
func describeWide(op *arch.Operation, w word) bool {
	isUnconditional := w>>28 == 15
	switch {
	case w&0xff100000 == 0xf4000000:
		usesElements(op, w)
	case isUnconditional:
		return false
	case w&0x0e000000 == 0x08000000:
		usesMultiple(op, w, 4*bits.OnesCount16(uint16(w)))
	case w&0x0e000e00 == 0x0c000a00:
		usesFloats(op, w)
	default:
		return false
	}
	return true
}
