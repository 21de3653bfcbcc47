package dsa

import (
	"slices"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// pendingCondition is a condition whose frame lies further down the stack.
type pendingCondition struct {
	*le.Condition
	// searched says that no CIB leads to it, so that it may be left from a fault that was handled.
	searched bool
}

func (t *trace) findConditions(top *mvs.State) {
	for _, env := range t.task.Environments {
		conditions := env.Conditions(t.Storage)
		if len(conditions) == 0 && env.Mode == mvs.Mode64 && t.task.Abend.IsFromLE() {
			if c := le.Condition64(t.Storage, top.Regs.Value[2]); c != nil { // LE's own abend has the CIB in R2
				conditions = append(conditions, c)
			}
		}
		for _, c := range conditions {
			// A 64-bit CIB lies in its handler's frame, so one below the stack pointer is over.
			if env.Mode != mvs.Mode64 || c.CIB > top.Regs.Value[r4] {
				t.pending = append(t.pending, pendingCondition{Condition: c})
			}
		}
	}
}

// searchHandlerFrame finds the fault that a 64-bit dispatcher was entered for. The CAA leads only to the newest.
func (t *trace) searchHandlerFrame(p *position) {
	if p.Mode != mvs.Mode64 || p.Routine.Name != "CEEHDSP" {
		return
	}
	for _, c := range le.FaultsIn(t.Storage, p.DSA+stackBias, p.Routine.FrameSize) {
		if c.DSA > p.DSA && !t.isInterrupted(c.DSA) {
			t.pending = append(t.pending, pendingCondition{Condition: c, searched: true})
		}
	}
}

// isDispatcher recognises CEEHDSP's frame on the upward stack.
func (t *trace) isDispatcher(dsa uint64) bool {
	const mark = 0x0808cee
	return t.Field(dsa, 0x48, 4)>>4 == mark
}

// searchDispatcherFrame finds the 31-bit CIB for the caller's frame, when the CAA does not lead to it.
func (t *trace) searchDispatcherFrame(p *position, caller uint64) {
	if t.pendingAt(caller) >= 0 {
		return
	}
	if c := le.CIBIn(t.Storage, p.DSA, t.Pointer(p.DSA, 0x4c)-p.DSA, caller); c != nil {
		t.pending = append(t.pending, pendingCondition{Condition: c})
	}
}

func (t *trace) pendingAt(dsa uint64) int {
	return slices.IndexFunc(t.pending, func(c pendingCondition) bool { return c.DSA == dsa })
}

// isInterrupted reports whether a fault stopped the frame at dsa, which then made no call.
func (t *trace) isInterrupted(dsa uint64) bool {
	i := t.pendingAt(dsa)
	return i >= 0 && t.pending[i].State != nil
}

// enterInterrupted notes the condition that a caller raised or suffered. If that
// was a fault, it replaces the caller by the machine state, and returns true.
func (t *trace) enterInterrupted(caller *position, l link) bool {
	i := t.pendingAt(l.dsa)
	if i < 0 || l.shared {
		return false
	}
	c := t.pending[i]
	t.pending = slices.Delete(t.pending, i, i+1)
	if c.State == nil {
		caller.Condition = c.Condition
		return false
	}
	if _, called := t.callBefore(l.format, l.returnTo); c.searched && called && !l.crossing {
		return false
	}
	*caller = stoppedAt(c.State, report.BySignal, caller.Trust)
	caller.DSA, caller.Format, caller.Condition = l.dsa, l.format, c.Condition
	return true
}

// resumeAtFault goes on at the next fault when the handler's own frames cannot be followed, as when LE's code is not dumped.
func (t *trace) resumeAtFault(trust report.Trust) (position, bool) {
	i := slices.IndexFunc(t.pending, func(c pendingCondition) bool { return c.State != nil && !c.searched && !t.visited[c.DSA] })
	if i < 0 {
		return position{}, false
	}
	c := t.pending[i]
	t.pending = t.pending[i+1:]
	p := stoppedAt(c.State, report.BySignal, trust)
	p.DSA, p.Format, p.Condition, p.MayFollowGap = c.DSA, report.Down, c.Condition, true
	if c.DSA == c.State.Mode.Address(c.State.Regs.Value[r13]) {
		p.Format = report.Up
	}
	return p, true
}
