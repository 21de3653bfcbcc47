package cause

import (
	"slices"

	"corestack/internal/lang"
)

// IsAtBreakpoint reports whether the trap that stopped the first thread was a debugger's.
// The debugger has then taken it out of the code again, and moved the pc back to its place.
func IsAtBreakpoint(process *lang.Process) bool {
	trap, isTrap := process.Dump.TrapOf(process.Dump.Signal)
	if !isTrap || trap.FirstBytes == nil {
		return false
	}
	code := process.Modules.Code(process.Dump.Threads[0].PC - trap.Length)
	return len(code) > 0 && !slices.Contains(trap.FirstBytes, code[0])
}
