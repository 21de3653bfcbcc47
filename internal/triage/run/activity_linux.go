package run

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// glance is how long the processes are observed before they are stopped.
const glance = 100 * time.Millisecond

// readingCalls are the numbers of the system calls that read from the descriptor in their first argument.
var readingCalls = []uint64{unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG}

// activity is what a thread was doing at the timeout.
type activity struct {
	id int
	// ran is for how much of the glance it was running, or ready to.
	ran time.Duration
	// sleepsIn is the kernel's function that it was blocked in, and firstArgument that of its system call.
	sleepsIn      string
	firstArgument uint64
	// readsSocket says that it was blocked in a read from one.
	readsSocket bool
}

func (a activity) isBusy() bool { return a.ran > glance/2 }

func (a activity) waitsForChild() bool { return a.sleepsIn == "do_wait" }

// readsPipe goes by the names that Linux has given that function: pipe_wait, pipe_read and anon_pipe_read.
func (a activity) readsPipe() bool {
	return strings.HasSuffix(a.sleepsIn, "pipe_read") || a.sleepsIn == "pipe_wait"
}

func (a activity) polls() bool {
	return strings.Contains(a.sleepsIn, "poll") || strings.Contains(a.sleepsIn, "select")
}

// observe returns the activity of each thread, by its process's id.
func observe(running func() []process) map[int][]activity {
	before := map[int]progress{}
	for _, p := range running() {
		for _, id := range threadsOf(p.pid) {
			before[id] = progressOf(id)
		}
	}
	time.Sleep(glance)
	activities := map[int][]activity{}
	for _, p := range running() {
		for _, id := range threadsOf(p.pid) {
			a := activity{id: id, sleepsIn: procFile(id, "wchan")}
			// What a new thread has done is only its start.
			if earlier, isOld := before[id]; isOld {
				a.ran = progressOf(id).since(earlier)
			}
			if call := numbersIn(procFile(id, "syscall")); len(call) > 1 {
				a.firstArgument = call[1]
				a.readsSocket = slices.Contains(readingCalls, call[0]) && p.isSocket(a.firstArgument)
			}
			activities[p.pid] = append(activities[p.pid], a)
		}
	}
	return activities
}

// progress is how long a thread has been on a CPU and in the queue for one.
type progress struct {
	onCPU, inQueue time.Duration
	isReady        bool
}

func progressOf(thread int) progress {
	const state, onCPU, inQueue = 0, 0, 1
	_, fields := statOf(thread)
	p := progress{isReady: len(fields) > 0 && fields[state] == "R"}
	if times := numbersIn(procFile(thread, "schedstat")); len(times) > inQueue {
		p.onCPU = time.Duration(times[onCPU])
		p.inQueue = time.Duration(times[inQueue])
	}
	return p
}

// since returns for how much of the glance a thread ran or was ready to, which does not depend on the machine's load.
func (p progress) since(earlier progress) time.Duration {
	// The kernel adds a stay in the queue only when it ends.
	if earlier.isReady && p.isReady {
		return glance
	}
	return p.onCPU - earlier.onCPU + p.inQueue - earlier.inQueue
}

// numbersIn takes a word that is no number for zero.
func numbersIn(text string) (numbers []uint64) {
	for word := range strings.FieldsSeq(text) {
		number, _ := strconv.ParseUint(word, 0, 64)
		numbers = append(numbers, number)
	}
	return numbers
}

func threadsOf(pid int) []int { return numberedEntries(procPath(pid, "task")) }

// procLink is empty once the process is gone, or the file is closed.
func procLink(pid int, name string) string {
	target, _ := os.Readlink(procPath(pid, name))
	return target
}

func (p process) executable() string { return procLink(p.pid, "exe") }

func (p process) isSocket(descriptor uint64) bool {
	return strings.HasPrefix(procLink(p.pid, "fd/"+strconv.FormatUint(descriptor, 10)), "socket:")
}

// pipeEnd is one that a process has open.
type pipeEnd struct {
	descriptor int
	// pipe is the kernel's name for it, such as pipe:[1234].
	pipe     string
	isWriter bool
}

func (p process) pipeEnds() (ends []pipeEnd) {
	const ownerMayWrite = 0o200
	for _, descriptor := range numberedEntries(procPath(p.pid, "fd")) {
		link := "fd/" + strconv.Itoa(descriptor)
		name := procLink(p.pid, link)
		// The link's own permissions say how the file is open.
		info, err := os.Lstat(procPath(p.pid, link))
		if err == nil && strings.HasPrefix(name, "pipe:") {
			ends = append(ends, pipeEnd{descriptor: descriptor, pipe: name, isWriter: info.Mode()&ownerMayWrite != 0})
		}
	}
	return ends
}
