// Package crash runs the stages on one dump, and assembles the report.
package crash

import (
	"cmp"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// Options say what to report, and where the files are.
type Options struct {
	Files module.Options
	// Thread, if set, selects one thread. Brief selects the crashed one.
	Thread report.ThreadID
	Brief  bool
	// NoLines names frames from symbol tables alone.
	NoLines bool
	// ListModules fills in the report's modules, which means finding even those that no stack touches.
	ListModules bool
}

// Analyze returns the report on the dump at path. An error wraps a *report.Failure.
func Analyze(path string, options Options) (result *report.Report, err error) {
	// Files are mapped, so one that shrinks meanwhile causes a fault.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			result, err = nil, report.Unreadable.Fail("an executable or debug file changed while it was being read; run again")
		default:
			result, err = nil, report.Internal.Fail("internal error: %v; please report it, with this trace:\n%s", cause, debug.Stack())
		}
	}()

	dump, file, err := load.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	options.Files.DumpDir = filepath.Dir(path)
	return analyzeDump(dump, options)
}

func analyzeDump(dump *core.Dump, options Options) (*report.Report, error) {
	threads, err := selectThreads(dump, options)
	if err != nil {
		return nil, err
	}
	modules, err := module.NewSet(dump, options.Files)
	if err != nil {
		return nil, err
	}
	defer modules.Close()

	walker := walk.New(dump, modules)
	// The status is the first thread's, whichever are shown.
	first := walker.Walk(&dump.Threads[0])
	stacks := make([]walk.Stack, len(threads))
	for i, thread := range threads {
		if stacks[i] = first; thread != &dump.Threads[0] {
			stacks[i] = walker.Walk(thread)
		}
	}
	names := symbolize.Stacks(stacks, modules, !options.NoLines)

	r := &report.Report{Summary: summarize(dump, modules, first)}
	r.Warnings = slices.Concat(dump.Warnings, modules.Warnings, unusedExeWarnings(modules, names), names.Warnings)
	roles := newRoles()
	for i, thread := range threads {
		head := report.ThreadHead{ID: threadID(thread), Stop: stacks[i].Stop, StopDetail: stacks[i].Detail}
		head.Crashed = r.Crash != nil && thread == &dump.Threads[0]
		r.Threads = append(r.Threads, report.Thread{ThreadHead: head, Frames: namedFrames(stacks[i], names)})
		roles.assign(&r.Threads[i])
	}
	if options.ListModules {
		for _, m := range modules.All {
			r.Modules = append(r.Modules, m.Describe())
		}
	}
	return r, nil
}

func threadID(thread *core.Thread) report.ThreadID {
	return report.ThreadID(strconv.FormatUint(thread.ID, 10))
}

func selectThreads(dump *core.Dump, options Options) ([]*core.Thread, error) {
	var selected []*core.Thread
	for i := range dump.Threads {
		thread := &dump.Threads[i]
		if (options.Thread == "" || options.Thread == threadID(thread)) && (!options.Brief || i == 0) {
			selected = append(selected, thread)
		}
	}
	if len(selected) > 0 {
		return selected, nil
	}
	const maxListed = 20
	var ids []string
	for i := range min(len(dump.Threads), maxListed) {
		ids = append(ids, string(threadID(&dump.Threads[i])))
	}
	if len(dump.Threads) > maxListed {
		ids = append(ids, "...")
	}
	return nil, report.Usage.Fail("the dump has no thread %s; its threads are %s", options.Thread, strings.Join(ids, ", "))
}

func summarize(dump *core.Dump, modules *module.Set, first walk.Stack) report.Summary {
	s := report.Summary{
		SchemaVersion: report.SchemaVersion,
		Status:        status(first, modules),
		Dump: report.Dump{
			Format: dump.Format, OS: dump.OS, Arch: dump.Arch.Name,
			PID: dump.Process.PID, Executable: dump.Process.StartedAs, Command: dump.Process.Command,
			Truncated: dump.MissingBytes > 0, MissingBytes: dump.MissingBytes,
		},
	}
	if modules.Main != nil {
		s.Dump.Executable = cmp.Or(modules.Main.Path, s.Dump.Executable)
	}
	if signal := dump.Signal; signal.Name != "" {
		s.Crash = &report.Crash{Signal: signal.Name, AddressIsPage: signal.AddressIsPage, Thread: threadID(&dump.Threads[0])}
		if signal.HasAddress {
			s.Crash.Address = new(report.Address(signal.Address))
		}
	}
	return s
}

func status(stack walk.Stack, modules *module.Set) report.Status {
	lacksFile := func(frame *walk.Frame) bool {
		m := modules.At(frame.Lookup)
		return m != nil && m.File() == nil
	}
	if stack.Stop != report.Outermost || slices.ContainsFunc(stack.Frames, lacksFile) {
		return report.Partial
	}
	return report.Complete
}

// unusedExeWarnings tells of a missing or wrong program even when the stacks end before they reach it.
func unusedExeWarnings(modules *module.Set, names symbolize.Result) []report.Warning {
	if modules.Main == nil || modules.Main.File() != nil {
		return nil
	}
	return slices.DeleteFunc(modules.Main.Warnings(false), func(w report.Warning) bool { return slices.Contains(names.Warnings, w) })
}

func namedFrames(stack walk.Stack, names symbolize.Result) []*report.Frame {
	frames := make([]*report.Frame, 0, len(stack.Frames))
	for _, physical := range stack.Frames {
		frames = append(frames, names.Frames[physical]...)
	}
	return frames
}
