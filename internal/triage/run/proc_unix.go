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
	for _, pid := range numberedEntries("/proc") {
		if p, ok := readProcess(pid); ok {
			all = append(all, p)
		}
	}
	return all
}

func numberedEntries(dir string) (numbers []int) {
	entries, _ := os.ReadDir(dir) // a process may end at any time
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// statOf returns the name of a process or a thread, and the fields after that. The name may have spaces and brackets in it.
func statOf(id int) (name string, fields []string) {
	text := procFile(id, "stat")
	nameStart, nameEnd := strings.Index(text, "(")+1, strings.LastIndex(text, ")")
	if nameEnd < nameStart {
		return "", nil
	}
	return text[nameStart:nameEnd], strings.Fields(text[nameEnd+1:])
}

func readProcess(pid int) (process, bool) {
	const state, parent, threads, blocked, caught = 0, 1, 17, 29, 31
	name, fields := statOf(pid)
	if len(fields) <= caught {
		return process{}, false
	}
	p := process{pid: pid, name: name, hasEnded: fields[state] == "Z" && fields[threads] == "1"}
	p.parent, _ = strconv.Atoi(fields[parent])
	for _, field := range fields[blocked : caught+1] {
		mask, _ := strconv.ParseUint(field, 10, 64)
		p.spared |= mask
	}
	return p, true
}

// procPath takes the id of a thread too.
func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// procFile is empty once the process is gone.
func procFile(pid int, name string) string {
	text, _ := os.ReadFile(procPath(pid, name))
	return string(text)
}

func (p process) isRunning() bool {
	now, ok := readProcess(p.pid)
	return ok && !now.hasEnded
}

func (p process) isDumping() bool {
	return strings.Contains(procFile(p.pid, "status"), "CoreDumping:\t1")
}

func send(pid int, signal syscall.Signal) {
	_ = syscall.Kill(pid, signal) // it may have ended meanwhile
}
