package archtest

import (
	"cmp"
	"fmt"
	"testing"

	"corestack/internal/arch"
)

// DescribeCase is an instruction and what Describe must say of it.
type DescribeCase struct {
	// Asm is the text that Describe must give, apart from spaces. Code is the whole instruction in hex.
	Asm, Code string
	// At replaces PC.
	At uint64
	// Refused says that Describe must not take Code for an instruction.
	Refused bool
	// Unspelled says that Describe must give no text, as it does not know this instruction's name.
	Unspelled bool
	// Uses lists the operands in memory in any order, as in "read [rax+rcx*8+16], write [rsp-8]".
	// An index of which only some bits count is written as int32(x1) or uint32(x1), and an unknown access as "use".
	Uses string
}

// Describe checks each case against the CPU's Describe, and that Describe makes nothing of it when it is cut short.
func Describe(t *testing.T, cpu *arch.Arch, cases []DescribeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Asm, func(t *testing.T) { c.check(t, cpu) })
	}
}

func (c DescribeCase) check(t *testing.T, cpu *arch.Arch) {
	pc := cmp.Or(c.At, PC)
	code := Bytes(t, c.Code)
	op, ok := cpu.Describe(padded(code), pc)
	if c.Refused {
		if ok {
			t.Errorf("described as %+v", op)
		}
		return
	}
	if !ok {
		t.Fatalf("%x was refused", code)
	}

	expect(t, "length", op.Len, uint64(len(code)))
	wantText := c.Asm
	if c.Unspelled {
		wantText = ""
	}
	if withoutSpaces(op.Text) != withoutSpaces(wantText) {
		t.Errorf("text: got %q, want %q", op.Text, wantText)
	}
	var uses []string
	for _, operand := range op.Operands {
		uses = append(uses, spellOperand(cpu, operand))
	}
	expectList(t, "operands", uses, c.Uses)

	for size := range len(code) {
		op, ok := cpu.Describe(code[:size:size], pc)
		// The first word of a longer instruction may pass for an unknown one.
		isUnknown := op.Text == "" && len(op.Operands) == 0 && op.Len <= uint64(size)
		if ok && !isUnknown {
			t.Errorf("its first %d bytes were described as %+v", size, op)
		}
	}
}

func spellOperand(cpu *arch.Arch, operand arch.Operand) string {
	address := sum{constant: operand.Offset}
	if operand.Base != arch.NoReg {
		address = address.plus(term(registerName(cpu, operand.Base)))
	}
	if operand.Index != arch.NoReg {
		address = address.plus(term(spellIndex(cpu, operand)))
	}
	return fmt.Sprintf("%s [%v]", cmp.Or(operand.Access, "use"), address)
}

func spellIndex(cpu *arch.Arch, operand arch.Operand) string {
	index := registerName(cpu, operand.Index)
	if operand.IndexUnsigned {
		index = fmt.Sprintf("uint%d(%s)", operand.IndexBits, index)
	} else if operand.IndexBits != 0 {
		index = fmt.Sprintf("int%d(%s)", operand.IndexBits, index)
	}
	if operand.Shift != 0 {
		index += fmt.Sprint("*", 1<<operand.Shift)
	}
	return index
}
