// Package run runs a command with cores enabled, and finds those that it leaves. It changes no setting of the system.
package run

import (
	"io"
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
	Cores    []string
	Warnings []report.Warning
}

// Command runs a program with its arguments.
func Command(command []string, options Options) (*Outcome, error) {
	pattern := systemPattern()
	o := &Outcome{CommandRun: report.CommandRun{Command: command}, Warnings: slices.Concat(raiseCoreLimit(), pattern.warnings())}
	watch := newWatch(slices.Concat([]string{"."}, pattern.directories(), options.CoreDirs))
	if err := o.execute(options, watch); err != nil {
		return nil, err
	}
	o.Cores = watch.newCores()
	if o.TimedOut {
		o.Warnings = append(o.Warnings, report.TimedOut.Warn("the command still ran after %v, so its processes were made to dump; their stacks show where they hung", options.Timeout))
	}
	o.noteLostCore(pattern)
	return o, nil
}

func (o *Outcome) noteLostCore(pattern corePattern) {
	const advice = "check the free space and the directory's permissions; if it changed to another directory, name that with --cores"
	passedOn := signalName(o.ExitStatus - signalled)
	switch {
	case o.Signal != "" && !dumps(o.Signal):
		o.Warnings = append(o.Warnings, report.NoCore.Warn("the command died of %s, which leaves no core", o.Signal))
	case len(o.Cores) > 0:
	case o.Signal != "":
		o.Warnings = append(o.Warnings, report.NoCore.Warn("the command died of %s and left no core; %s", o.Signal, pattern.adviceOr(advice)))
	case dumps(passedOn):
		o.Warnings = append(o.Warnings, report.NoCore.Warn(
			"the command exited with %d, as a shell does when a program dies of %s, and left no core; %s", o.ExitStatus, passedOn, pattern.adviceOr(advice)))
	}
}

// The statuses that a shell, and timeout, give.
const (
	timedOut      = 124
	notExecutable = 126
	notFound      = 127
	signalled     = 128
)

func dumps(signal arch.Signal) bool {
	return slices.Contains(arch.FaultSignals, signal) || slices.Contains([]arch.Signal{arch.SIGABRT, "SIGQUIT", "SIGSYS", "SIGXCPU", "SIGXFSZ", "SIGEMT"}, signal)
}

// StartError says that the command could not be run.
type StartError struct {
	Err    error
	Status int
}

func (e *StartError) Error() string { return e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }
