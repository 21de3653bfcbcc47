package riscv

import "corestack/internal/arch"

// Older kernels dump the result in a0, and leave orig_a0 out of the note. Newer ones prepare the restart first, which restores a0.
var linuxCalls = &arch.SystemCalls{
	Lengths:   []uint64{4},
	Number:    a0 + 7,
	Arguments: [...]arch.Reg{a0, a0 + 1, a0 + 2, a0 + 3, a0 + 4},
	Result:    a0,
	Names:     arch.GenericCallNames,
}
