package ppc

import (
	"strings"

	"golang.org/x/arch/ppc64/ppc64asm"

	"corestack/internal/arch"
)

func (d decoder) describe(code []byte, pc uint64) (arch.Operation, bool) {
	raw, err := d.disassemble(code)
	if err != nil || raw.Op == 0 {
		return arch.Operation{Spelling: arch.Spelling{Len: 4}}, len(code) >= 4
	}
	op := arch.Operation{Spelling: d.spell(raw, pc)}
	name := strings.TrimPrefix(raw.Op.String(), "p")
	access := arch.WriteIf(strings.HasPrefix(name, "st"))
	_, hasOffset := raw.Args[1].(ppc64asm.Offset)
	switch {
	case raw.Op == ppc64asm.DCBZ:
		op.Operands = []arch.Operand{{Access: arch.Write, Base: base(raw.Args[0]), Index: general(raw.Args[1])}}
	case access == arch.Read && !strings.HasPrefix(name, "l"):
	case hasOffset:
		op.Uses(access, base(raw.Args[2]), constant(raw.Args[1]))
	case raw.Enc>>26 == indexedForms && !strings.HasPrefix(name, "lvs"):
		op.Operands = []arch.Operand{{Access: access, Base: base(raw.Args[1]), Index: general(raw.Args[2])}}
	}
	op.ReadsDescriptor = d.readsDescriptor(raw, code)
	op.Needs(alignmentOf(raw.Op))
	return op, true
}

// alignmentOf is for the halves of an atomic update. A kernel completes any other access.
func alignmentOf(op ppc64asm.Op) uint64 {
	switch op {
	case ppc64asm.LHARX, ppc64asm.STHCXCC:
		return 2
	case ppc64asm.LWARX, ppc64asm.STWCXCC:
		return 4
	case ppc64asm.LDARX, ppc64asm.STDCXCC:
		return 8
	case ppc64asm.LQARX, ppc64asm.STQCXCC:
		return 16
	}
	return 0
}
