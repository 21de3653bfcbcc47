package report

import (
	"fmt"
	"runtime/debug"
	"slices"
)

// Warning is something that limits a report, with what to do about it.
type Warning struct {
	Code    WarningCode `json:"code"`
	Message string      `json:"message"`
}

// WarningCode is the kind of a Warning.
type WarningCode string

// The values of WarningCode.
const (
	TruncatedDump     WarningCode = "truncated-dump"
	DamagedDump       WarningCode = "damaged-dump"
	MissingRegisters  WarningCode = "missing-registers"
	UnsupportedCPU    WarningCode = "unsupported-cpu"
	EmulatorCore      WarningCode = "emulator-core"
	UnknownLayout     WarningCode = "unknown-layout"
	BadPythonState    WarningCode = "bad-python-state"
	RenumberedThreads WarningCode = "renumbered-threads"
	NoFileList        WarningCode = "no-file-list"
	BadDirectory      WarningCode = "bad-directory"
	BadPackage        WarningCode = "bad-package"
	MissingModule     WarningCode = "missing-module"
	MismatchedModule  WarningCode = "mismatched-module"
	UnverifiedModule  WarningCode = "unverified-module"
	MissingDebugInfo  WarningCode = "missing-debug-info"
	BadDebugInfo      WarningCode = "bad-debug-info"
	DebuginfodFailed  WarningCode = "debuginfod-failed"
	CompressedSection WarningCode = "compressed-section"
	ValuesLeftOut     WarningCode = "values-left-out"
	LimitReached      WarningCode = "limit"
	NoCore            WarningCode = "no-core"
	CoreSettings      WarningCode = "core-settings"
	TimedOut          WarningCode = "timed-out"
	PartialDump       WarningCode = "partial-dump"
	MissingPart       WarningCode = "missing-part"
	MissingCode       WarningCode = "missing-code"
	RedactedDump      WarningCode = "redacted-dump"
	AmbiguousText     WarningCode = "ambiguous-text"
	SeveralReports    WarningCode = "several-reports"
	UnreadFailure     WarningCode = "unread-failure"
	ChangedSource     WarningCode = "changed-source"
	UnusedListing     WarningCode = "unused-listing"
	UnverifiedListing WarningCode = "unverified-listing"
	LeftRunning       WarningCode = "left-running"
)

// Failure is why there is no report at all.
type Failure struct {
	Code    FailureCode `json:"code"`
	Message string      `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

// FailureCode is the kind of a Failure.
type FailureCode string

// The values of FailureCode.
const (
	Unreadable  FailureCode = "unreadable"
	NotADump    FailureCode = "not-a-dump"
	Unsupported FailureCode = "unsupported"
	Damaged     FailureCode = "damaged"
	OverLimit   FailureCode = "limit"
	Unwritable  FailureCode = "unwritable"
	Usage       FailureCode = "usage"
	Internal    FailureCode = "internal"
	// These are for a batch: a core that is missing, a run that could not have seen one, and a run that was stopped.
	LostCore    FailureCode = "no-core"
	CannotWatch FailureCode = "core-settings"
	Interrupted FailureCode = "interrupted"
)

// Warn returns a Warning of this kind.
func (c WarningCode) Warn(format string, args ...any) Warning {
	return Warning{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Fail returns a Failure of this kind.
func (c FailureCode) Fail(format string, args ...any) error {
	return &Failure{Code: c, Message: fmt.Sprintf(format, args...)}
}

// CannotRead is the Failure for an error of the system. It continues a sentence that starts with the file's name.
func CannotRead(err error) error { return Unreadable.Fail("cannot be read: %v", err) }

// Recover is deferred, and turns a panic into a Failure. With debug.SetPanicOnFault, that covers a mapped file that shrinks.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case interface{ Addr() uintptr }:
		*err = Unreadable.Fail("an executable or debug file changed while it was being read; run again")
	default:
		*err = Internal.Fail("internal error: %v; please report it, with this trace:\n%s", cause, debug.Stack())
	}
}

// ReachLimit reports whether any of the warnings is of a limit.
func ReachLimit(warnings []Warning) bool {
	return slices.ContainsFunc(warnings, func(w Warning) bool { return w.Code == LimitReached })
}

// AppendNew appends the warnings that a list does not have yet.
func AppendNew(list []Warning, warnings ...Warning) []Warning {
	for _, warning := range warnings {
		if !slices.Contains(list, warning) {
			list = append(list, warning)
		}
	}
	return list
}
