package arm

import (
	"strings"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// spell gives armasm's text an absolute target.
func spell(raw armasm.Inst, pc uint64) (spelling arch.Spelling) {
	const readAhead = 8 // the pc reads as two instructions on
	spelling.Len = 4
	if strings.HasPrefix(raw.Op.String(), "MSR") {
		return spelling // armasm does not say which fields it sets
	}
	spelling.Text = armasm.GNUSyntax(raw)
	from := uint32(pc + readAhead)
	for _, arg := range raw.Args {
		switch arg := arg.(type) {
		case armasm.PCRel:
			name, _, _ := strings.Cut(spelling.Text, " ")
			spelling.Text = name + " " + spelling.RefersTo(uint64(from+uint32(arg)))
		case armasm.Mem:
			if arg.Base == armasm.PC && arg.Mode == armasm.AddrOffset && arg.Sign == 0 {
				spelling.RefersTo(uint64(from + uint32(arg.Offset)))
			}
		}
	}
	return spelling
}
