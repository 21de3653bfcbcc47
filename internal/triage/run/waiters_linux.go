package run

import (
	"slices"
)

// waitGraph says which of the command's processes wait for which, at a timeout.
type waitGraph struct {
	byPID    map[int]process
	children map[int][]process
	// writers has the processes that hold the writing end of each pipe.
	writers map[string][]process
	// awaited has those that each process may be waiting for, and isProved says that it was seen to be.
	awaited  map[int][]process
	isProved map[int]bool
}

func newWaitGraph(members []process, activities map[int][]activity) *waitGraph {
	g := &waitGraph{
		byPID: map[int]process{}, children: map[int][]process{}, writers: map[string][]process{},
		awaited: map[int][]process{}, isProved: map[int]bool{},
	}
	ends := map[int][]pipeEnd{}
	for _, p := range members {
		g.byPID[p.pid] = p
		g.children[p.parent] = append(g.children[p.parent], p)
		ends[p.pid] = p.pipeEnds()
		for _, end := range ends[p.pid] {
			if end.isWriter {
				g.writers[end.pipe] = append(g.writers[end.pipe], p)
			}
		}
	}
	for _, p := range members {
		g.awaited[p.pid], g.isProved[p.pid] = g.findAwaited(p, activities[p.pid], ends[p.pid])
	}
	return g
}

func (g *waitGraph) findAwaited(p process, threads []activity, ends []pipeEnd) (awaited []process, isProved bool) {
	children := g.children[p.pid]
	waitsForChild := slices.ContainsFunc(threads, activity.waitsForChild)
	switch {
	case waitsForChild && slices.ContainsFunc(threads, activity.isBusy):
		return nil, false
	case len(children) > 0:
		return children, waitsForChild || g.readsDescendant(p, threads, ends)
	case p.name == "sleep":
		return g.timedBy(p), true
	case len(threads) == 1 && threads[0].readsPipe():
		// It is a later stage of a pipeline, such as tee. The one who feeds its child may be waiting for that child.
		isAncestor := func(writer process) bool { return g.descends(p, writer) }
		return slices.DeleteFunc(g.writersTo(threads[0], ends), isAncestor), true
	}
	return nil, false
}

// readsDescendant reports whether a thread waits for the output of a process under p.
func (g *waitGraph) readsDescendant(p process, threads []activity, ends []pipeEnd) bool {
	isDescendant := func(writer process) bool { return writer.pid != p.pid && g.descends(writer, p) }
	return slices.ContainsFunc(threads, func(thread activity) bool { return slices.ContainsFunc(g.writersTo(thread, ends), isDescendant) })
}

// writersTo returns the processes that can write to a pipe which a thread is waiting to read.
func (g *waitGraph) writersTo(thread activity, ends []pipeEnd) (writers []process) {
	for _, end := range ends {
		isRead := thread.readsPipe() && thread.firstArgument == uint64(end.descriptor)
		if !end.isWriter && (isRead || thread.polls()) {
			writers = append(writers, g.writers[end.pipe]...)
		}
	}
	return writers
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
