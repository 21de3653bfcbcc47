//go:build unix

package run

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// process is what Linux's /proc/PID/stat says of one.
type process struct {
	pid, parent int
	name        string
	hasEnded    bool
	// spared has a bit for each signal that is blocked, ignored or caught.
	spared uint64
}

// listProcesses finds none on a system with no /proc.
func listProcesses() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := readProcess(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

func readProcess(pid int) (process, bool) {
	// These count from the field after the name, which may have spaces and brackets in it.
	const state, parent, threads, blocked, caught = 0, 1, 17, 29, 31
	text := procFile(pid, "stat")
	nameStart, nameEnd := strings.Index(text, "(")+1, strings.LastIndex(text, ")")
	fields := strings.Fields(text[nameEnd+1:])
	if len(fields) <= caught || nameEnd < nameStart {
		return process{}, false
	}
	p := process{pid: pid, name: text[nameStart:nameEnd], hasEnded: fields[state] == "Z" && fields[threads] == "1"}
	p.parent, _ = strconv.Atoi(fields[parent])
	for _, field := range fields[blocked : caught+1] {
		mask, _ := strconv.ParseUint(field, 10, 64)
		p.spared |= mask
	}
	return p, true
}

// procFile is empty once the process is gone.
func procFile(pid int, name string) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return string(text)
}

func (p process) isRunning() bool {
	now, ok := readProcess(p.pid)
	return ok && !now.hasEnded
}

func (p process) isDumping() bool {
	return strings.Contains(procFile(p.pid, "status"), "CoreDumping:\t1")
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

func send(pid int, signal syscall.Signal) {
	_ = syscall.Kill(pid, signal) // it may have ended meanwhile
}
