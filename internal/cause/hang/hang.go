// Package hang says which threads of a stuck process are at fault, from what each one waits for. It knows no CPU and no runtime.
package hang

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/report"
	"corestack/internal/role"
)

// Thread is a thread, or a task of a runtime's own. Of several, the first is the main one.
type Thread struct {
	ID report.ThreadID
	// Wait is nil for one that runs.
	Wait *report.Wait
	// Function is the innermost one of the program's own. It is empty if the thread runs only a library's code.
	Function string
	// IsInMain says that Function is the one that every program starts in.
	IsInMain bool
}

// Describe takes the frames of a thread, from the innermost that does more than end the process.
func Describe(id report.ThreadID, wait *report.Wait, frames []*report.Frame, judge role.Judge) Thread {
	thread := Thread{ID: id, Wait: wait}
	at := judge.Blame(frames, 0)
	if at == nil {
		return thread
	}
	// An interpreter runs the program's own script.
	part := judge.PartOf(frames[*at])
	if part.IsInterpreter || judge.IsSigned(frames[*at:]) && !part.IsDependency {
		thread.Function = cmp.Or(frames[*at].Function, frames[*at].Module)
		thread.IsInMain = part.IsMain
	}
	return thread
}

// Verdict concerns a process that is stuck. Its numbers are indexes of the threads.
type Verdict struct {
	Blamed int
	// Cycle starts with the blamed thread, and each of its threads waits for the next. It is nil if no deadlock is proved.
	Cycle []int
	// Suspects are all that may be at fault. Which they are does not depend on the order in which the threads started.
	Suspects []Suspect
	// Involved is the blamed thread and the rest of its cycle, or else the threads that wait for it; at most report.MaxInvolved.
	Involved []int
	// MayWaitForChild says that nothing in the process is plainly at fault, and that it waits for another process to end.
	MayWaitForChild bool
}

// Suspect is a thread that may be at fault.
type Suspect struct {
	Thread int
	Rank   Rank
}

// Rank says how likely a suspect is to be at fault. The likeliest is the least.
type Rank int

// The values of Rank.
const (
	// Culprit is a thread that is deadlocked, runs, or holds a lock that another wants.
	Culprit Rank = iota
	// MainWaiter is the main thread, whose end the process needs.
	MainWaiter
	UntimedWaiter
	// TimedWaiter may be polling for good, but is more often a healthy timer.
	TimedWaiter
	// Idler is a main function that only sleeps or joins, or a thread with none of the program's code.
	Idler
)

// Judge takes at least one thread.
func Judge(threads []Thread) Verdict {
	g := newGraph(threads)
	if cycles := g.cycles(isUntimed); len(cycles) > 0 {
		return g.deadlock(cycles)
	}
	holders := g.lockHolders()
	suspects := g.suspects(holders)
	awaited := g.awaitedByMain()
	blamed := slices.MinFunc(suspects, func(a, b Suspect) int {
		return cmp.Or(
			cmp.Compare(a.Rank, b.Rank),
			trueFirst(holders[a.Thread], holders[b.Thread]),
			trueFirst(a.Thread == awaited, b.Thread == awaited),
			g.compareFunctions(a.Thread, b.Thread))
	})
	waitsForChild := func(t Thread) bool { return t.Wait != nil && t.Wait.What == report.Child }
	mayWaitForChild := blamed.Rank != Culprit && slices.ContainsFunc(threads, waitsForChild)
	return Verdict{Blamed: blamed.Thread, Suspects: suspects, Involved: g.waitingFor(blamed.Thread), MayWaitForChild: mayWaitForChild}
}

// IsDeadlocked reports whether some of the threads form a cycle. It needs only their ids and waits.
func IsDeadlocked(threads []Thread) bool { return len(newGraph(threads).cycles(isUntimed)) > 0 }

// MayHearOfOthers reports whether any thread could notice another process: one that runs, or waits for a child, input or the clock.
func MayHearOfOthers(threads []Thread) bool {
	outward := []report.WaitKind{report.Child, report.IO, report.Sleep}
	return slices.ContainsFunc(threads, func(t Thread) bool { return t.Wait == nil || slices.Contains(outward, t.Wait.What) })
}

// deadlock suspects the threads of every cycle, so that a known deadlock cannot hide another.
func (g *graph) deadlock(cycles [][]int) Verdict {
	members := slices.Concat(cycles...)
	verdict := Verdict{Blamed: slices.MinFunc(members, g.compareFunctions)}
	for _, member := range members {
		verdict.Suspects = append(verdict.Suspects, Suspect{Thread: member, Rank: Culprit})
	}
	for _, cycle := range cycles {
		if at := slices.Index(cycle, verdict.Blamed); at >= 0 {
			verdict.Cycle = slices.Concat(cycle[at:], cycle[:at])
		}
	}
	verdict.Involved = verdict.Cycle[:min(len(verdict.Cycle), report.MaxInvolved)]
	return verdict
}

// suspects returns the culprits, and the main thread if it waits for something else. If there is no culprit, nothing
// tells a stuck thread from an idle one. So all are suspects then, but for those that wait for another thread.
func (g *graph) suspects(holders map[int]bool) []Suspect {
	var all []Suspect
	for i := range g.threads {
		if holders[i] {
			all = append(all, Suspect{Thread: i, Rank: Culprit})
		} else if g.next[i] == nobody {
			all = append(all, Suspect{Thread: i, Rank: g.rank(i)})
		}
	}
	best := slices.MinFunc(all, func(a, b Suspect) int { return cmp.Compare(a.Rank, b.Rank) }).Rank
	return slices.DeleteFunc(all, func(s Suspect) bool {
		if best == Culprit && s.Rank != Culprit {
			// A lock with no owner may just be changing hands.
			return s.Rank != MainWaiter || isLock(g.threads[s.Thread].Wait)
		}
		return s.Rank == Idler && best != Idler
	})
}

func (g *graph) rank(i int) Rank {
	thread := g.threads[i]
	switch {
	case thread.Wait == nil:
		return Culprit
	case thread.Function == "":
		return Idler
	case thread.Wait.What == report.Join, thread.Wait.What == report.Sleep && thread.IsInMain:
		return Idler
	case i == 0:
		return MainWaiter
	case isUntimed(thread.Wait):
		return UntimedWaiter
	}
	return TimedWaiter
}

// compareFunctions orders threads in the same way in every run. Those with a function of the program's come first.
func (g *graph) compareFunctions(a, b int) int {
	x, y := g.threads[a].Function, g.threads[b].Function
	return cmp.Or(trueFirst(x != "", y != ""), strings.Compare(x, y))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func isUntimed(wait *report.Wait) bool { return !wait.Timed }

func isLock(wait *report.Wait) bool { return wait.What == report.Mutex || wait.What == report.RWLock }
