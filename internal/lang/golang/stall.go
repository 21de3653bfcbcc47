package golang

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// These start what the runtime and the package testing say as they give up.
const (
	allAsleep    = "all goroutines are asleep"
	testTimedOut = "test timed out after "
)

// findStall names the goroutines that may be at fault: the stuck tests' if there are any, and otherwise the program's.
func (r runtime) findStall(crash *report.Crash, isStuck bool) (lang.Stall, bool) {
	stall := lang.Stall{Kind: report.Hang}
	switch {
	case r.endedWith(crash, allAsleep, "runtime.checkdead"):
		stall.Kind = report.Deadlock
	case r.endedWith(crash, testTimedOut, "testing.(*M).startAlarm"):
		// It indents its list of the running tests with tabs, which a report would escape.
		stall.Message = strings.ReplaceAll(crash.Message, "\t", "  ")
	case !isStuck:
		return stall, false
	}
	goroutines, _ := r.allGoroutines()
	distinct := withDistinctStacks(goroutines)
	for i := range distinct {
		if g := &distinct[i]; g.Frames[0].Function == "runtime.cgocall" && g.Thread != "" {
			r.addCFrames(g)
		} else {
			r.dropInterruption(g)
		}
	}
	stall.Tasks = r.stuckTests(distinct)
	if len(stall.Tasks) == 0 {
		stall.Tasks = programTasks(distinct)
	}
	return stall, len(stall.Tasks) > 0
}

// endedWith reports whether a function, or a closure in it, has ended the process with a message. A program may panic in the same words.
func (r runtime) endedWith(crash *report.Crash, message, function string) bool {
	if crash == nil || !strings.HasPrefix(crash.Message, message) {
		return false
	}
	return r.Thread(0).Frames.IndexOf(func(name string) bool { return strings.HasPrefix(name, function) }) >= 0
}

// withDistinctStacks keeps the first goroutine with each stack, those on a thread, and none of the runtime's own.
func withDistinctStacks(goroutines []lang.Goroutine) (distinct []lang.Goroutine) {
	isSeen := map[*symbolize.Stack]bool{}
	for _, g := range goroutines {
		// Two that are in C may be at different places there.
		isNew := !isSeen[g.Stack] || g.Thread != ""
		if len(g.Frames) > 0 && !g.System && isNew {
			isSeen[g.Stack] = true
			distinct = append(distinct, g)
		}
	}
	return distinct
}

// dropInterruption leaves a goroutine only the frames of the work that it was at. Those of a signal or a preemption would hide its loop.
func (r runtime) dropInterruption(g *lang.Goroutine) {
	physical := g.Stack.PhysicalIndex(g.First)
	if at := g.IndexOf(preemption); at >= 0 {
		physical = g.Stack.PhysicalIndex(g.First+at) + 1
	}
	frames := g.Stack.Physical.Frames
	if physical >= len(frames) {
		return
	}
	// A function that is preempted as it checks its stack has not begun.
	call, isFound := r.CPU.CallBefore(frames[physical].PC, r.Modules.Code)
	callee, _ := r.functionAt(call.Target)
	if isFound && strings.HasPrefix(callee.name, "runtime.morestack") && physical+1 < len(frames) {
		physical++
	}
	g.Stack = g.Stack.Outer(physical)
	g.Frames = g.Stack.Frames
	g.First = 0
}

// addCFrames gives a goroutine that has called C its thread's stack, since the C code may be what is stuck.
func (r runtime) addCFrames(g *lang.Goroutine) {
	thread := r.Thread(g.ThreadIndex)
	start := 0
	for i, frame := range thread.Frames {
		if frame.Outer().Function == callToC {
			break
		}
		if frame.Method == report.BySignal {
			start = i
		}
	}
	g.Stack = thread.Stack.Outer(start)
	g.Frames = g.Stack.Frames
	tookSignal := start > 0
	var saved arch.SavedCall
	if !tookSignal {
		saved = r.Dump.Threads[g.ThreadIndex].Call
	}
	call, isBlocked := r.UnfinishedCall(&thread.Frames[start].Context, saved, tookSignal)
	g.Call = call.Name
	if !isBlocked {
		g.State = statusNames[running]
	}
}

// programTasks puts the main goroutine first. A library in a C program has none, and its threads then say more.
func programTasks(goroutines []lang.Goroutine) []lang.Task {
	main := slices.IndexFunc(goroutines, func(g lang.Goroutine) bool { return g.IndexOf("runtime.main") >= 0 })
	if main < 0 {
		return nil
	}
	tasks := []lang.Task{taskOf(goroutines[main])}
	mayAwaitOther := false
	for i, g := range goroutines {
		if i == main {
			continue
		}
		task := taskOf(g)
		tasks = append(tasks, task)
		isAsleep := task.Wait != nil && task.Wait.What == report.Sleep
		mayAwaitOther = mayAwaitOther || !isAsleep
	}
	// A main function that only waits for its workers is not what is stuck.
	if mayAwaitOther && goroutines[main].IndexOf("sync.(*WaitGroup).Wait") >= 0 {
		tasks[0].Wait = &report.Wait{What: report.Join}
	}
	return tasks
}

func taskOf(g lang.Goroutine) lang.Task {
	return lang.Task{ID: g.ID.AsThread(), Stack: g.Stack, Wait: waitOf(g)}
}

// waitsByFunction goes by frames, since the states differ between releases.
var waitsByFunction = map[string]report.WaitKind{
	"time.Sleep":                     report.Sleep,
	"sync.(*Mutex).Lock":             report.Mutex,
	"sync.(*RWMutex).Lock":           report.RWLock,
	"sync.(*RWMutex).RLock":          report.RWLock,
	"internal/poll.runtime_pollWait": report.IO,
	"os.(*Process).Wait":             report.Child,
}

var waitsByCall = map[arch.CallName]report.WaitKind{
	"futex": report.Futex, "wait4": report.Child, "waitid": report.Child,
	"nanosleep": report.Sleep, "clock_nanosleep": report.Sleep, "pause": report.Sleep,
}

// waitOf returns nil for a goroutine that is busy. One that has just been woken, as a healthy timer often has, still counts as waiting.
func waitOf(g lang.Goroutine) *report.Wait {
	const libraryFrames = 12
	wait := &report.Wait{What: report.Condition}
	if g.State == statusNames[inSyscall] {
		wait.What = cmp.Or(waitsByCall[g.Call], report.IO)
	} else if g.Frames[0].Function != "runtime.gopark" {
		return nil
	}
	for _, frame := range g.Frames[:min(len(g.Frames), libraryFrames)] {
		// It pauses for the garbage collector because it allocates so much.
		if strings.HasPrefix(frame.Function, "runtime.mallocgc") {
			return nil
		}
		if kind, isKnown := waitsByFunction[frame.Function]; isKnown {
			wait.What = kind
		}
	}
	wait.Timed = wait.What == report.Sleep && g.Call != "pause"
	return wait
}
