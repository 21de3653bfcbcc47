package mips

import (
	"slices"
	"strings"
)

// floatForms leave out the paired singles.
func floatForms() []form {
	// The bit that makes an instruction work on doubles.
	const double, doubleIfMultiplyAdd = 1 << rsAt, 1
	return slices.Concat(
		floatMoves(),
		inBothPrecisions(floatArithmetic(), double),
		inBothPrecisions(floatComparisons(), double),
		inBothPrecisions(floatMultiplyAdds(), doubleIfMultiplyAdd),
	)
}

// inBothPrecisions gives each form the suffix for singles, and adds its twin for doubles.
func inBothPrecisions(singles []form, double word) (forms []form) {
	for _, f := range singles {
		forms = append(forms,
			form{name: f.name + ".s", operands: f.operands, pattern: f.pattern},
			form{name: f.name + ".d", operands: f.operands, pattern: f.pattern | double})
	}
	return forms
}

// floatMoves has the branches and conversions too.
func floatMoves() []form {
	return []form{
		{"lwc1", "U,i(s)", 0xc4000000, reads(4)},
		{"ldc1", "U,i(s)", 0xd4000000, reads(8)},
		{"swc1", "U,i(s)", 0xe4000000, writes(4)},
		{"sdc1", "U,i(s)", 0xf4000000, writes(8)},
		{"lwxc1", "F,t(s)", 0x4c000000, reads(4)},
		{"ldxc1", "F,t(s)", 0x4c000001, reads(8)},
		{"luxc1", "F,t(s)", 0x4c000005, readsPart},
		{"swxc1", "S,t(s)", 0x4c000008, writes(4)},
		{"sdxc1", "S,t(s)", 0x4c000009, writes(8)},
		{"suxc1", "S,t(s)", 0x4c00000d, writesPart},
		{"prefx", "x,t(s)", 0x4c00000f, plain},

		{"mfc1", "T,S", 0x44000000, plain},
		{"cfc1", "T,G", 0x44400000, plain},
		{"mfhc1", "T,S", 0x44600000, plain},
		{"mtc1", "t,S", 0x44800000, plain},
		{"ctc1", "t,G", 0x44c00000, plain},
		{"mthc1", "t,S", 0x44e00000, plain},
		{"movf", "D,s,N", 0x00000001, plain},
		{"movt", "D,s,N", 0x00010001, plain},

		{"bc1f", "b", 0x45000000, plain},
		{"bc1f", "N,b", 0x45000000, plain},
		{"bc1t", "b", 0x45010000, plain},
		{"bc1t", "N,b", 0x45010000, plain},
		{"bc1fl", "b", 0x45020000, plain},
		{"bc1fl", "N,b", 0x45020000, plain},
		{"bc1tl", "b", 0x45030000, plain},
		{"bc1tl", "N,b", 0x45030000, plain},

		{"cvt.s.d", "F,S", 0x46200020, plain},
		{"cvt.s.w", "F,S", 0x46800020, plain},
		{"cvt.s.l", "F,S", 0x46a00020, plain},
		{"cvt.d.s", "F,S", 0x46000021, plain},
		{"cvt.d.w", "F,S", 0x46800021, plain},
		{"cvt.d.l", "F,S", 0x46a00021, plain},
	}
}

func floatArithmetic() []form {
	return []form{
		{"add", "F,S,U", 0x46000000, plain},
		{"sub", "F,S,U", 0x46000001, plain},
		{"mul", "F,S,U", 0x46000002, plain},
		{"div", "F,S,U", 0x46000003, plain},
		{"sqrt", "F,S", 0x46000004, plain},
		{"abs", "F,S", 0x46000005, plain},
		{"mov", "F,S", 0x46000006, plain},
		{"neg", "F,S", 0x46000007, plain},
		{"round.l", "F,S", 0x46000008, plain},
		{"trunc.l", "F,S", 0x46000009, plain},
		{"ceil.l", "F,S", 0x4600000a, plain},
		{"floor.l", "F,S", 0x4600000b, plain},
		{"round.w", "F,S", 0x4600000c, plain},
		{"trunc.w", "F,S", 0x4600000d, plain},
		{"ceil.w", "F,S", 0x4600000e, plain},
		{"floor.w", "F,S", 0x4600000f, plain},
		{"movf", "F,S,N", 0x46000011, plain},
		{"movt", "F,S,N", 0x46010011, plain},
		{"movz", "F,S,t", 0x46000012, plain},
		{"movn", "F,S,t", 0x46000013, plain},
		{"recip", "F,S", 0x46000015, plain},
		{"rsqrt", "F,S", 0x46000016, plain},
		{"cvt.w", "F,S", 0x46000024, plain},
		{"cvt.l", "F,S", 0x46000025, plain},
	}
}

func floatMultiplyAdds() []form {
	return []form{
		{"madd", "F,R,S,U", 0x4c000020, plain},
		{"msub", "F,R,S,U", 0x4c000028, plain},
		{"nmadd", "F,R,S,U", 0x4c000030, plain},
		{"nmsub", "F,R,S,U", 0x4c000038, plain},
	}
}

// floatComparisons leave out the condition register where it is the first.
func floatComparisons() (forms []form) {
	const first = 0x46000030
	for i, condition := range strings.Fields("f un eq ueq olt ult ole ule sf ngle seq ngl lt nge le ngt") {
		forms = append(forms,
			form{name: "c." + condition, operands: "S,U", pattern: first + word(i)},
			form{name: "c." + condition, operands: "M,S,U", pattern: first + word(i)})
	}
	return forms
}
