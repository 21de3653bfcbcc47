package run

import (
	"os"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"corestack/internal/core"
	"corestack/internal/target/elf"
)

// dumpAll makes the processes dump one at a time, since their cores may all get the same name. Each core
// says whether its process was stuck or only waited. It reports whether any process was still running.
func (f *family) dumpAll(cores *watch) (wasRunning bool) {
	if _, hasProc := readProcess(os.Getpid()); !hasProc {
		f.dumpGroup()
		return true
	}
	activities := observe(f.running)
	members := f.freeze()
	waits := newWaitGraph(members, activities)
	for _, p := range slices.Backward(members) {
		cores.catchUp()
		f.accountedFor[p.pid] = true
		mark := core.Mark{Kind: core.Stuck}
		stuck, onlyWaited := waits.stuckBehind(p)
		if onlyWaited && !waits.isProved[p.pid] {
			onlyWaited = f.goesOn(p, waits.children[p.pid])
		}
		if onlyWaited {
			mark = core.Mark{Kind: core.Waiting, Value: uint32(stuck)}
		} else {
			f.noteHung(p)
			mark.Value = watchBusyThread(p.pid, activities[p.pid], len(members))
		}
		p.dump(mark)
	}
	f.signalCommand(syscall.SIGKILL)
	return len(members) > 0
}

// freeze stops them all, so that none reacts to another's end.
func (f *family) freeze() []process {
	f.signalCommand(syscall.SIGSTOP)
	isStopped := map[int]bool{}
	for {
		members := f.running()
		count := len(isStopped)
		for _, p := range members {
			send(p.pid, syscall.SIGSTOP)
			isStopped[p.pid] = true
		}
		if len(isStopped) == count {
			return members
		}
	}
}

// goesOn lets a parent run once its children have ended, and reports whether that was all it needed. Nothing
// else tells a harness that polls from a test that sleeps in a loop of its own. It is stopped again at once.
func (f *family) goesOn(parent process, children []process) bool {
	const longestPoll = 2500 * time.Millisecond
	isOld := map[int]bool{}
	for _, p := range f.members() {
		isOld[p.pid] = true
	}
	isGone := func(p process) bool { return procFile(p.pid, "stat") == "" }
	// The kernel itself collects them for a parent that ignores SIGCHLD.
	uncollected := slices.DeleteFunc(slices.Clone(children), isGone)
	hasMoved := func() bool { return slices.ContainsFunc(uncollected, isGone) }
	// One thread may collect a child while another stays stuck, so such a parent must start its next command.
	if len(threadsOf(parent.pid)) > 1 {
		isNewChild := func(p process) bool { return p.parent == parent.pid && !isOld[p.pid] }
		hasMoved = func() bool { return slices.ContainsFunc(f.members(), isNewChild) }
	}
	// If it fails on seeing its child's status, that is our doing and no bug.
	var limit unix.Rlimit
	_ = unix.Prlimit(parent.pid, unix.RLIMIT_CORE, nil, &limit) // it may have ended
	_ = unix.Prlimit(parent.pid, unix.RLIMIT_CORE, &unix.Rlimit{Max: limit.Max}, nil)
	send(parent.pid, syscall.SIGCONT)
	isStuck := true
	await(longestPoll, func() bool {
		isStuck = parent.isRunning() && !hasMoved()
		return isStuck
	})
	send(parent.pid, syscall.SIGSTOP)
	_ = unix.Prlimit(parent.pid, unix.RLIMIT_CORE, &limit, nil)
	for _, p := range f.freeze() {
		if !isOld[p.pid] {
			f.accountedFor[p.pid] = true
			send(p.pid, syscall.SIGKILL)
		}
	}
	return !isStuck
}

// dump ends a stopped process.
func (p process) dump(mark core.Mark) {
	// Go's runtime waits ten seconds before it dumps, if the program listens for SIGQUIT.
	const slowestHandler = 12 * time.Second
	keepToOneCPU(p.pid)
	for _, signal := range p.dumpingSignals() {
		sendMarked(p.pid, signal, mark)
		send(p.pid, syscall.SIGCONT)
		awaitEnd(slowestHandler, func() []process {
			return slices.DeleteFunc([]process{p}, func(p process) bool { return !p.isRunning() })
		})
		if !p.isRunning() {
			return
		}
	}
	send(p.pid, syscall.SIGKILL)
}

// dumpingSignals are tried in turn. The best is one that the process leaves to the kernel.
func (p process) dumpingSignals() []syscall.Signal {
	// An emulator catches every signal, whatever its program does.
	if elf.IsEmulator(p.executable()) {
		return []syscall.Signal{unix.SignalNum(string(core.EmulatorsMark)), syscall.SIGABRT}
	}
	for _, signal := range []syscall.Signal{syscall.SIGABRT, syscall.SIGQUIT, syscall.SIGSYS, syscall.SIGXCPU, syscall.SIGTRAP} {
		if p.spared&(1<<(signal-1)) == 0 {
			return []syscall.Signal{signal}
		}
	}
	return []syscall.Signal{syscall.SIGABRT}
}

// keepToOneCPU sees to it that the first thread to wake takes the signal before any other has moved on.
func keepToOneCPU(pid int) {
	const mostCPUs = 1024
	var allowed, one unix.CPUSet
	_ = unix.SchedGetaffinity(pid, &allowed) // without it, a thread may get a little further
	for cpu := 0; cpu < mostCPUs && one.Count() == 0; cpu++ {
		if allowed.IsSet(cpu) {
			one.Set(cpu)
		}
	}
	for _, id := range threadsOf(pid) {
		_ = unix.SchedSetaffinity(id, &one)
	}
}

// queuedSiginfo is Linux's siginfo_t, as sigqueue fills it in.
type queuedSiginfo struct {
	signo  int32
	errno  core.MarkKind
	code   int32
	_      [0]uintptr // the rest is aligned to a word
	sender int32
	user   uint32
	value  uint32
	_      [104]byte
}

func sendMarked(pid int, signal syscall.Signal, mark core.Mark) {
	const queued = -1
	info := queuedSiginfo{signo: int32(signal), errno: mark.Kind, code: queued, sender: int32(os.Getpid()), user: uint32(os.Getuid()), value: mark.Value}
	_, _, _ = unix.Syscall(unix.SYS_RT_SIGQUEUEINFO, uintptr(pid), uintptr(signal), uintptr(unsafe.Pointer(&info))) // it may have ended meanwhile
}
