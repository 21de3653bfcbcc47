package elf

import (
	"slices"

	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/symbolize/values"
	"corestack/internal/target"
	"corestack/internal/walk"
)

// Once all threads together have details for maxAllDetailed frames, each further one gets them for reservedDetailed.
const (
	maxAllDetailed   = 100_000
	reservedDetailed = 32
)

func (a *analysis) wantsFrameDetails() bool {
	return a.options.Details.Values || a.options.Details.Explanations
}

// request returns what a walk must keep, after earlier ones have kept this many frames.
func (a *analysis) request(kept int) walk.Request {
	if !a.wantsFrameDetails() {
		return walk.Request{}
	}
	left := max(maxAllDetailed-kept, reservedDetailed)
	return walk.Request{Keep: min(target.MaxDetailed, left), Verify: a.options.Details.Values, Explain: a.options.Details.Explanations}
}

// addDetails gives values and explanations to the stacks that are shown.
func (a *analysis) addDetails(stacks []*symbolize.Stack) (warnings []report.Warning) {
	if !a.wantsFrameDetails() {
		return nil
	}
	var variables *values.Reader
	if a.options.Details.Values {
		walks := make([]walk.Stack, len(stacks))
		for i, stack := range stacks {
			walks[i] = stack.Physical
		}
		variables = values.NewReader(a.Dump, a.Modules, a.judge.Runtimes, walks...)
	}
	for i, stack := range stacks {
		thread := &a.Dump.Threads[a.shown[i]]
		detailed := len(stack.Physical.Activations)
		// The outermost comes first, since a variable may be computed from what its callers were given.
		for physical := range slices.Backward(stack.Physical.Activations) {
			calls := a.callsOf(i, stack, physical)
			if a.options.Details.Explanations {
				a.explain(calls.Named[len(calls.Named)-1], &stack.Physical.Activations[physical])
			}
			if variables != nil {
				variables.Fill(calls)
			}
		}
		if detailed < len(stack.Physical.Frames) && warnings == nil {
			warnings = append(warnings, report.ValuesLeftOut.Warn(
				"only the innermost %d frames of thread %d have details; --sp and --pc start further out", detailed, thread.ID))
		}
	}
	return warnings
}

// callsOf returns the calls in the machine code that a physical frame of a shown thread stands for, as copies that can take details.
func (a *analysis) callsOf(shown int, stack *symbolize.Stack, physical int) values.Calls {
	first, limit := stack.Span(physical)
	calls := values.Calls{Thread: &a.Dump.Threads[a.shown[shown]], Stack: &stack.Physical, Index: physical, Function: stack.Call(limit - 1)}
	for i := first; i < limit; i++ {
		if !stack.IsSpliced(i) {
			call := stack.Own(i)
			call.Particulars = &report.Particulars{}
			calls.Named = append(calls.Named, call)
		}
	}
	return calls
}

func (a *analysis) explain(frame *report.Frame, activation *walk.Activation) {
	frame.Explanation = activation.How
	if sp, known := activation.Regs.Get(a.Dump.Arch.SP); known && !activation.SPIsFloor {
		frame.SP = new(report.Address(sp))
	}
}
