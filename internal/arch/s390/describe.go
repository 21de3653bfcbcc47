package s390

import (
	"slices"

	"golang.org/x/arch/s390x/s390xasm"

	"corestack/internal/arch"
)

var names = arch.Named("pswa", "r0-15")

// describe takes what is read and written from the manual's conventions: a store
// says so in its name, and otherwise the first operand is the result, unless it is compared.
func describe(code []byte, pc uint64) (arch.Operation, bool) {
	if len(code) == 0 || uint64(len(code)) < length(code[0]) {
		return arch.Operation{}, false
	}
	op := arch.Operation{Spelling: arch.Spelling{Len: length(code[0])}}
	raw, err := disassemble(code)
	if err != nil || code[0] == 0 {
		return op, true
	}
	op.Spelling = spell(raw, pc)
	name, ops := raw.Op.String(), operands(raw.Args)
	startsWith := func(prefixes ...string) bool { return hasPrefix(name, prefixes...) }
	switch raw.Op {
	case s390xasm.LA, s390xasm.LAY, s390xasm.LAE, s390xasm.LAEY, s390xasm.LARL, s390xasm.PFD:
		return op, true
	case s390xasm.MVCL, s390xasm.MVCLE, s390xasm.MVST, s390xasm.CLCL, s390xasm.CLCLE, s390xasm.CLST:
		op.Uses(arch.WriteIf(name[0] == 'm'), ops.reg(0), 0)
		fallthrough
	case s390xasm.SRST:
		op.Uses(arch.Read, ops.reg(1), 0)
		return op, true
	}
	if startsWith("b", "sl", "sr", "rll") && !startsWith("slb", "slgf") && !slices.Contains([]string{"sl", "slg", "sly", "srp"}, name) {
		return op, true // its address is a target or a count
	}
	stores := startsWith("st", "vst", "cs", "cds", "cvd", "laa", "lan", "lao", "lax")
	for i, arg := range ops {
		operand := arch.Operand{Access: arch.WriteIf(stores || i == 0 && !startsWith("c", "tm", "trt", "tp", "l"))}
		operand.Size = blockSize(raw.Op, code)
		operand.Align = alignmentOf(raw.Op)
		switch arg := arg.(type) {
		case s390xasm.Disp12, s390xasm.Disp20:
			var own operands
			copy(own[:], ops[i:i+1+slices.IndexFunc(ops[i:], isBase)])
			operand.Base, operand.Index, operand.Offset = own.address()
		case s390xasm.RegIm32:
			distance, _ := relative(arg)
			operand.Base, operand.Index, operand.Offset = arch.NoReg, arch.NoReg, int64(pc)+distance
		default:
			continue
		}
		op.Operands = append(op.Operands, operand)
	}
	return op, true
}

// length is that of the instruction which starts with this byte.
func length(opcode byte) uint64 { return [...]uint64{2, 4, 4, 6}[opcode>>6] }
