package elf

import (
	"slices"

	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/symbolize/expression"
	"corestack/internal/symbolize/values"
	"corestack/internal/target"
)

// Evaluate reads expressions in the one thread that the options select. number is that of a frame in a report, or nil for the blamed one.
func (c *Core) Evaluate(expressions []expression.Expression, number *int) (*report.Values, error) {
	a, err := c.settle()
	if err != nil {
		return nil, err
	}
	result := &report.Values{SchemaVersion: report.SchemaVersion}
	scope, err := a.scope(number, result)
	if err != nil {
		return nil, err
	}
	for _, e := range expressions {
		result.Values = append(result.Values, scope.Evaluate(e))
	}
	result.Warnings = slices.Concat(a.Warnings(), a.Modules.Warnings(), a.programWarnings(), a.names.Warnings, result.Warnings)
	return result, nil
}

// scope notes in the result which thread and frame it is for.
func (a *analysis) scope(number *int, result *report.Values) (*values.Scope, error) {
	if len(a.shown) == 0 {
		return a.scopeWithoutThread(number, result)
	}
	thread := &a.Dump.Threads[a.shown[0]]
	stack := a.shownStack(0)
	frames := a.names.WithTailCalls(stack.Frames)
	numbers := target.FrameNumbers(frames)
	frames = slices.Concat(frames, stack.Beyond)
	result.Thread = thread.ReportID()
	if number == nil && len(frames) > 0 {
		number = new(numberAt(numbers, a.defaultFrame(stack)))
	}
	reader := values.NewReader(a.Dump, a.Modules, a.judge.Runtimes)
	if number == nil {
		return reader.GlobalScope(thread), nil
	}
	if *number < 0 || *number >= len(frames) {
		return nil, report.Usage.Fail("thread %d has no frame %d; `corestack bt` shows its %d frames, which count from 0", thread.ID, *number, len(frames))
	}
	result.Frame = number
	result.Function = frames[*number].Function

	scope := reader.GlobalScope(thread)
	// A tail call has no frame on the stack, and nor has a script.
	if index := slices.Index(numbers, *number); index >= 0 && !stack.IsSpliced(index) {
		calls := a.callsOf(0, stack, stack.PhysicalIndex(index))
		scope = reader.FrameScope(calls, stack.Frames[index])
	}
	if !scope.HasLocals() {
		result.Warnings = append(result.Warnings, report.ValuesLeftOut.Warn(
			"the variables of frame %d are not known, so only globals were looked for; --frame chooses another", *number))
	}
	return scope, nil
}

// scopeWithoutThread is for a process whose blamed stack is a runtime's task that no thread is on.
func (a *analysis) scopeWithoutThread(number *int, result *report.Values) (*values.Scope, error) {
	if number != nil {
		return nil, report.Usage.Fail("the blamed stack is on no thread, and its variables cannot be read; name a thread with --thread")
	}
	thread := &a.Dump.Threads[0]
	result.Thread = thread.ReportID()
	result.Warnings = append(result.Warnings, report.ValuesLeftOut.Warn("the blamed stack is on no thread, so only globals were looked for"))
	return values.NewReader(a.Dump, a.Modules, a.judge.Runtimes).GlobalScope(thread), nil
}

// defaultFrame returns the named frame that is blamed, or that would be if this thread were.
func (a *analysis) defaultFrame(stack *symbolize.Stack) int {
	blamed := a.judge.Blame(stack.Frames, 0)
	if a.hasCrashed(a.shown[0]) && a.crash.Frame != nil {
		blamed = a.crash.Frame
	}
	if blamed == nil {
		return 0
	}
	return *blamed
}

// numberAt is zero for a frame that a limit has cut off.
func numberAt(numbers []int, index int) int {
	if index >= len(numbers) {
		return 0
	}
	return numbers[index]
}
