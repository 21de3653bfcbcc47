package walk

import (
	"cmp"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/format/expr"
	"corestack/internal/report"
	"corestack/internal/walk/flow"
)

// Activation is what one frame has that others at its pc do not.
type Activation struct {
	// Context has the registers that hold this frame's own values.
	arch.Context
	// Stopped says that the pc is an instruction that was about to run.
	Stopped bool
	// SP is an address, and Stack the memory that holds it. Any of these three may be zero for unknown.
	SP, CFA uint64
	Stack   core.Mapping
	// Call is the instruction that a caller is in. It is empty, but not nil, if no call precedes the pc.
	Call *arch.Inst
	// How says in words how the frame was found, on request.
	How string
}

// activationList collects the activations of one walk.
type activationList struct {
	request Request
	kept    []Activation
	// lastSite is that of the last activation, which is the callee of the next; nil before the first.
	lastSite *site
	// stale are the registers that a callee overwrote without saving, as one that never returns may.
	stale arch.RegSet
}

func (l *activationList) wantsMore() bool { return len(l.kept) < l.request.Keep }

// addActivation appends the activation of the walk's next frame.
func (w *Walker) addActivation(list *activationList, frame *state) {
	activation := Activation{
		Context: frame.Context,
		Stopped: frame.site.stopped,
		SP:      frame.sp,
		CFA:     w.cfaOf(frame),
		Stack:   frame.stack,
		Call:    &frame.site.call,
	}
	w.setCalleeCFA(list, frame)
	activation.Regs.Forget(w.lostRegisters(list, frame))
	if list.request.Explain {
		activation.How = w.howFound(list.lastSite, frame)
	}
	list.kept = append(list.kept, activation)
	list.lastSite = frame.site
}

// cfaOf returns a frame's CFA as its own row gives it, or zero.
func (w *Walker) cfaOf(frame *state) uint64 {
	row := cmp.Or(frame.site.row, frame.site.codeRow)
	if row == nil {
		return 0
	}
	// A frame that was stopped may be in its prologue or epilogue.
	if row.BodyOnly && frame.site.stopped {
		return 0
	}
	cfa, err := w.evalCFA(&row.CFA, &expr.Frame{Regs: &frame.Regs, Memory: w.words, Bias: frame.site.bias})
	if err != nil {
		return 0
	}
	return cfa
}

// setCalleeCFA takes the last activation's CFA from its caller's stack pointer. Unlike
// cfaOf, that also works where the row is stale, or needs a register that is not known.
func (w *Walker) setCalleeCFA(list *activationList, caller *state) {
	if len(list.kept) == 0 {
		return
	}
	isDirectCaller := !caller.site.stopped && !caller.mayFollowGap
	if !isDirectCaller || caller.SPIsFloor {
		return
	}
	callee := &list.kept[len(list.kept)-1]
	callee.CFA = caller.Regs.Value[w.cpu.SP] + uint64(w.cfaOffsetOf(list.lastSite.row))
}

// cfaOffsetOf returns a frame's CFA minus its caller's stack pointer. Go's code on s390x does not follow the C ABI in that.
func (w *Walker) cfaOffsetOf(row *cfi.Row) int64 {
	if row != nil {
		for _, saved := range row.Saved {
			if saved.Reg == w.cpu.SP && saved.Kind == cfi.CFAOffset {
				return -saved.Offset
			}
		}
	}
	return w.cpu.CFAOffset
}

// lostRegisters brings list.stale up to this frame, and returns the registers that do not hold the frame's own values.
func (w *Walker) lostRegisters(list *activationList, frame *state) arch.RegSet {
	// The kernel saved every register of a frame that was stopped.
	if frame.site.stopped {
		list.stale = 0
		return 0
	}
	if list.request.Verify && list.lastSite != nil {
		list.stale = w.staleInCaller(list.lastSite, frame.method, list.stale)
	}
	surviveCalls := w.cpu.Preserved | arch.SetOf(w.cpu.SP)
	return list.stale | ^surviveCalls
}

// staleInCaller returns the registers that are stale in a caller that was found by method, given those stale in its callee.
func (w *Walker) staleInCaller(callee *site, method report.Method, stale arch.RegSet) arch.RegSet {
	row := callee.codeRow
	if method == report.ByCFI {
		// CFI does not mention a register that is overwritten without being saved.
		row = callee.row
		stale |= w.overwrittenAt(callee)
	}
	if w.cpu.PreservedByHardware {
		return 0
	}
	if row == nil {
		return stale
	}
	// A register that the row restores is good again, unless it comes from a stale one.
	staleInCallee := stale
	for _, saved := range row.Saved {
		if saved.Kind == cfi.RegOffset && staleInCallee.Has(saved.Source) {
			stale |= arch.SetOf(saved.Reg)
		} else {
			stale &^= arch.SetOf(saved.Reg)
		}
	}
	return stale
}

// overwrittenAt returns the preserved registers whose values on entry the code has lost at s.
func (w *Walker) overwrittenAt(s *site) arch.RegSet {
	if !s.verified {
		s.overwritten = w.findOverwritten(s)
		s.verified = true
	}
	return s.overwritten
}

func (w *Walker) findOverwritten(s *site) arch.RegSet {
	if !w.cpu.CanAnalyze() {
		if s.stopped {
			return 0
		}
		// Nothing can show that a function in the middle of a call has kept any.
		return w.cpu.Preserved
	}
	if w.verifier == nil {
		w.verifier = flow.New(w.cpu, w.program)
	}
	frame := analyse(w.verifier, s)
	if frame == nil {
		return 0
	}
	var overwritten arch.RegSet
	for _, saved := range frame.Row.Saved {
		if saved.Kind == cfi.Undefined {
			overwritten |= arch.SetOf(saved.Reg)
		}
	}
	return overwritten
}
