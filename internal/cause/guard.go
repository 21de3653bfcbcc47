package cause

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
)

// Linux can put a guard page inside a mapping, and from 2.42 on glibc asks for that at the end of each thread's stack.
// A core shows such a page only as writable memory that holds zeros.

// hitsInnerGuard reports whether a fault lies in a guard page below the i'th frame's callers, inside their stack's mapping.
// Nothing else in writable memory can be unmapped.
func (d *diagnosis) hitsInnerGuard(i int, stack core.Mapping, signal core.Signal) bool {
	// A runtime's own record of a fault may lack the code.
	isUnmapped := signal.Name == arch.SIGSEGV && (signal.Code == arch.NotMapped || signal.Code == "")
	if !isUnmapped || !stack.Contains(signal.Address) {
		return false
	}
	// Such stacks merge into one mapping, so that an overrun upwards meets the next one's guard.
	return slices.ContainsFunc(d.frames[i:], func(frame lang.Frame) bool {
		return frame.Stack.End == stack.End && signal.Address < max(frame.SP, frame.CFA)
	})
}

// accessOfInnerGuard is for a SIGSEGV whose handler asked for no siginfo. It returns an operand
// near the stack pointer whose page holds nothing at all, as no page with a live frame in it does.
func (d *diagnosis) accessOfInnerGuard(instruction *Instruction, sp uint64, signal core.Signal) (Access, bool) {
	isBare := signal.Name == arch.SIGSEGV && signal.Code == "" && !signal.HasAddress
	// qemu-user keeps no such pages.
	if !isBare || d.Dump.OS != arch.Linux || d.Dump.OmitsSiginfo {
		return Access{}, false
	}
	for _, access := range instruction.Accesses() {
		isNear := access.At+probeReach-sp < 2*probeReach
		if isNear && d.isBlankPage(access.At) {
			return access, true
		}
	}
	return Access{}, false
}

func (d *diagnosis) isBlankPage(addr uint64) bool {
	var page [pageSize]byte
	return d.Dump.Memory.Read(page[:], addr-addr%pageSize) == nil && page == [pageSize]byte{}
}
