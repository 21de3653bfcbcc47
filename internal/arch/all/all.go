// Package all lists the supported CPUs.
package all

import (
	"corestack/internal/arch"
	"corestack/internal/arch/m68k"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/x86"
)

// Arches holds every supported CPU.
var Arches = []*arch.Arch{sparc.V9, sparc.V8, s390.Z64, s390.ESA31, m68k.M68k, x86.AMD64}
