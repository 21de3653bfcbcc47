package hang

import (
	"slices"

	"corestack/internal/report"
)

// nobody stands for the thread that is waited for, where there is none or it is not known.
const nobody = -1

// graph says who waits for whom. A thread waits for at most one other, so each question takes one pass.
type graph struct {
	threads []Thread
	// next has the index of the thread that each one waits for.
	next []int
}

func newGraph(threads []Thread) *graph {
	indexOf := make(map[report.ThreadID]int, len(threads))
	for i, thread := range threads {
		// An id that a damaged dump repeats names nobody.
		if _, isRepeated := indexOf[thread.ID]; isRepeated {
			indexOf[thread.ID] = nobody
		} else {
			indexOf[thread.ID] = i
		}
	}
	g := &graph{threads: threads, next: slices.Repeat([]int{nobody}, len(threads))}
	for i, thread := range threads {
		if thread.Wait == nil || thread.Wait.Owner == "" {
			continue
		}
		if owner, exists := indexOf[thread.Wait.Owner]; exists {
			g.next[i] = owner
		}
	}
	return g
}

// cycles returns those that consist of the waits that count.
func (g *graph) cycles(counts func(*report.Wait) bool) (cycles [][]int) {
	isSeen := make([]bool, len(g.threads))
	for start := range g.threads {
		var path []int
		at := start
		for !isSeen[at] && g.next[at] != nobody && counts(g.threads[at].Wait) {
			isSeen[at] = true
			path = append(path, at)
			at = g.next[at]
		}
		if entry := slices.Index(path, at); entry >= 0 {
			cycles = append(cycles, path[entry:])
		}
	}
	return cycles
}

// lockHolders returns the threads in which a chain of waits for a lock ends.
// A timed wait can close a chain into a cycle that is no deadlock, and then all of that cycle's threads count.
func (g *graph) lockHolders() map[int]bool {
	holders := map[int]bool{}
	for _, member := range slices.Concat(g.cycles(func(*report.Wait) bool { return true })...) {
		holders[member] = true
	}
	isSeen := make([]bool, len(g.threads))
	for start, thread := range g.threads {
		if g.next[start] == nobody || !isLock(thread.Wait) {
			continue
		}
		at := start
		for !isSeen[at] && g.next[at] != nobody {
			isSeen[at] = true
			at = g.next[at]
		}
		if g.next[at] == nobody {
			holders[at] = true
		}
	}
	return holders
}

// awaitedByMain returns the thread in which the main thread's chain of waits ends, or one of the cycle that it runs into.
func (g *graph) awaitedByMain() int {
	at := 0
	for steps := 0; g.next[at] != nobody && steps < len(g.threads); steps++ {
		at = g.next[at]
	}
	return at
}

// waitingFor returns a thread and then those that wait for it, the nearest first.
func (g *graph) waitingFor(thread int) []int {
	found := []int{thread}
	for at := 0; at < len(found); at++ {
		for waiter, next := range g.next {
			if next == found[at] && waiter != thread && len(found) < report.MaxInvolved {
				found = append(found, waiter)
			}
		}
	}
	return found
}
