package walk_test

import (
	"testing"

	"corestack/internal/arch/s390"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

func TestAReturnAddressThatItsFunctionHasComputed(t *testing.T) {
	const link, sp = 14, 15
	// larl %r14,0x1000c; agr %r14,%r3; br %r1; and the table.
	const caller = "c0e000000006 b90800e3 07f1 0707 0707 0707 0707"
	const leaf, jump = codeAt + 0x14, codeAt + 0xa
	p := process{
		cpu: s390.Z64, code: caller + "0707", functions: [][2]uint64{{codeAt, leaf}, {leaf, leaf + 2}},
		pc: leaf, regs: registers{link: codeAt + 0x10, sp: stackAt + 0x100}, isStackWhole: true,
		rows: map[uint64]*cfi.Row{leaf: {CFA: regOffset(sp, 160), Return: regOffset(link, 0)}, jump: outermost},
	}
	p.expect(t, "10010 cfi exact", report.Outermost, "")
}
