package riscv

import (
	"strings"

	"golang.org/x/arch/riscv64/riscv64asm"

	"corestack/internal/arch"
)

func describe(code []byte, _ uint64) (arch.Operation, bool) {
	raw, err := disassemble(code)
	if err != nil {
		return arch.Operation{}, false
	}
	op := arch.Operation{Spelling: arch.Spelling{Text: riscv64asm.GNUSyntax(raw), Len: uint64(raw.Len)}}
	name := strings.TrimLeft(raw.Op.String(), "FV")
	access := arch.WriteIf(name != "" && name[0] != 'L')
	for _, arg := range raw.Args {
		switch arg.(type) {
		case riscv64asm.RegOffset:
			if base, offset := address(arg); raw.Op != riscv64asm.JALR {
				op.Uses(access, base, offset)
			}
		case riscv64asm.RegPtr:
			op.Uses(access, general(riscv64asm.X0+riscv64asm.Reg(raw.Enc>>15&31)), 0)
		}
	}
	// The atomic instructions need the alignment of their width. A kernel completes any other access.
	const atomic = 0x2f
	if raw.Enc&opcodeMask == atomic {
		op.Needs(1 << (raw.Enc >> 12 & 7))
	}
	return op, true
}
