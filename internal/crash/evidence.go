package crash

import (
	"fmt"

	"corestack/internal/arch"
	"corestack/internal/module"
	"corestack/internal/report"
)

// A file with no build ID is taken on trust. The crashed thread can still show that it is not the one that ran.

// testFiles holds the first stack and the fault against the unverified files that they run through.
// It reports whether it has found something against one, so that the analysis must be made again.
func (a *coreAnalysis) testFiles(crash *report.Crash) bool {
	return a.testReturnAddresses() || a.testFault(crash)
}

// testReturnAddresses relies on this: in the file that ran, each follows a call that leads to the frame above.
func (a *coreAnalysis) testReturnAddresses() bool {
	confirmed := map[*module.Module]bool{}
	for i, activation := range a.first.Activations {
		frame := a.first.Frames[i]
		m := a.modules.At(frame.Lookup)
		// Nothing called from the last frame of a goroutine or a coroutine.
		isBottom := i == len(a.first.Frames)-1 && a.first.Stop == report.Outermost
		if activation.Stopped || frame.IsTrampoline || frame.Trust == report.Guessed || isBottom || m == nil || !m.IsUnverified() {
			continue
		}
		if activation.Call.Flow == arch.Call {
			// A runtime that switches stacks has code that the analysis cannot follow.
			if i > 0 && m.GoTable() == nil && !a.walker.CallFits(&a.first, i) {
				return m.Doubt(fmt.Sprintf("in it the call before %#x goes to another function than the stack shows", frame.PC))
			}
			confirmed[m] = true
			continue
		}
		evidence := fmt.Sprintf("in it the return address %#x follows no call", frame.PC)
		if !confirmed[m] {
			m.Disprove(evidence)
			return true
		}
		// Where others fit, the stack may be what is damaged.
		return m.Doubt(evidence)
	}
	return false
}

// testFault relies on this: in the file that ran, the instruction at a bad access uses the address at fault.
func (a *coreAnalysis) testFault(crash *report.Crash) bool {
	if crash == nil || crash.Kind != report.NullDereference && crash.Kind != report.BadAccess {
		return false
	}
	instruction := crash.Instruction
	if instruction == nil || instruction.Access != "" || crash.Signal != arch.SIGSEGV {
		return false
	}
	// Under a handler some registers may be lost. Only Linux says that a signal was sent, and under qemu-user only the frames do.
	if crash.Original != nil || a.dump.OS != arch.Linux || a.lead.Frames[0].Role == report.Runtime {
		return false
	}
	m := a.modules.At(uint64(instruction.Address))
	if m == nil || !m.IsUnverified() {
		return false
	}
	return m.Doubt(fmt.Sprintf("in it the instruction at %v does not explain the fault", instruction.Address))
}
