package elf

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/walk"
)

// Once all threads together have maxNamedFrames, inlined ones included, each further one gets reservedNamedFrames.
const (
	maxNamedFrames      = 16_000_000
	reservedNamedFrames = 256
)

// program is the modules as a walk sees them. A runtime describes the frames of its own code.
type program struct {
	*module.Set
	runtimes *lang.Runtimes
}

// UnwindRow implements walk.Program.
func (p program) UnwindRow(addr uint64) (*cfi.Row, uint64) {
	if row, ok := p.runtimes.UnwindRow(addr); ok {
		return row, 0
	}
	return p.Set.UnwindRow(addr)
}

// walkThreads walks those that are shown, and returns the first thread's own walk.
func (a *analysis) walkThreads() walk.Stack {
	request := a.request(0)
	request.Keep = max(request.Keep, lang.MaxFrames)
	first := a.walker.Walk(&a.Dump.Threads[0], request)

	kept := 0
	a.walks = make([]walk.Stack, len(a.shown))
	for i, thread := range a.shown {
		request := a.request(kept)
		start := a.startOf(i)
		request.SP, request.PC = start.sp, start.pc
		a.walks[i] = first
		if !a.showsFirstAsItIs(i) {
			a.walks[i] = a.walker.Walk(&a.Dump.Threads[thread], request)
		}
		kept += len(a.walks[i].Activations)
	}
	return first
}

// showsFirstAsItIs reports whether the i'th thread that is shown is the first, from its own registers.
func (a *analysis) showsFirstAsItIs(i int) bool {
	return a.shown[i] == 0 && !a.options.Restarts()
}

// shownStack names the i'th thread that is shown.
func (a *analysis) shownStack(i int) *symbolize.Stack {
	if a.showsFirstAsItIs(i) {
		return a.first
	}
	return a.nameWalk(a.shown[i], a.walks[i], a.startOf(i))
}

// walkStart has what replaces a thread's own registers, as in walk.Request.
type walkStart struct{ sp, pc *uint64 }

// startOf says where the walk of the i'th thread that is shown starts.
func (a *analysis) startOf(i int) walkStart {
	if i > 0 {
		return walkStart{}
	}
	return walkStart{sp: a.options.SP, pc: a.options.PC}
}

func (a *analysis) hasCrashed(thread int) bool { return a.crash != nil && thread == a.blamed.thread }

// nameThread returns the named frames of a thread's own walk, with their roles.
func (a *analysis) nameThread(thread int, physical walk.Stack) *symbolize.Stack {
	return a.nameWalk(thread, physical, walkStart{})
}

func (a *analysis) nameWalk(thread int, physical walk.Stack, start walkStart) *symbolize.Stack {
	stack := a.names.Stack(physical, max(maxNamedFrames-a.listed, reservedNamedFrames))
	aborted := thread == 0 && a.Dump.Signal.Name == arch.SIGABRT && a.Dump.Signal.Mark.Kind == 0
	a.giveRoles(stack, aborted)
	a.judge.AddScriptFrames(stack, func() []core.Mapping { return a.memoryOf(thread, stack.Physical.Frames, start) })
	a.listed += len(stack.Frames)
	return stack
}

// memoryOf walks a thread again for walk.Stack.Memory. That ends early if a limit makes the second walk another.
func (a *analysis) memoryOf(thread int, frames []*walk.Frame, start walkStart) []core.Mapping {
	again := a.walker.Walk(&a.Dump.Threads[thread], walk.Request{KeepMemory: true, SP: start.sp, PC: start.pc})
	count := 0
	for count < min(len(frames), len(again.Frames)) && frames[count].PC == again.Frames[count].PC {
		count++
	}
	memory := again.Memory[:count]
	if count > 0 {
		last := &memory[count-1]
		last.End = last.Start // the two walks share no caller of it
	}
	return memory
}

func (a *analysis) giveRoles(stack *symbolize.Stack, aborted bool) {
	for _, span := range a.judge.Spans(stack.Frames, stack.Physical.Stop, aborted) {
		stack.SetRole(span.First, span.Limit, span.Role)
	}
}

// threadForRuntime is lang.Process.Thread. It walks a thread again, since an ordinary walk keeps no registers.
func (a *analysis) threadForRuntime(thread int) *lang.Thread {
	if thread == 0 {
		return lang.NewThread(a.first)
	}
	if a.others[thread] == nil {
		physical := a.walker.Walk(&a.Dump.Threads[thread], walk.Request{Keep: lang.MaxFrames})
		a.names.Add(physical)
		a.others[thread] = lang.NewThread(a.nameThread(thread, physical))
	}
	return a.others[thread]
}

func (a *analysis) reportThread(index int, stack *symbolize.Stack) report.Thread {
	thread := &a.Dump.Threads[index]
	head := report.ThreadHead{ID: thread.ReportID(), Crashed: a.hasCrashed(index), Stop: stack.Physical.Stop, StopDetail: stack.Physical.Detail}
	head.WaitsFor = a.waitOf(index)
	if a.options.Details.Registers {
		head.Registers = registersOf(a.Dump, thread)
	}
	return report.Thread{ThreadHead: head, Frames: stack.Frames}
}

// registersOf adds the status registers, which no walk needs.
func registersOf(dump *core.Dump, thread *core.Thread) report.Registers {
	list := target.Registers(dump.Arch.Names, &thread.Context, !thread.PCLost)
	if thread.Record == nil {
		return list
	}
	record := thread.Record()
	for _, status := range dump.Port().Status {
		if len(record) >= (status.Word+1)*dump.Arch.WordSize {
			list = append(list, report.Register{Name: status.Name, Value: report.Address(dump.Arch.Word(record, status.Word))})
		}
	}
	return list
}
