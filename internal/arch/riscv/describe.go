package riscv

import (
	"strings"

	"golang.org/x/arch/riscv64/riscv64asm"

	"corestack/internal/arch"
)

func describe(code []byte, pc uint64) (arch.Operation, bool) {
	raw, err := disassemble(code)
	if err != nil {
		return arch.Operation{Spelling: arch.Spelling{Len: length(code)}}, false
	}
	op := arch.Operation{Spelling: spell(raw, pc)}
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

// length is that of any instruction, which its first two bits tell.
func length(code []byte) uint64 {
	const uncompressed = 3
	if len(code) > 0 && code[0]&uncompressed == uncompressed {
		return 4
	}
	return 2
}
