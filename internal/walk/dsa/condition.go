package dsa

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// dispatcherName is LE's condition dispatcher, which runs the handlers for a fault or a signal.
const dispatcherName = "CEEHDSP"

// pendingCondition is a condition whose frame the walk has not reached yet.
type pendingCondition struct {
	*le.Condition
	// mayBeStale says that no CIB leads to it, so that it may be left from a fault that was handled.
	mayBeStale bool
}

// findConditions notes the conditions that the task's CAAs lead to. first is the state that the walk starts from.
func (t *trace) findConditions(first *mvs.State) {
	for _, env := range t.task.Environments {
		for _, c := range t.conditionsOf(env, first) {
			// A 64-bit CIB lies in its handler's frame. If it is below the stack pointer, that handler has returned.
			isOver := env.Mode == mvs.Mode64 && c.CIB <= first.Regs.Value[r4]
			if !isOver {
				t.pending = append(t.pending, pendingCondition{Condition: c})
			}
		}
	}
}

// conditionsOf returns the conditions of one environment.
func (t *trace) conditionsOf(env le.Environment, first *mvs.State) []*le.Condition {
	// When LE itself abends, it has the CIB in R2.
	const cibRegister arch.Reg = 2
	if conditions := env.Conditions(t.Storage); len(conditions) > 0 {
		return conditions
	}
	if env.Mode != mvs.Mode64 || !t.task.Abend.IsFromLE() {
		return nil
	}
	if c := le.Condition64(t.Storage, first.Regs.Value[cibRegister]); c != nil {
		return []*le.Condition{c}
	}
	return nil
}

// searchDownDispatcher looks in a frame for the fault that it handles, if it is the 64-bit
// dispatcher's. That finds the older ones of nested faults, since the CAA leads only to the newest.
func (t *trace) searchDownDispatcher(p *position) {
	if p.Mode != mvs.Mode64 || p.Routine.Name != dispatcherName {
		return
	}
	for _, c := range le.FaultsIn(t.Storage, p.DSA+StackBias, p.Routine.FrameSize) {
		isOlderFrame := c.DSA > p.DSA
		if isOlderFrame && !t.isInterrupted(c.DSA) {
			t.pending = append(t.pending, pendingCondition{Condition: c, mayBeStale: true})
		}
	}
}

// isUpDispatcher recognises the dispatcher's frame on the upward stack, by a mark whose last digit varies.
func (t *trace) isUpDispatcher(dsa uint64) bool {
	const (
		mark      = 0x0808cee0
		lastDigit = 0x0000000f
	)
	return t.Field(dsa, dsaDispatcherMark, 4)&^lastDigit == mark
}

// searchUpDispatcher looks in the 31-bit dispatcher's frame for the CIB of its caller, if the CAA did not lead to one.
func (t *trace) searchUpDispatcher(p *position, callerDSA uint64) {
	if t.pendingIndex(callerDSA) >= 0 {
		return
	}
	frameSize := t.Pointer(p.DSA, dsaNextAvailable) - p.DSA
	if c := le.CIBIn(t.Storage, p.DSA, frameSize, callerDSA); c != nil {
		t.pending = append(t.pending, pendingCondition{Condition: c})
	}
}

// pendingIndex returns the index of the newest pending condition of the frame at dsa, or -1.
func (t *trace) pendingIndex(dsa uint64) int {
	return slices.IndexFunc(t.pending, func(c pendingCondition) bool { return c.DSA == dsa })
}

// isInterrupted reports whether a fault stopped the frame at dsa, so that it is not in a call.
func (t *trace) isInterrupted(dsa uint64) bool {
	i := t.pendingIndex(dsa)
	return i >= 0 && t.pending[i].State != nil
}

// applyCondition gives a caller its pending condition, if it has one. If that is a
// fault, the machine state replaces what the link said of the caller, and the result is true.
func (t *trace) applyCondition(caller *position, link callerLink) (wasInterrupted bool) {
	i := t.pendingIndex(link.dsa)
	if i < 0 || link.sharesDSA {
		return false
	}
	c := t.pending[i]
	t.pending = slices.Delete(t.pending, i, i+1)
	if c.State == nil {
		caller.Condition = c.Condition // the caller raised it with an ordinary call
		return false
	}

	// A frame that is in an ordinary call has gone on since the fault.
	_, followsCall := t.callBefore(link.format, link.returnTo.Address)
	isOrdinaryCall := followsCall && !link.crossesStacks
	if c.mayBeStale && isOrdinaryCall {
		return false
	}
	*caller = interruptedBy(c.Condition, link.format, caller.Trust)
	return true
}

// resumeAtFault returns the frame of the next pending fault. A walk goes on there
// when the handler's own frames cannot be followed, as when LE's code is not dumped.
func (t *trace) resumeAtFault(trust report.Trust) (position, bool) {
	if !t.mayResume {
		return position{}, false
	}
	i := slices.IndexFunc(t.pending, func(c pendingCondition) bool {
		isFault := c.State != nil
		return isFault && !c.mayBeStale && !t.visited[c.DSA]
	})
	if i < 0 {
		return position{}, false
	}
	c := t.pending[i]
	t.pending = t.pending[i+1:]

	format := report.Down
	if c.DSA == saveAreaOf(c.State) {
		format = report.Up
	}
	p := interruptedBy(c.Condition, format, trust)
	p.MayFollowGap = true
	return p, true
}

// interruptedBy returns the position of the frame that a fault stopped.
func interruptedBy(fault *le.Condition, format report.DSAFormat, trust report.Trust) position {
	p := stoppedAt(fault.State, report.BySignal, trust)
	p.DSA = fault.DSA
	p.Format = format
	p.Condition = fault
	return p
}
