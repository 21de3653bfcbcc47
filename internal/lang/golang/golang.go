// Package golang knows Go's runtime: its frames, how it moves between stacks, and the value of a panic.
// Go's table of functions is a file format, and so lies below, in format/gotable.
package golang

import (
	"corestack/internal/lang"
	"corestack/internal/report"
)

type runtime struct{ *lang.Process }

// New returns the Go runtime of a process.
func New(process *lang.Process) lang.Runtime {
	r := runtime{process}
	return lang.Runtime{PartOf: partOf, Explain: r.explain, HandledSignal: r.handledSignal, UnwindRow: r.unwindRow, FindSavedContext: r.findGoroutine}
}

func partOf(frame *report.Frame) lang.Part {
	name := lang.PlainName(frame.Function)
	part := lang.Part{
		IsLibrary: lang.HasAnyPrefix(frame.Function, "runtime.", "internal/"),
		PassesOn:  name == "runtime.raise" || name == "runtime.sigtramp" || lang.HasAnyPrefix(name, "runtime.panic", "runtime.goPanic"),
		IsStartup: frame.Function == "runtime.main" || frame.Function == "runtime.goexit",
		IsMain:    frame.Function == "main.main",
	}
	switch name {
	case "panic", "runtime.gopanic", "runtime.throw", "runtime.fatal", "runtime.sigpanic":
		part.Reports = report.Panic
	}
	return part
}
