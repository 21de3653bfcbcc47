package s390_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/s390"
)

// The codes are the GNU assembler's, and the operands are as the CPU's manual gives them.

func TestSizesAndAlignments(t *testing.T) {
	archtest.Operands(t, s390.Z64, archtest.PC, []archtest.OperandCase{
		{Asm: "l %r1,1(%r2)", Code: "58102001", Uses: "read [r2+1]"},
		{Asm: "mvc 0(100,%r1),4(%r3)", Code: "d26310003004", Uses: "write [r1] size 100, read [r3+4] size 100"},
		{Asm: "clc 0(256,%r1),0(%r3)", Code: "d5ff10003000", Uses: "read [r1] size 256, read [r3] size 256"},
		{Asm: "stmg %r6,%r15,48(%r15)", Code: "eb6ff0300024", Uses: "write [r15+48] size 80"},
		{Asm: "lm %r14,%r1,0(%r2)", Code: "98e12000", Uses: "read [r2] size 16"},
		{Asm: "cs %r1,%r4,0(%r2)", Code: "ba142000", Uses: "write [r2] align 4"},
		{Asm: "laag %r1,%r4,0(%r2)", Code: "eb14200000e8", Uses: "write [r2] align 8"},
		{Asm: "cdsg %r0,%r4,0(%r2)", Code: "eb042000003e", Uses: "write [r2] align 16"},
		{Asm: "lpq %r0,0(%r2)", Code: "e3002000008f", Uses: "read [r2] align 16"},
	})
}

func TestTargetOfExecute(t *testing.T) {
	const targetAt = archtest.PC + 0x20
	for _, test := range []struct{ asm, code, uses string }{
		{asm: "ex %r4,0(%r5)", code: "44405000", uses: "write [r1] size 100, read [r3] size 100"},
		{asm: "exrl %r4,.+0x20", code: "c64000000010", uses: "write [r1] size 100, read [r3] size 100"},
		{asm: "ex %r0,0(%r5)", code: "44005000", uses: "write [r1] size 1, read [r3] size 1"},
		{asm: "ex %r7,0(%r5), with r7 unknown", code: "44705000"},
		{asm: "ex %r4,2(%r5), with no code there", code: "44405002"},
		{asm: "l %r4,0(%r5)", code: "58405000"},
	} {
		t.Run(test.asm, func(t *testing.T) {
			var regs arch.Regs
			regs.Set(0, 0xff)
			regs.Set(4, 0x1200+99) // only the low byte counts
			regs.Set(5, targetAt)
			code := map[uint64][]byte{
				archtest.PC: archtest.Bytes(t, test.code),
				targetAt:    archtest.Bytes(t, "d20010003000"), // mvc 0(1,%r1),0(%r3)
			}
			target, ok := s390.Z64.DescribeTarget(archtest.PC, &regs, func(addr uint64) []byte { return code[addr] })
			if ok != (test.uses != "") {
				t.Errorf("got %+v, %v", target, ok)
			}
			archtest.ExpectOperands(t, s390.Z64, target, test.uses)
			if code[targetAt][1] != 0 {
				t.Error("the code was changed")
			}
		})
	}
}
