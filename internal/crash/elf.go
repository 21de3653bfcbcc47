package crash

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"corestack/internal/core"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

func analyzeCore(dump *core.Dump, path string, options Options) (*report.Report, error) {
	all := make([]*core.Thread, len(dump.Threads))
	for i := range all {
		all[i] = &dump.Threads[i]
	}
	threads, err := selectThreads(all, threadID, options)
	if err != nil {
		return nil, err
	}
	modules, err := openModules(dump, path, options.Files)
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
	r.Warnings = slices.Concat(emulatorWarnings(r.Dump, path), dump.Warnings, modules.Warnings, unusedExeWarnings(modules, names), names.Warnings)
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

func openModules(dump *core.Dump, path string, files module.Options) (*module.Set, error) {
	files.DumpDir = filepath.Dir(path)
	return module.NewSet(dump, files)
}

func threadID(thread *core.Thread) report.ThreadID {
	return report.ThreadID(strconv.FormatUint(thread.ID, 10))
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
		s.Crash = &report.Crash{Fault: report.Fault{Signal: signal.Name, AddressIsPage: signal.AddressIsPage}, Thread: threadID(&dump.Threads[0])}
		if signal.HasAddress {
			s.Crash.Address = new(report.Address(signal.Address))
		}
	}
	return s
}

func status(stack walk.Stack, modules *module.Set) report.Status {
	isInDoubt := func(frame *walk.Frame) bool {
		m := modules.At(frame.Lookup)
		return m != nil && m.IsWanted() || frame.Trust == report.Guessed
	}
	if stack.Stop != report.Outermost || slices.ContainsFunc(stack.Frames, isInDoubt) {
		return report.Partial
	}
	return report.Complete
}

// unusedExeWarnings tells of a missing or wrong program even when the stacks end before they reach it.
func unusedExeWarnings(modules *module.Set, names symbolize.Result) []report.Warning {
	if modules.Main == nil || !modules.Main.IsWanted() {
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
