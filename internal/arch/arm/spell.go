package arm

import (
	"fmt"
	"strings"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// spell leaves the text empty if it is not known.
func (in *instruction) spell() arch.Spelling {
	spelling := arch.Spelling{Len: in.length}
	// armasm does not say which fields an msr sets.
	if in.isUnspelled || in.fromLibrary != nil && in.name == "msr" {
		return spelling
	}
	if literal, ok := in.literalAddress(); ok {
		spelling.RefersTo(literal)
	}
	_, isBranch := in.lastArg().(armasm.PCRel)
	if in.fromLibrary != nil && !isBranch {
		spelling.Text = armasm.GNUSyntax(*in.fromLibrary)
		return spelling
	}
	operands := make([]string, len(in.args))
	for i, arg := range in.args {
		if offset, ok := arg.(armasm.PCRel); ok {
			target, _ := in.branchTarget(offset)
			operands[i] = spelling.RefersTo(target)
		} else {
			operands[i] = in.spellOperand(arg)
		}
	}
	spelling.Text = strings.TrimSpace(in.mnemonic() + " " + strings.Join(operands, ", "))
	return spelling
}

func (in *instruction) mnemonic() string {
	name := in.name
	if block, ok := in.arg(0).(ifThenState); ok {
		return name + block.pattern()
	}
	if in.setsFlags {
		name += "s"
	}
	return name + conditionNames[in.condition] + in.suffix
}

func registerName(reg armasm.Reg) string {
	return [...]string{"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "sl", "fp", "ip", "sp", "lr", "pc"}[reg]
}

func (in *instruction) spellOperand(arg armasm.Arg) string {
	switch arg := arg.(type) {
	case armasm.Reg:
		return registerName(arg)
	case armasm.Imm:
		return fmt.Sprint("#", uint32(arg))
	case armasm.RegShift:
		if arg.Shift == armasm.RotateRightExt {
			return registerName(arg.Reg) + ", rrx"
		}
		return fmt.Sprintf("%s, %s #%d", registerName(arg.Reg), strings.ToLower(arg.Shift.String()), arg.Count)
	case armasm.RegList:
		var names []string
		for reg := range arch.RegSet(arg).All {
			names = append(names, registerName(armasm.Reg(reg)))
		}
		return "{" + strings.Join(names, ", ") + "}"
	case armasm.Mem:
		return in.spellAddress(arg)
	}
	return arg.String()
}

func (in *instruction) spellAddress(address armasm.Mem) string {
	base := registerName(address.Base)
	isNarrow := in.length == 2
	switch {
	case address.Mode == armasm.AddrLDM:
		return base
	case address.Mode == armasm.AddrLDM_WB:
		return base + "!"
	case address.Mode == armasm.AddrPreIndex:
		return fmt.Sprintf("[%s, #%d]!", base, address.Offset)
	case address.Mode == armasm.AddrPostIndex:
		return fmt.Sprintf("[%s], #%d", base, address.Offset)
	case address.Sign != 0 && address.Count != 0:
		return fmt.Sprintf("[%s, %s, lsl #%d]", base, registerName(address.Index), address.Count)
	case address.Sign != 0:
		return fmt.Sprintf("[%s, %s]", base, registerName(address.Index))
	case address.Offset != 0 || isNarrow:
		return fmt.Sprintf("[%s, #%d]", base, address.Offset)
	}
	return "[" + base + "]"
}
