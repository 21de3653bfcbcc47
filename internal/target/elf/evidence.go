package elf

import (
	"fmt"

	"corestack/internal/arch"
	"corestack/internal/module"
	"corestack/internal/report"
)

// A file with no build ID is taken on trust. The crashed thread can still show that it is not the one that ran.

// findsEvidenceAgainstFile holds the first stack and the fault against the unverified files that they run
// through. It tells a module what it finds, and reports whether that was news, so that the analysis is void.
func (a *analysis) findsEvidenceAgainstFile() bool {
	return a.testReturnAddresses() || a.testFault()
}

// testReturnAddresses relies on this: in the file that ran, each follows a call that leads to the frame above.
func (a *analysis) testReturnAddresses() bool {
	stack := &a.first.Physical
	isConfirmed := map[*module.Module]bool{}
	for i, activation := range stack.Activations {
		frame := stack.Frames[i]
		m := a.Modules.At(frame.Lookup)
		if m == nil || !m.IsUnverified() || frame.Trust == report.Guessed {
			continue
		}
		// Nothing called from the last frame of a goroutine or a coroutine.
		isBottom := i == len(stack.Frames)-1 && stack.Stop == report.Outermost
		if activation.Stopped || frame.IsTrampoline || isBottom {
			continue
		}
		if activation.Call.Flow != arch.Call {
			evidence := fmt.Sprintf("in it the return address %#x follows no call", frame.PC)
			// Where others fit, the stack may be what is damaged.
			if isConfirmed[m] {
				return m.Doubt(evidence)
			}
			m.Disprove(evidence)
			return true
		}
		// Code analysis cannot follow a runtime that unwinds its own code.
		_, isRuntimes := a.judge.UnwindRow(frame.Lookup)
		if i > 0 && !isRuntimes && !a.walker.CallFits(stack, i) && !a.callsIfunc(m, activation.Call) {
			return m.Doubt(fmt.Sprintf("in it the call before %#x goes to another function than the stack shows", frame.PC))
		}
		isConfirmed[m] = true
	}
	return false
}

// callsIfunc reports whether a call goes through the PLT to an indirect function of the same file, and so may lead to any.
func (a *analysis) callsIfunc(m *module.Module, call *arch.Inst) bool {
	return m.File().HasIfunc(a.Modules.Callee(call.Target))
}

// testFault relies on this: in the file that ran, the instruction at a bad access uses the address at fault.
func (a *analysis) testFault() bool {
	crash := a.crash
	if crash == nil || crash.Signal != arch.SIGSEGV {
		return false
	}
	isAccess := crash.Kind == report.NullDereference || crash.Kind == report.BadAccess
	isUnexplained := crash.Instruction != nil && crash.Instruction.Access == ""
	if !isAccess || !isUnexplained {
		return false
	}
	// Only Linux says that a signal was sent, and under qemu-user only the frames do.
	mayBeSent := a.Dump.OS != arch.Linux || a.first.Frames[0].Role == report.Runtime
	// Under a handler, some registers may be lost.
	if mayBeSent || crash.Original != nil {
		return false
	}
	m := a.Modules.At(uint64(crash.Instruction.Address))
	if m == nil || !m.IsUnverified() {
		return false
	}
	return m.Doubt(fmt.Sprintf("in it the instruction at %v does not explain the fault", crash.Instruction.Address))
}
