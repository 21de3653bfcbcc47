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

// Request asks for more of a walk than its frames, or for another start.
type Request struct {
	// Keep is how many of the innermost frames get an Activation.
	Keep int
	// Verify checks by the code that a register which the CFI leaves alone was not overwritten.
	Verify  bool
	Explain bool
	// SP and PC, if set, replace the thread's own.
	SP, PC *uint64
}

// Activation is what one frame has that others at its pc do not.
type Activation struct {
	// Context has the registers that hold this frame's own values.
	arch.Context
	// Stopped says that the pc is an instruction that was about to run.
	Stopped bool
	// SP is an address, and Stack the memory that holds it. Any of these three may be zero for unknown.
	SP, CFA uint64
	Stack   core.Mapping
	// Call is the instruction that a caller is in, if one precedes its pc.
	Call *arch.Inst
	// How says in words how the frame was found, on request.
	How string
}

// keeper collects the activations of one walk.
type keeper struct {
	Request
	kept []Activation
	// stale are the registers that a callee overwrote without saving, as one that never returns may.
	stale arch.RegSet
	last  *site
}

func (w *Walker) keep(k *keeper, s *state) {
	if len(k.kept) >= k.Keep {
		return
	}
	a := Activation{Context: s.Context, Stopped: s.site.stopped, SP: s.sp, Stack: s.stack, Call: &s.site.call}
	if row := cmp.Or(s.site.row, s.site.layout); row != nil && (!row.BodyOnly || !a.Stopped) {
		if cfa, err := w.evalCFA(&row.CFA, &expr.Frame{Regs: &s.Regs, Memory: w.words, Bias: s.site.bias}); err == nil {
			a.CFA = cfa
		}
	}
	if k.last != nil && !a.Stopped && !a.SPIsFloor && !s.mayFollowGap {
		// This also serves where the row is stale, or needs a register that is not known.
		k.kept[len(k.kept)-1].CFA = s.Regs.Value[w.cpu.SP] + uint64(w.cpu.CFAOffset)
	}
	if a.Stopped {
		k.stale = 0
	} else {
		if k.Verify && k.last != nil {
			k.stale = w.staleAfter(k.last, s.method, k.stale)
		}
		a.Regs.Forget(k.stale | ^(w.cpu.Preserved | arch.SetOf(w.cpu.SP)))
	}
	if k.Explain {
		a.How = w.how(k.last, s)
	}
	k.kept, k.last = append(k.kept, a), s.site
}

// staleAfter returns the registers that are stale in the caller of a frame at s.
func (w *Walker) staleAfter(s *site, method report.Method, stale arch.RegSet) arch.RegSet {
	row := s.layout
	if method == report.ByCFI {
		row, stale = s.row, stale|w.overwrittenAt(s)
	}
	if w.cpu.PreservedByHardware {
		return 0 // each frame has its own
	} else if row == nil {
		return stale
	}
	before := stale
	for _, saved := range row.Saved {
		if stale &^= arch.SetOf(saved.Reg); saved.Kind == cfi.RegOffset && before.Has(saved.Source) {
			stale |= arch.SetOf(saved.Reg)
		}
	}
	return stale
}

// overwrittenAt returns the preserved registers whose values on entry the code has lost at s.
func (w *Walker) overwrittenAt(s *site) arch.RegSet {
	switch {
	case s.verified:
	case !w.cpu.CanAnalyze() && !s.stopped:
		s.overwritten = w.cpu.Preserved
	case w.cpu.CanAnalyze():
		if w.verifier == nil {
			w.verifier = flow.New(w.cpu, w.program) // with a budget of its own, so that the frames stay the same
		}
		if frame := analyse(w.verifier, s); frame != nil {
			for _, saved := range frame.Row.Saved {
				if saved.Kind == cfi.Undefined {
					s.overwritten |= arch.SetOf(saved.Reg)
				}
			}
		}
	}
	s.verified = true
	return s.overwritten
}

// extentOf returns a frame's memory. Where the walk failed, that reaches on, for whoever goes on by hand.
func extentOf(s, caller *state, stop report.Stop) core.Mapping {
	const below, pastLast, pastFailure = 512, 4 << 10, 8 << 20
	end := s.sp + pastLast
	if stop == "" && s.stack.Contains(caller.sp) && caller.sp-s.sp < pastFailure {
		end = caller.sp
	} else if stop != "" && stop != report.Outermost {
		end = s.sp + pastFailure
	}
	return core.Mapping{Start: max(s.sp-min(s.sp, below), s.stack.Start), End: min(end, s.stack.End)}
}
