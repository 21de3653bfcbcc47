package arm64

import (
	"strconv"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"corestack/internal/arch"
)

func describe(code []byte, pc uint64) (arch.Operation, bool) {
	if len(code) < 4 {
		return arch.Operation{}, false
	}
	w, op := word(layout.Order.Uint32(code)), arch.Operation{Spelling: arch.Spelling{Len: 4}}
	raw, err := disassemble(code)
	if err != nil {
		op.Text = spellUndefined(w)
		if isLoadStore := w&0x0a000000 == 0x08000000; isLoadStore { // such as the atomics, which take a bare register
			op.Uses(accessOfAtomic(w), w.base(rn), 0)
			op.Needs(alignmentOf(w))
		}
		return op, true
	}
	op.Spelling = spell(raw, pc)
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
	op.Needs(alignmentOf(w))
	return op, true
}

// isAtomicUpdate matches ldadd, swp and their like. Among them lies ldapr, which only reads.
func isAtomicUpdate(w word) bool { return w&0x3f200c00 == 0x38200000 }

// accessOfAtomic returns nothing for an instruction that is none of the atomics.
func accessOfAtomic(w word) arch.Access {
	isCompareAndSwap := w&0x3fa07c00 == 0x08a07c00 || w&0xbfa07c00 == 0x08207c00
	isLDAPR := w&0x3ffffc00 == 0x38bfc000
	if isCompareAndSwap || isAtomicUpdate(w) {
		return arch.WriteIf(!isLDAPR)
	}
	return ""
}

// alignmentOf is for the exclusive, ordered and atomic accesses. Newer CPUs need only that they stay within 16 bytes.
func alignmentOf(w word) uint64 {
	isExclusiveOrOrdered := w&0x3f000000 == 0x08000000
	isPair := w&0x3fa00000 == 0x08200000
	switch {
	case isPair:
		return 8 << w.field(30, 1)
	case isExclusiveOrOrdered, isAtomicUpdate(w):
		return 1 << w.field(30, 2)
	}
	return 0
}
