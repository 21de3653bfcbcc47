package arm64

import "corestack/internal/arch"

// The kernel prepares the restart before it looks at the signal, so a dump has the pc at the call and x0 restored.
var linuxCalls = &arch.SystemCalls{
	Lengths:   []uint64{4},
	Number:    x0 + 8,
	Arguments: [...]arch.Reg{x0, x0 + 1, x0 + 2, x0 + 3, x0 + 4},
	Result:    x0,
	Names:     arch.GenericCallNames,
}
