// Package run runs a command with cores enabled, and finds those that it leaves. It changes no setting of the system.
package run

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// Options say how a command runs.
type Options struct {
	// Timeout is zero for none.
	Timeout time.Duration
	// CoreDirs are searched besides the current directory and that of the system's pattern.
	CoreDirs       []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Outcome is how a command ended, and what it left.
type Outcome struct {
	report.CommandRun
	Cores []string
	// Deaths should each have left one of the Cores.
	Deaths []Death
	// Problems are the cores that were lost, and the reasons why one could not have been seen.
	Problems []report.Failure
	Warnings []report.Warning
	// Interrupt is the signal that this process was sent, and should end by. It is nil if there was none.
	Interrupt os.Signal
}

// Death is a process that ended by a signal. Where only a shell's status tells of it, its PID is zero.
type Death struct {
	PID    uint64
	Signal arch.Signal
	// IfNoCore is what to report if no dump explains it.
	IfNoCore report.Failure
}

// Dumped is a process that a dump was read of.
type Dumped struct {
	PID    uint64
	Signal arch.Signal
}

// Explains reports whether a dump is of this death.
func (d Death) Explains(dump Dumped) bool {
	if d.PID == 0 {
		return dump.Signal == d.Signal
	}
	return dump.PID == d.PID
}

// Command runs a program with its arguments.
func Command(command []string, options Options) (*Outcome, error) {
	return commandUnder(systemPattern(), command, options)
}

func commandUnder(pattern corePattern, command []string, options Options) (*Outcome, error) {
	o := &Outcome{CommandRun: report.CommandRun{Command: command}}
	o.raiseCoreLimit()
	cores := startWatch(pattern, options.CoreDirs)
	stopHurrying := hurry()
	err := o.execute(options, cores)
	stopHurrying()
	o.Cores = cores.finish()
	if err != nil {
		return nil, err
	}
	o.Problems = append(o.Problems, cores.problems...)
	// The command may have made the directories.
	o.checkSettings(pattern, options.CoreDirs)
	if o.TimedOut {
		o.Warnings = append(o.Warnings, report.TimedOut.Warn(
			"the command still ran after %v, so its processes were made to dump; their stacks show where they hung", options.Timeout))
	}
	return o, nil
}

func problem(code report.FailureCode, format string, args ...any) report.Failure {
	return report.Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

// checkSettings notes whatever would keep a core from being seen.
func (o *Outcome) checkSettings(pattern corePattern, coreDirs []string) {
	for _, dir := range coreDirs {
		if _, err := os.ReadDir(dir); err != nil {
			o.Problems = append(o.Problems, problem(report.CannotWatch, "--cores %s cannot be listed (%v); check the path", dir, errors.Unwrap(err)))
		}
	}
	if obstacle := pattern.obstacle(len(coreDirs) > 0); obstacle != "" {
		o.Problems = append(o.Problems, problem(report.CannotWatch, "kernel.core_pattern, which is %q, %s", pattern.text, obstacle))
	}
}

// noteDeath takes a pid of zero if that is not known. what is the start of a sentence.
func (o *Outcome) noteDeath(pid int, signal arch.Signal, what string) {
	const advice = "check `ulimit -c`, the free space and the directory's permissions; if it changed to another directory, name that with --cores"
	missing := problem(report.LostCore, "%s, and left no core; %s", what, advice)
	if !dumps(signal) {
		missing = problem(report.LostCore, "%s, which leaves no core", what)
	}
	o.Deaths = append(o.Deaths, Death{PID: uint64(pid), Signal: signal, IfNoCore: missing})
}

// The statuses that a shell, and timeout, give.
const (
	timedOut      = 124
	notExecutable = 126
	notFound      = 127
	signalled     = 128
)

// dumps reports whether a signal leaves a core, unless it is handled.
func dumps(signal arch.Signal) bool {
	others := []arch.Signal{arch.SIGABRT, "SIGQUIT", "SIGSYS", "SIGXCPU", "SIGXFSZ", "SIGEMT"}
	return slices.Contains(arch.FaultSignals, signal) || slices.Contains(others, signal)
}

// StartError says that the command could not be run.
type StartError struct {
	Err    error
	Status int
}

func (e *StartError) Error() string { return e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }
