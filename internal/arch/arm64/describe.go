package arm64

import (
	"strconv"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"corestack/internal/arch"
)

func describe(code []byte, _ uint64) (arch.Operation, bool) {
	if len(code) < 4 {
		return arch.Operation{}, false
	}
	w, op := word(layout.Order.Uint32(code)), arch.Operation{Len: 4}
	raw, err := disassemble(code)
	if err != nil {
		if isLoadStore := w&0x0a000000 == 0x08000000; isLoadStore { // such as the atomics, which take a bare register
			op.Uses("", w.base(rn), 0)
		}
		return op, true
	}
	op.Text = strings.TrimSpace(arm64asm.GNUSyntax(raw))
	access := arch.WriteIf(strings.HasPrefix(op.Text, "st"))
	for _, arg := range raw.Args {
		switch mem := arg.(type) {
		case arm64asm.MemImmediate:
			// The offset is private, except in the text.
			_, digits, _ := strings.Cut(mem.String(), ",#")
			offset, _ := strconv.ParseInt(strings.TrimRight(digits, "]!"), 0, 64)
			if mem.Mode == arm64asm.AddrPostIndex {
				offset = 0
			}
			op.Uses(access, w.base(rn), offset)
		case arm64asm.MemExtend:
			operand := arch.Operand{Access: access, Base: w.base(rn), Index: w.data(rm)}
			if !mem.ShiftMustBeZero {
				operand.Shift = mem.Amount
			}
			if w.field(13, 1) == 0 {
				operand.IndexBits, operand.IndexUnsigned = 32, w.field(15, 1) == 0
			}
			op.Operands = append(op.Operands, operand)
		}
	}
	return op, true
}
