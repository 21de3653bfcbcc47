package run

import (
	"slices"
)

// waitGraph says which of the command's processes wait for which, at a timeout.
type waitGraph struct {
	activities map[int][]activity
	byPID      map[int]process
	children   map[int][]process
	ends       map[int][]pipeEnd
	// writers has the processes that hold the writing end of each pipe.
	writers map[string][]process
	// awaited has those that each process may be waiting for, and isProved says that it was seen to be.
	awaited  map[int][]process
	isProved map[int]bool
}

func newWaitGraph(members []process, activities map[int][]activity) *waitGraph {
	g := &waitGraph{
		activities: activities, byPID: map[int]process{}, children: map[int][]process{}, ends: map[int][]pipeEnd{},
		writers: map[string][]process{}, awaited: map[int][]process{}, isProved: map[int]bool{},
	}
	for _, p := range members {
		g.byPID[p.pid] = p
		g.children[p.parent] = append(g.children[p.parent], p)
		g.ends[p.pid] = p.pipeEnds()
		for _, end := range g.ends[p.pid] {
			if end.isWriter {
				g.writers[end.pipe] = append(g.writers[end.pipe], p)
			}
		}
	}
	for _, p := range members {
		g.awaited[p.pid], g.isProved[p.pid] = g.findAwaited(p)
	}
	return g
}

func (g *waitGraph) findAwaited(p process) (awaited []process, isProved bool) {
	threads := g.activities[p.pid]
	main := g.mainThread(p)
	children := g.children[p.pid]
	worksMeanwhile := slices.ContainsFunc(threads, activity.waitsForChild) && slices.ContainsFunc(threads, activity.isBusy)
	switch {
	case worksMeanwhile, g.awaitsReply(p):
		return nil, false
	case len(children) > 0:
		// Another thread's wait proves nothing, since it may only be watching a helper.
		return children, main.waitsForChild() || len(g.descendantsRead(p)) > 0
	case p.name == "sleep":
		return g.timedBy(p), true
	case len(threads) == 1 && main.readsPipe():
		// It is a later stage of a pipeline, such as tee. The one who feeds its child may be waiting for that child.
		isAncestor := func(writer process) bool { return g.descends(p, writer) }
		return slices.DeleteFunc(g.writersTo(p), isAncestor), true
	}
	return nil, false
}

// mainThread returns no activity for a process that started after the threads were observed.
func (g *waitGraph) mainThread(p process) activity {
	for _, thread := range g.activities[p.pid] {
		if thread.id == p.pid {
			return thread
		}
	}
	return activity{}
}

// awaitsReply reports whether p is a client rather than a harness: it reads a socket, or a helper that in turn reads from it.
// Such a helper is idle, and looks the same whichever request went wrong.
func (g *waitGraph) awaitsReply(p process) bool {
	main := g.mainThread(p)
	readsFromP := func(helper process) bool {
		isP := func(writer process) bool { return writer.pid == p.pid }
		return g.mainThread(helper).readsPipe() && slices.ContainsFunc(g.writersTo(helper), isP)
	}
	return main.readsSocket || slices.ContainsFunc(g.descendantsRead(p), readsFromP)
}

// descendantsRead returns the processes under p whose output its main thread is waiting for.
func (g *waitGraph) descendantsRead(p process) []process {
	isOutside := func(writer process) bool { return !g.descends(writer, p) }
	return slices.DeleteFunc(g.writersTo(p), isOutside)
}

// writersTo returns the other processes that can write to a pipe which p's main thread is waiting to read.
func (g *waitGraph) writersTo(p process) (writers []process) {
	thread := g.mainThread(p)
	for _, end := range g.ends[p.pid] {
		isRead := thread.readsPipe() && thread.firstArgument == uint64(end.descriptor)
		if !end.isWriter && (isRead || thread.polls()) {
			writers = append(writers, g.writers[end.pipe]...)
		}
	}
	return slices.DeleteFunc(writers, func(writer process) bool { return writer.pid == p.pid })
}

// timedBy returns the other children of the shell that runs a sleep command. The shell polls them, or is their watchdog.
func (g *waitGraph) timedBy(sleep process) (others []process) {
	for child := sleep; len(others) == 0; {
		shell, isMember := g.byPID[child.parent]
		if !isMember {
			return nil
		}
		isNotTimed := func(p process) bool { return p.pid == child.pid || p.name == sleep.name }
		others = slices.DeleteFunc(slices.Clone(g.children[shell.pid]), isNotTimed)
		if isSubshell := procFile(shell.pid, "cmdline") == procFile(shell.parent, "cmdline"); !isSubshell {
			break
		}
		child = shell
	}
	return others
}

// descends reports whether p is ancestor, or lies under it.
func (g *waitGraph) descends(p, ancestor process) bool {
	for isMember := true; isMember; p, isMember = g.byPID[p.parent] {
		if p.pid == ancestor.pid {
			return true
		}
	}
	return false
}

// stuckBehind returns the pid of a process that waits for no other, and that p may be waiting for. If the
// waits only lead round in a circle there is none, and so every timeout has a process that counts as stuck.
func (g *waitGraph) stuckBehind(p process) (pid int, exists bool) {
	isSeen := map[int]bool{p.pid: true}
	for queue := slices.Clone(g.awaited[p.pid]); len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if isSeen[next.pid] {
			continue
		}
		isSeen[next.pid] = true
		if len(g.awaited[next.pid]) == 0 {
			return next.pid, true
		}
		queue = append(queue, g.awaited[next.pid]...)
	}
	return 0, false
}
