//go:build unix

package run

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"corestack/internal/core"
	"corestack/internal/report"
)

// family is the command's process and all that descend from it. Its orphans have become children of this process.
type family struct {
	outcome  *Outcome
	leader   int
	hasGroup bool
	// strangers are the children that this process had before, as a shell leaves them after `> >(tee log)`.
	strangers map[int]bool
	// accountedFor are those that this process has ended itself.
	accountedFor map[int]bool
}

func newFamily(outcome *Outcome) *family {
	f := &family{outcome: outcome, strangers: map[int]bool{}, accountedFor: map[int]bool{}}
	for _, p := range f.members() {
		f.strangers[p.pid] = true
	}
	return f
}

// members lists parents before their children.
func (f *family) members() []process {
	children := map[int][]process{}
	for _, p := range listProcesses() {
		if !f.strangers[p.pid] {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	members := children[os.Getpid()]
	// The leader comes first, and so is made to dump last: the kernel would hang up on a stopped group without it.
	core.PutFirst(members, slices.IndexFunc(members, func(p process) bool { return p.pid == f.leader }))
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
		delete(children, members[i].pid)
	}
	return members
}

func (f *family) running() []process {
	return slices.DeleteFunc(f.members(), func(p process) bool { return p.hasEnded })
}

func (f *family) signalCommand(signal syscall.Signal) {
	if f.hasGroup {
		send(-f.leader, signal)
	} else {
		send(f.leader, signal)
	}
}

// reap collects the orphans that have ended. One that crashed should have left a core.
func (f *family) reap() {
	for _, p := range f.members() {
		if !p.hasEnded || p.parent != os.Getpid() || p.pid == f.leader {
			continue
		}
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(p.pid, &status, syscall.WNOHANG, nil) // zero if it cannot be had
		crashed := pid == p.pid && status.Signaled() && dumps(signalName(status.Signal()))
		if crashed && !f.accountedFor[pid] {
			signal := signalName(status.Signal())
			f.outcome.noteDeath(pid, signal, fmt.Sprintf("%s (pid %d) died of %s", p.name, pid, signal))
		}
	}
}

// dumpGroup is for a system with no /proc, where only the command's process group is known.
func (f *family) dumpGroup() {
	f.signalCommand(syscall.SIGABRT)
	f.signalCommand(syscall.SIGCONT)
	f.accountedFor[f.leader] = true
	f.noteHung(process{pid: f.leader, name: "the command"})
	await(patience, func() bool { return syscall.Kill(-f.leader, 0) == nil })
	f.signalCommand(syscall.SIGKILL)
}

func (f *family) noteHung(p process) {
	missing := problem(report.LostCore,
		"%s (pid %d) still ran at the timeout, and left no core; check `ulimit -c`, and that GOTRACEBACK is crash or is not set", p.name, p.pid)
	f.outcome.Deaths = append(f.outcome.Deaths, Death{PID: uint64(p.pid), IfNoCore: missing})
}

// endLeftovers ends whatever outlives the command. A process gets a moment first, since it may be about to end, or to crash.
func (f *family) endLeftovers() {
	const grace = time.Second
	if f.outcome.Interrupt == nil {
		awaitEnd(grace, f.running)
	}
	var names []string
	for _, p := range f.running() {
		names = append(names, p.name)
		send(p.pid, syscall.SIGTERM)
		send(p.pid, syscall.SIGCONT)
	}
	awaitEnd(2*grace, f.running)
	if f.hasGroup {
		f.signalCommand(syscall.SIGKILL)
	}
	// One may start another as it is killed.
	await(patience, func() bool {
		left := f.running()
		for _, p := range left {
			send(p.pid, syscall.SIGKILL)
		}
		return len(left) > 0
	})
	f.reap()
	if len(names) > 0 && f.outcome.Interrupt == nil {
		slices.Sort(names)
		f.outcome.Warnings = append(f.outcome.Warnings, report.LeftRunning.Warn(
			"the command left %s running, and that was ended; start a service that should stay outside `run`", strings.Join(slices.Compact(names), ", ")))
	}
}

// awaitEnd gives processes a limited time to end, but a core as long as it takes to be written.
func awaitEnd(limit time.Duration, running func() []process) {
	const longestDump = 10 * time.Minute
	start := time.Now()
	await(longestDump, func() bool {
		left := running()
		return len(left) > 0 && (time.Since(start) < limit || slices.ContainsFunc(left, process.isDumping))
	})
}

// await returns when isPending is false, or the time is up.
func await(limit time.Duration, isPending func() bool) {
	const pause = 5 * time.Millisecond
	for start := time.Now(); isPending() && time.Since(start) < limit; {
		time.Sleep(pause)
	}
}
