package lang

import (
	"cmp"

	"corestack/internal/report"
)

// Part is what a runtime knows of a frame.
type Part struct {
	// IsUsers says that the code is the user's own, even if it has no lines.
	IsUsers bool
	// IsLibrary says that the code is the system's or the language's. It is neither blamed nor signed.
	IsLibrary bool
	// IsCLibrary says that it lies in the C library's own file, which every other runtime is built on.
	IsCLibrary bool
	// IsDependency says that it is a library which programs are built around, such as GLib. The caller
	// who misused it is blamed in its place. It is still signed where it called the blamed frame.
	IsDependency bool
	// IsInterpreter says that it is a dependency whose frames vary as it optimizes a call. So it is signed only if it is blamed.
	IsInterpreter bool
	// RunsOtherCode says that the function runs code that its caller did not choose, as an event loop does. No caller of it is to blame.
	RunsOtherCode bool
	// EndsSignature says that a dump does not always hold the function's callers. So neither it nor they are signed.
	EndsSignature bool

	// Reports is the kind of failure that the function exists to report, if it does.
	Reports report.Kind
	// PassesOn says that the function only passes a failure on, as raise does.
	PassesOn bool
	// JoinsReport says that the frame is part of the report if it called the frames that report a failure.
	JoinsReport bool
	// CallsHandler says that the function reports a failure by calling the program's handler, as std::terminate does.
	CallsHandler bool
	// EndsOnRequest says that a program calls the function to fail on purpose, as a handler does abort.
	EndsOnRequest bool

	// RecordsFaults says that a signal enters the function, and that a fault which did would have left a record.
	RecordsFaults bool

	// IsStartup says that the function lies below main, or below a thread's function.
	IsStartup bool
	// StartsUserCode says that it is the runtime's own start, so that the library frames around it are start-up frames too.
	StartsUserCode bool
	// IsMain says that it is the function that every program of the language has.
	IsMain bool
	// IsTest says that it is a script's function that a test runner would call.
	IsTest bool
}

func (p *Part) add(other Part) {
	p.IsUsers = p.IsUsers || other.IsUsers
	p.IsLibrary = p.IsLibrary || other.IsLibrary
	p.IsCLibrary = p.IsCLibrary || other.IsCLibrary
	p.IsDependency = p.IsDependency || other.IsDependency
	p.IsInterpreter = p.IsInterpreter || other.IsInterpreter
	p.RunsOtherCode = p.RunsOtherCode || other.RunsOtherCode
	p.EndsSignature = p.EndsSignature || other.EndsSignature
	p.Reports = cmp.Or(p.Reports, other.Reports)
	p.PassesOn = p.PassesOn || other.PassesOn
	p.JoinsReport = p.JoinsReport || other.JoinsReport
	p.CallsHandler = p.CallsHandler || other.CallsHandler
	p.EndsOnRequest = p.EndsOnRequest || other.EndsOnRequest
	p.RecordsFaults = p.RecordsFaults || other.RecordsFaults
	p.IsStartup = p.IsStartup || other.IsStartup
	p.StartsUserCode = p.StartsUserCode || other.StartsUserCode
	p.IsMain = p.IsMain || other.IsMain
	p.IsTest = p.IsTest || other.IsTest
}
