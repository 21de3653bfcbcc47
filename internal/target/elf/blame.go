package elf

import (
	"slices"

	"corestack/internal/cause/hang"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// noThread is the index of a stack that is a runtime's task.
const noThread = -1

// subject is a stack that a verdict may blame.
type subject struct {
	lang.Task
	// thread is its index in Dump.Threads, or noThread.
	thread int
	// start is the first named frame that does more than end the process.
	start int
}

// firstOwn returns a subject's first named frame that may be the program's own.
func (a *analysis) firstOwn(s *subject) int {
	return s.start + a.judge.CountLinkedIn(s.Stack.Frames[s.start:])
}

// threadSubjects returns all the threads, the main one first.
func (a *analysis) threadSubjects() []subject {
	walks := a.walksOfAll()
	subjects := make([]subject, len(walks))
	listed := a.listed
	for i, physical := range walks {
		task := lang.Task{ID: a.Dump.Threads[i].ReportID(), Stack: a.first, Wait: a.waitOf(i)}
		if i > 0 {
			task.Stack = a.nameThread(i, physical)
		}
		// A timer's thread that was caught as it woke must not pass for a busy one.
		if task.Wait == nil && a.judge.IsWaking(task.Stack.Frames) {
			task.Wait = &report.Wait{What: report.Sleep, Timed: true}
		}
		subjects[i] = subject{Task: task, thread: i}
	}
	a.listed = listed // only the stacks that are shown count
	if first := &subjects[0]; a.raisedSignal() {
		first.start = interruptedFrame(first.Stack)
		// A watchdog's thread was asleep until just now.
		if first.start == 0 {
			first.Wait = &report.Wait{What: report.Sleep, Timed: true}
		}
	}
	isMain := func(t core.Thread) bool { return t.ID == a.Dump.Process.PID }
	core.PutFirst(subjects, slices.IndexFunc(a.Dump.Threads, isMain))
	return subjects
}

// walksOfAll returns each thread's own walk, but for the first's.
func (a *analysis) walksOfAll() []walk.Stack {
	if len(a.shown) == len(a.Dump.Threads) {
		return a.walks
	}
	walks := make([]walk.Stack, len(a.Dump.Threads))
	for i := 1; i < len(walks); i++ {
		walks[i] = a.walker.Walk(&a.Dump.Threads[i], walk.Request{})
	}
	a.names.Add(walks...)
	return walks
}

func taskSubjects(tasks []lang.Task) []subject {
	subjects := make([]subject, len(tasks))
	for i, task := range tasks {
		subjects[i] = subject{Task: task, thread: noThread, start: task.From}
	}
	return subjects
}

// blameAmong makes the crash a hang or a deadlock of these stacks.
func (a *analysis) blameAmong(subjects []subject, mark core.Mark) {
	threads := make([]hang.Thread, len(subjects))
	for i, s := range subjects {
		threads[i] = hang.Describe(s.ID, s.Wait, s.Stack.Frames[a.firstOwn(&s):], a.judge)
	}
	verdict := hang.Judge(threads)
	crash := &report.Crash{Kind: report.Hang, Thread: subjects[verdict.Blamed].ID}
	if a.crash != nil {
		crash.Fault = report.Fault{Signal: a.crash.Signal, SignalCode: a.crash.SignalCode}
		crash.Sender = a.crash.Sender
		crash.Message = a.crash.Message
	}
	for _, member := range verdict.Cycle {
		crash.Kind = report.Deadlock
		crash.Cycle = append(crash.Cycle, subjects[member].ID)
	}
	// A runtime that gave up by itself has failed, whatever it was waiting for.
	if !a.hasFailed() {
		crash.Family = a.family(threads, verdict, mark)
	}
	loops := newLoopFinder(a, subjects, mark)
	for _, suspect := range verdict.Suspects {
		signed := loops.suspect(&subjects[suspect.Thread])
		signed.SignsRoot = signed.SignsRoot && verdict.Cycle == nil
		signed.Rank = int(suspect.Rank)
		if crash.OnlyWaited {
			signed.Doubt = "the process only waited for another, whose dump shows the hang"
		}
		a.suspects = append(a.suspects, signed)
		if suspect.Thread == verdict.Blamed {
			crash.Frame = signed.Frame
		}
	}
	for _, i := range verdict.Involved {
		involved := report.Involved{Thread: subjects[i].ID, WaitsFor: subjects[i].Wait}
		if at, _ := loops.stuckFrame(&subjects[i]); at != nil {
			involved.Frame = subjects[i].Stack.Frames[*at]
		}
		crash.Involved = append(crash.Involved, involved)
	}
	a.crash = crash
	a.blamed = subjects[verdict.Blamed]
	a.showBlamedFirst()
}

// family takes the word of `run` that the process only waited, unless its threads show otherwise.
func (a *analysis) family(threads []hang.Thread, verdict hang.Verdict, mark core.Mark) report.Family {
	family := report.Family{ParentPID: a.Dump.Process.ParentPID}
	if mark.Kind == core.Waiting && verdict.Cycle == nil && hang.MayHearOfOthers(threads) {
		family.OnlyWaited = true
		family.StuckPID = uint64(mark.Value)
	}
	// qemu-user's cores cannot bear that word.
	if mark.Kind == 0 || a.Dump.OmitsSiginfo {
		family.OnlyWaited = verdict.MayWaitForChild
	}
	return family
}

// showBlamedFirst puts the blamed thread where a crashed one would be.
func (a *analysis) showBlamedFirst() {
	blamed := a.blamed.thread
	if blamed == 0 || a.options.Thread != "" {
		return
	}
	switch {
	case a.options.Brief && blamed == noThread:
		a.shown = nil
	case a.options.Brief:
		a.shown = []int{blamed}
	default:
		core.PutFirst(a.shown, blamed)
		core.PutFirst(a.walks, blamed)
	}
	if a.options.Brief || a.options.Restarts() {
		a.walkThreads()
		a.names.Add(a.walks...)
	}
}

// blamedThread is the stack that the crash was read from, as a report has it.
func (a *analysis) blamedThread() report.Thread {
	if a.blamed.thread != noThread {
		return a.reportThread(a.blamed.thread, a.blamed.Stack)
	}
	task := a.blamed.Task
	walked := &task.Stack.Physical
	head := report.ThreadHead{ID: task.ID, Crashed: true, Stop: walked.Stop, StopDetail: walked.Detail, WaitsFor: task.Wait}
	return report.Thread{ThreadHead: head, Frames: task.Stack.Frames}
}
