//go:build unix

package run

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process is what Linux's /proc/PID/stat says of one.
type process struct {
	pid, parent, group int
	hasEnded           bool
	// spared has a bit for each signal that is blocked, ignored or caught.
	spared uint64
}

func readProcess(pid int) (process, bool) {
	const state, parent, group, threads, blocked, caught = 0, 1, 2, 17, 29, 31
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // empty once it is gone
	fields := strings.Fields(string(text[strings.LastIndex(string(text), ")")+1:]))
	if len(fields) <= caught {
		return process{}, false
	}
	p := process{pid: pid, hasEnded: fields[state] == "Z" && fields[threads] == "1"}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.group, _ = strconv.Atoi(fields[group])
	for _, field := range fields[blocked : caught+1] {
		mask, _ := strconv.ParseUint(field, 10, 64)
		p.spared |= mask
	}
	return p, true
}

// freeze stops the command's group and all their descendants, so that none reacts to another's end. It returns them parents first.
func freeze(leader int) (family []process) {
	send(-leader, syscall.SIGSTOP)
	isMember := map[int]bool{}
	for count := -1; count < len(family); {
		count = len(family)
		paths, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
		for _, path := range paths {
			pid, _ := strconv.Atoi(filepath.Base(path))
			// The leader comes first, and so ends last: the kernel would hang up on a stopped group without it.
			if p, ok := readProcess(pid); ok && !isMember[pid] && (pid == leader || isMember[p.parent] || isMember[leader] && p.group == leader) {
				send(pid, syscall.SIGSTOP)
				family, isMember[pid] = append(family, p), true
			}
		}
	}
	return family
}

// dumpingSignal prefers one that the process leaves to the kernel.
func (p process) dumpingSignal() syscall.Signal {
	for _, signal := range []syscall.Signal{syscall.SIGABRT, syscall.SIGQUIT, syscall.SIGSYS, syscall.SIGXCPU, syscall.SIGTRAP} {
		if p.spared&(1<<(signal-1)) == 0 {
			return signal
		}
	}
	return syscall.SIGABRT
}

// dumpAll makes the processes dump one at a time, since their cores may all get the same name.
func dumpAll(leader int, cores *watch) {
	family := freeze(leader)
	if len(family) == 0 { // with no /proc, there is only the group
		send(-leader, syscall.SIGABRT)
		send(-leader, syscall.SIGCONT)
		await(func() bool { return syscall.Kill(-leader, 0) == nil }, func() bool { return false })
	}
	for _, p := range slices.Backward(family) {
		cores.setAside()
		send(p.pid, p.dumpingSignal())
		send(p.pid, syscall.SIGCONT)
		isRunning := func() bool { now, ok := readProcess(p.pid); return ok && !now.hasEnded }
		if await(isRunning, p.isDumping); isRunning() {
			send(p.pid, syscall.SIGKILL)
		}
	}
	send(-leader, syscall.SIGKILL)
}

func (p process) isDumping() bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/status") // empty once it is gone
	return strings.Contains(string(status), "CoreDumping:\t1")
}

// await gives a handler a few seconds to end its process, and a core as long as it takes to be written.
func await(isRunning, isDumping func() bool) {
	const patience, longest, pause = 5 * time.Second, 10 * time.Minute, 5 * time.Millisecond
	for start := time.Now(); isRunning() && (time.Since(start) < patience || isDumping() && time.Since(start) < longest); {
		time.Sleep(pause)
	}
}
