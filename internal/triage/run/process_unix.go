//go:build unix

package run

import (
	"errors"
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

func signalName(number int) arch.Signal { return arch.Signal(unix.SignalName(syscall.Signal(number))) }

func raiseCoreLimit() []report.Warning {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_CORE, &limit)
	if limit.Cur = limit.Max; err == nil {
		err = unix.Setrlimit(unix.RLIMIT_CORE, &limit)
	}
	if err != nil || limit.Max != unix.RLIM_INFINITY {
		return []report.Warning{report.CoreSettings.Warn("cores cannot be larger than the hard limit of %d bytes; raise it where the job starts, "+
			"with `ulimit -Hc unlimited` or `docker run --ulimit core=-1`", limit.Max)}
	}
	return nil
}

func (o *Outcome) execute(options Options, cores *watch) error {
	command := exec.Command(o.Command[0], o.Command[1:]...)
	command.Stdin, command.Stdout, command.Stderr, command.WaitDelay = options.Stdin, options.Stdout, options.Stderr, time.Second
	// A group of its own keeps hold of its orphans, but takes it from the terminal.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: options.Timeout > 0}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, syscall.SIGINT, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	if err := command.Start(); err != nil {
		failure := &StartError{Status: notExecutable, Err: report.Unreadable.Fail("the command cannot be run: %v; check its name and its permissions", err)}
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			failure.Status = notFound
		}
		return failure
	}
	ended, target := make(chan *os.ProcessState), command.Process.Pid
	go func() {
		_ = command.Wait() // its state says how it ended
		ended <- command.ProcessState
	}()
	var expired <-chan time.Time
	if options.Timeout > 0 {
		expired, target = time.After(options.Timeout), -target
	}
	for {
		select {
		case received := <-interrupts:
			send(target, received.(syscall.Signal))
		case <-expired:
			o.TimedOut = true
			dumpAll(command.Process.Pid, cores)
		case state := <-ended:
			o.noteStatus(state.Sys().(syscall.WaitStatus))
			return nil
		}
	}
}

func (o *Outcome) noteStatus(status syscall.WaitStatus) {
	switch o.ExitStatus = status.ExitStatus(); {
	case status.Signaled():
		o.ExitStatus, o.Signal = signalled+int(status.Signal()), signalName(int(status.Signal()))
	case o.TimedOut && o.ExitStatus == 0:
		o.ExitStatus = timedOut
	}
}

func send(pid int, signal syscall.Signal) {
	_ = syscall.Kill(pid, signal) // it may have ended meanwhile
}
