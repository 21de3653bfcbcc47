package walk

import (
	"cmp"
	"fmt"
	"slices"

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
	if w.cpu.Window != nil {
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

func (w *Walker) how(callee *site, s *state) string {
	var row *cfi.Row
	switch {
	case s.method == report.ByScan:
		return "a search of the stack, since no rule applied"
	case callee == nil && s.trust == report.Exact:
		return "the thread's registers"
	case callee == nil:
		return "--sp and --pc"
	case s.rule.row != nil:
		row = s.rule.row(callee)
	}
	how := s.rule.words
	if row != nil {
		kept := *row
		kept.Saved = slices.DeleteFunc(slices.Clone(row.Saved), func(saved cfi.SavedReg) bool { return saved.Kind == cfi.Undefined })
		how += ": " + kept.Spell(func(reg arch.Reg) string { return cmp.Or(w.cpu.Names.Of(reg), fmt.Sprint("dwarf", reg)) })
	}
	if doubts := []string{afterNoCall: "; no call precedes this address", codeUnavailable: "; the code here is not at hand"}; !s.site.stopped && !s.site.isTrampoline() {
		how += doubts[s.site.origin]
	}
	return how
}

// restart puts first where the user says that the stack goes on. Without a pc, it searches from the stack pointer.
func (w *Walker) restart(request Request, first *state) error {
	if first.trust = report.Derived; request.SP != nil {
		first.Regs = arch.Regs{}
		first.Regs.Set(w.cpu.SP, *request.SP)
		if w.cpu.Window != nil {
			w.cpu.Window.Fill(w.words, w.cpu.StackAddress(*request.SP), &first.Regs)
		}
	}
	w.placeOnStack(first)
	switch {
	case request.SP != nil && first.stack.End == 0:
		return report.BadFrame.Because("--sp %#x is not in writable memory; `corestack read` shows what an address lies in", *request.SP)
	case request.PC == nil:
		if !w.scanFrom(first.sp, &state{site: w.stoppedAt(0), stack: first.stack}, first) {
			return report.NoUnwindRule.Because("no return address was found above --sp %#x; add --pc", *request.SP)
		}
		return nil
	}
	first.PC = *request.PC & w.cpu.AddressMask
	if first.site = w.returnTo(first.PC); first.site.origin == afterNoCall {
		first.site = w.stoppedAt(first.PC)
	}
	return nil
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
