package archtest

import (
	"fmt"
	"testing"

	"corestack/internal/arch"
)

// OperandCase is an instruction and all that Describe must say of its operands in memory.
type OperandCase struct {
	// Asm only names the case. Code is the whole instruction in hex.
	Asm, Code string
	// Uses is as in a DescribeCase, but an operand is followed by its size and alignment if it has them: "read [r1] size 8 align 4".
	Uses string
}

// Operands checks each case against the CPU's Describe, for an instruction at the code pointer pc.
func Operands(t *testing.T, cpu *arch.Arch, pc uint64, cases []OperandCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Asm, func(t *testing.T) {
			op, _ := cpu.Operation(padded(Bytes(t, c.Code)), cpu.CodeAddress(pc), arch.Mode{InThumb: cpu.IsThumb(pc)})
			ExpectOperands(t, cpu, op, c.Uses)
		})
	}
}

// ExpectOperands compares an operation's operands with the Uses of an OperandCase.
func ExpectOperands(t *testing.T, cpu *arch.Arch, op arch.Operation, want string) {
	t.Helper()
	var uses []string
	for _, operand := range op.Operands {
		text := spellOperand(cpu, operand)
		if operand.Size != 0 {
			text += fmt.Sprint(" size ", operand.Size)
		}
		if operand.Align != 0 {
			text += fmt.Sprint(" align ", operand.Align)
		}
		uses = append(uses, text)
	}
	expectList(t, "operands", uses, want)
}
