package ppc

import (
	"slices"

	"corestack/internal/arch"
)

// chosenLongDouble is for little-endian POWER, where each distribution chooses between IBM's format and IEEE's.
func chosenLongDouble(build arch.Build) (arch.FloatFormat, bool) {
	// A unit's own flags come first, since a program may be linked from both kinds.
	for _, flag := range slices.Backward(build.Flags) {
		switch flag {
		case "-mabi=ibmlongdouble":
			return arch.DoubleDouble, true
		case "-mabi=ieeelongdouble":
			return arch.Binary128, true
		}
	}
	// Tag_GNU_Power_ABI_FP, in binutils' include/elf/ppc.h
	const floatTag, longDoubleMask, ibm, ieee = 4, 3 << 2, 1 << 2, 3 << 2
	switch build.Attribute(floatTag) & longDoubleMask {
	case ibm:
		return arch.DoubleDouble, true
	case ieee:
		return arch.Binary128, true
	}
	return 0, false
}
