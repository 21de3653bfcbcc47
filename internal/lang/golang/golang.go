// Package golang knows Go's runtime: its frames, how it moves between stacks, and the value of a panic.
// Go's table of functions is a file format, and so lies below, in format/gotable.
package golang

import (
	"fmt"
	"strings"
	"sync"

	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
)

type runtime struct {
	*lang.Process
	library *standardLibrary
	// lists has the goroutines of each module that was asked about.
	lists map[*module.Module]*list
	// allGoroutines is goroutines, which runs only once.
	allGoroutines func() ([]lang.Goroutine, []report.Warning)
}

// New returns the Go runtime of a process.
func New(process *lang.Process) lang.Runtime {
	r := runtime{Process: process, library: newStandardLibrary(process), lists: map[*module.Module]*list{}}
	r.allGoroutines = sync.OnceValues(r.goroutines)
	return lang.Runtime{
		PartOf: r.partOf, Explain: r.explain, Doubt: r.doubt,
		HandledSignal: r.handledSignal, UnwindRow: r.unwindRow, FindSavedContext: r.findSavedContext,
		Goroutines: r.allGoroutines, FindStall: r.findStall, FailedThread: r.failedThread,
		ContentsOf: newContainers(process).contentsOf, GlobalName: globalName,
	}
}

func (r runtime) partOf(frame *report.Frame) lang.Part {
	name := r.usualName(frame.Function)
	importPath := packageOf(name)
	isStandard := importPath != "" && r.library.holds(frame, importPath)
	isRuntime := isStandard && (importPath == "runtime" || strings.HasPrefix(importPath, "internal/"))
	part := lang.Part{
		IsUsers:       importPath != "" && !isStandard,
		IsLibrary:     isRuntime,
		IsDependency:  isStandard || isMadeByCgo(name),
		PassesOn:      name == "runtime.raise" || name == signalHandler || lang.HasAnyPrefix(name, "runtime.panic", "runtime.goPanic"),
		CallsHandler:  name == "runtime.gopanic",
		EndsOnRequest: name == "runtime.gopanic",
		RecordsFaults: name == signalHandler || name == preemption,
		IsStartup:     name == "runtime.main" || name == "runtime.goexit",
		EndsSignature: strings.HasPrefix(name, "_cgoexp_"),
		IsMain:        name == "main.main",
	}
	switch name {
	case "runtime.gopanic", "runtime.throw", "runtime.fatal", "runtime.sigpanic":
		part.Reports = report.Panic
	}
	return part
}

// isMadeByCgo reports whether a function is one of those that carry a call between Go and C.
func isMadeByCgo(function string) bool {
	return lang.HasAnyPrefix(function, "_cgo_", "_cgoexp_") || lang.ContainsAny(function, "._Cfunc_", "._C2func_")
}

// doubt is for Go code whose table could not be confirmed. Frames may then be missing, which nothing else would show.
func (r runtime) doubt(thread *lang.Thread) string {
	for _, frame := range thread.Frames {
		m := r.Modules.At(frame.Lookup)
		if m != nil && m.GoTableError() != nil {
			return fmt.Sprintf("%s holds Go code, but %v", m.Name, m.GoTableError())
		}
	}
	return ""
}
