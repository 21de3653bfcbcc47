package zos

import (
	"cmp"
	"slices"

	"corestack/internal/cause/hang"
	"corestack/internal/core"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/walk/dsa"
)

// impatientAbends end a job from outside: a cancel with a dump or without, and the limits on CPU time and on waiting.
var impatientAbends = []string{"S122", "S222", "S322", "S522"}

// isStuck reports whether the dump was taken because the job made no progress. A failure of its own comes first.
func (a *analysis) isStuck() bool {
	hasOwnFailure := func(t *core.Task) bool { return t.Failed() && !slices.Contains(impatientAbends, t.Abend.Code()) }
	if slices.ContainsFunc(a.space.Tasks, hasOwnFailure) {
		return false
	}
	// What is cut off a dump may have held a failure.
	isConsoleDump := a.space.IsRequested && !a.space.Truncated && !slices.ContainsFunc(a.space.Tasks, (*core.Task).Failed)
	return a.options.Hang || isConsoleDump
}

// waitOf returns what a task waits for, or nil.
func (a *analysis) waitOf(task *core.Task, stack *dsa.Stack, frames []*report.Frame) *report.Wait {
	const svcWait, svcTimer, svcEnqueue, parameterRegister = 1, 47, 56, 1
	if stack.WaitsIn == "" {
		return nil
	}
	if wait := langenv.WaitIn(frames); wait != nil {
		return wait
	}
	isSVC := !slices.ContainsFunc(task.States, func(s core.TaskState) bool { return s.InProgramCall && s.State == *stack.State })
	if !isSVC {
		return nil
	}
	switch stack.State.Code {
	case svcWait:
		wait := &report.Wait{What: report.Event}
		ecb, isKnown := stack.State.Regs.Get(parameterRegister)
		ecb = uint64(uint32(ecb))
		if isKnown && a.isWaitedOn(ecb, task) {
			wait.Address = new(report.Address(ecb))
		}
		return wait
	case svcTimer:
		return &report.Wait{What: report.Sleep, Timed: true}
	case svcEnqueue:
		return &report.Wait{What: report.Mutex}
	}
	return nil
}

// isWaitedOn reports whether addr holds an event control block that a task waits on. The system then keeps the wait bit and
// the address of one of the task's request blocks in it. For a list of such blocks, the register is negative.
func (a *analysis) isWaitedOn(addr uint64, task *core.Task) bool {
	const size, isNegative, waitBit, requestBlockBits = 4, 1 << 31, 1 << 31, 1<<24 - 1
	if addr&isNegative != 0 {
		return false
	}
	ecb, err := a.space.Storage.Uint(addr, size)
	return err == nil && ecb&waitBit != 0 && slices.Contains(task.RequestBlocks, ecb&requestBlockBits)
}

// judgeHang moves the task to blame to the front. It returns the crash, and the stacks to sign.
func (a *analysis) judgeHang(tasks []*core.Task) (*report.Crash, []target.Suspect) {
	threads := a.programsThreads(tasks)
	described := make([]hang.Thread, len(threads))
	for i, thread := range threads {
		described[i] = hang.Describe(thread.ID, thread.WaitsFor, thread.Frames, a.judge)
		// A task in a service that is not known does not run its own code either.
		if thread.WaitsFor == nil && thread.WaitsIn != "" {
			described[i].Wait = &report.Wait{What: report.Event}
		}
	}
	verdict := hang.Judge(described)
	blamed := threads[verdict.Blamed]
	core.PutFirst(tasks, slices.IndexFunc(tasks, func(t *core.Task) bool { return TaskID(t) == blamed.ID }))

	crash := &report.Crash{Kind: report.Hang, Thread: blamed.ID, Fault: faultOf(tasks[0].Abend, nil), Frame: a.judge.Blame(blamed.Frames, 0)}
	involved := report.Involved{Thread: blamed.ID, WaitsFor: blamed.WaitsFor}
	if crash.Frame != nil {
		involved.Frame = blamed.Frames[*crash.Frame]
	}
	crash.Involved = []report.Involved{involved}
	var suspects []target.Suspect
	for _, suspect := range verdict.Suspects {
		alone := NewFailure(threads[suspect.Thread])
		suspects = append(suspects, target.Suspect{
			Thread: alone.Thread, Frame: a.judge.Blame(alone.Thread.Frames, 0), Rank: int(suspect.Rank), PlaceOf: alone.PlaceOf, BuildOf: alone.BuildOf,
		})
	}
	return crash, suspects
}

// programsThreads leaves out the system's own tasks, which always wait, unless there are no others. The main program's comes first.
func (a *analysis) programsThreads(tasks []*core.Task) []report.Thread {
	var all, programs []report.Thread
	for _, task := range tasks {
		thread := a.nameTask(task, new(a.walker.Walk(task)))
		all = append(all, thread)
		isInLoadModule := func(f *report.Frame) bool { return cmp.Or(f.Module, f.Function) != "" }
		if len(task.Environments) > 0 || slices.ContainsFunc(thread.Frames, isInLoadModule) {
			programs = append(programs, thread)
		}
	}
	if len(programs) == 0 {
		return all
	}
	core.PutFirst(programs, slices.IndexFunc(programs, func(t report.Thread) bool { return langenv.MainProgram(t.Frames, t.Stop) != nil }))
	return programs
}
