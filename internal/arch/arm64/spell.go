package arm64

import (
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"corestack/internal/arch"
)

// hints are those that protect returns and branches, by their number. arm64asm has no names for them.
var hints = [...]string{
	0x07: "xpaclri", 0x08: "pacia1716", 0x0a: "pacib1716", 0x0c: "autia1716", 0x0e: "autib1716",
	0x19: "paciasp", 0x1b: "pacibsp", 0x1d: "autiasp", 0x1f: "autibsp",
	0x20: "bti", 0x22: "bti c", 0x24: "bti j", 0x26: "bti jc",
}

// systemRegisters are those that programs commonly use, with the names that arm64asm makes of their numbers.
var systemRegisters = [...]struct{ numbered, name string }{
	{"s3_3_c13_c0_2", "tpidr_el0"},
	{"s3_3_c4_c4_0", "fpcr"},
	{"s3_3_c4_c4_1", "fpsr"},
	{"s3_3_c4_c2_0", "nzcv"},
	{"s3_3_c0_c0_1", "ctr_el0"},
	{"s3_3_c0_c0_7", "dczid_el0"},
	{"s3_3_c14_c0_2", "cntvct_el0"},
}

// spell gives arm64asm's text absolute targets and objdump's spacing.
func spell(raw arm64asm.Inst, pc uint64) (spelling arch.Spelling) {
	const pageSize = 4096
	text := strings.TrimSpace(arm64asm.GNUSyntax(raw))
	for _, arg := range raw.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			if raw.Op == arm64asm.ADRP {
				pc &^= pageSize - 1
			}
			text = strings.Replace(text, distance.String(), spelling.RefersTo(pc+uint64(distance)), 1)
		}
	}
	switch raw.Op {
	case arm64asm.HINT:
		if number := int(word(raw.Enc).field(5, 7)); number < len(hints) && hints[number] != "" {
			text = hints[number]
		}
	case arm64asm.MRS, arm64asm.MSR:
		for _, reg := range systemRegisters {
			text = strings.Replace(text, reg.numbered, reg.name, 1)
		}
	case arm64asm.FCMP, arm64asm.FCMPE:
		text = strings.Replace(text, "#0", "#0.0", 1)
	}
	text = strings.ReplaceAll(text, "{ ", "{")
	text = strings.ReplaceAll(text, " }", "}")
	// Where a comma had its space already, Arch.Operation takes the second one out.
	spelling.Text = strings.ReplaceAll(text, ",", ", ")
	spelling.Len = 4
	return spelling
}

// spellUndefined is for the words that stay undefined for ever.
func spellUndefined(w word) string {
	if w>>16 != 0 {
		return ""
	}
	return fmt.Sprintf("udf #%d", w)
}
