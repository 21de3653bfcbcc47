package x86

import (
	"slices"

	"corestack/internal/arch"
)

func chosenLongDouble(build arch.Build) (arch.FloatFormat, bool) {
	if slices.Contains(build.Flags, "-mlong-double-128") {
		return arch.Binary128, true
	}
	return arch.Extended80, true
}
