//go:build unix

package run

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// patience is how long a process has to end once it is told to.
const patience = 5 * time.Second

func signalName(number syscall.Signal) arch.Signal { return arch.Signal(unix.SignalName(number)) }

func isWritable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }

func isUnlinked(file *os.File) bool {
	var status unix.Stat_t
	return unix.Fstat(int(file.Fd()), &status) == nil && status.Nlink == 0
}

func (o *Outcome) raiseCoreLimit() {
	const advice = "raise it where the job starts, with `ulimit -Hc unlimited` or `docker run --ulimit core=-1`"
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_CORE, &limit)
	if err == nil {
		limit.Cur = limit.Max
		err = unix.Setrlimit(unix.RLIMIT_CORE, &limit)
	}
	switch {
	case err != nil:
		o.Problems = append(o.Problems, problem(report.CannotWatch, "the limit on cores cannot be raised (%v); %s", err, advice))
	case uint64(limit.Max) < uint64(os.Getpagesize()): //nolint:unconvert // its type differs by system
		o.Problems = append(o.Problems, problem(report.CannotWatch, "no core can be written under the hard limit of %d bytes; %s", limit.Max, advice))
	case limit.Max != unix.RLIM_INFINITY:
		o.Warnings = append(o.Warnings, report.CoreSettings.Warn("cores cannot be larger than the hard limit of %d bytes; %s", limit.Max, advice))
	}
}

func (o *Outcome) execute(options Options, cores *watch) error {
	command := exec.Command(o.Command[0], o.Command[1:]...)
	command.Stdin, command.Stdout, command.Stderr = options.Stdin, options.Stdout, options.Stderr
	command.WaitDelay = time.Second
	// Go's runtime catches every signal, and dumps core only if it is told to.
	if options.Timeout > 0 && os.Getenv("GOTRACEBACK") == "" {
		command.Env = append(os.Environ(), "GOTRACEBACK=crash")
	}
	// A group of its own keeps hold of its orphans, but takes it from the terminal.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: options.Timeout > 0}
	defer adoptOrphans(command.SysProcAttr)()

	signals := make(chan os.Signal, 8)
	for _, wanted := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(wanted) {
			signal.Notify(signals, wanted)
		}
	}
	defer signal.Stop(signals)

	family := newFamily(o)
	if err := command.Start(); err != nil {
		return startError(err)
	}
	family.leader = command.Process.Pid
	family.hasGroup = command.SysProcAttr.Setpgid
	status := o.supervise(command, family, signals, options.Timeout, cores)
	family.endLeftovers()
	for len(signals) > 0 {
		o.noteSignal(<-signals)
	}
	o.noteStatus(family.leader, status)
	return nil
}

func startError(err error) error {
	failure := &StartError{Status: notExecutable, Err: report.Unreadable.Fail("the command cannot be run: %v; check its name and its permissions", err)}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		failure.Status = notFound
	}
	return failure
}

// supervise returns once the command's own process has ended.
func (o *Outcome) supervise(command *exec.Cmd, family *family, signals <-chan os.Signal, timeout time.Duration, cores *watch) syscall.WaitStatus {
	ended := make(chan *os.ProcessState)
	go func() {
		_ = command.Wait() // its state says how it ended
		ended <- command.ProcessState
	}()
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	defer signal.Stop(childEnded)

	var expired, outOfPatience <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	for {
		select {
		case received := <-signals:
			family.signalCommand(received.(syscall.Signal))
			o.noteSignal(received)
			if o.Interrupt != nil && outOfPatience == nil {
				outOfPatience = time.After(patience)
			}
		case <-outOfPatience:
			family.signalCommand(syscall.SIGKILL)
		case <-childEnded:
			family.reap()
		case <-expired:
			o.TimedOut = family.dumpAll(cores)
		case state := <-ended:
			return state.Sys().(syscall.WaitStatus)
		}
	}
}

// noteSignal takes one that this process was sent. SIGQUIT only asks the command for a core.
func (o *Outcome) noteSignal(received os.Signal) {
	if o.Interrupt != nil || received == syscall.SIGQUIT {
		return
	}
	o.Interrupt = received
	o.Problems = append(o.Problems, problem(report.Interrupted, "the run was stopped by %s, so crashes may be missing; run it again", signalName(received.(syscall.Signal))))
}

func (o *Outcome) noteStatus(pid int, status syscall.WaitStatus) {
	o.ExitStatus = status.ExitStatus()
	if status.Signaled() {
		o.ExitStatus = signalled + int(status.Signal())
		o.Signal = signalName(status.Signal())
	}
	if o.TimedOut && o.ExitStatus == 0 {
		o.ExitStatus = timedOut
	}
	passedOn := signalName(syscall.Signal(o.ExitStatus - signalled))
	switch {
	case o.TimedOut || o.Interrupt != nil:
		return // those are noted already
	case status.Signaled():
		o.noteDeath(pid, o.Signal, fmt.Sprintf("the command died of %s", cmp.Or(string(o.Signal), status.Signal().String())))
	case dumps(passedOn) || passedOn == "SIGKILL":
		o.noteDeath(0, passedOn, fmt.Sprintf("the command exited with %d, as a shell does when a program dies of %s", o.ExitStatus, passedOn))
	}
}
