package elf

import (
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
		variables = values.NewReader(a.Dump, a.Modules, walks)
	}
	for i, stack := range stacks {
		thread := &a.Dump.Threads[a.shown[i]]
		detailed := len(stack.Physical.Activations)
		for physical := range detailed {
			calls := ownCalls(stack, physical)
			if a.options.Details.Explanations {
				a.explain(calls[len(calls)-1], &stack.Physical.Activations[physical])
			}
			if variables != nil {
				_, limit := stack.Span(physical)
				variables.Fill(thread, &stack.Physical, physical, calls, stack.Call(limit-1))
			}
		}
		if detailed < len(stack.Physical.Frames) && warnings == nil {
			warnings = append(warnings, report.ValuesLeftOut.Warn(
				"only the innermost %d frames of thread %d have details; --sp and --pc start further out", detailed, thread.ID))
		}
	}
	return warnings
}

// ownCalls returns a physical frame's calls in the machine code, as copies that can take details.
func ownCalls(stack *symbolize.Stack, physical int) (calls []*report.Frame) {
	first, limit := stack.Span(physical)
	for i := first; i < limit; i++ {
		if !stack.IsSpliced(i) {
			call := stack.Own(i)
			call.Particulars = &report.Particulars{}
			calls = append(calls, call)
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
