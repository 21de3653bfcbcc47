package crash

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

func analyzeCore(dump *core.Dump, modules *module.Set, path string, options Options) (*report.Report, error) {
	all := make([]*core.Thread, len(dump.Threads))
	for i := range all {
		all[i] = &dump.Threads[i]
	}
	threads, err := selectThreads(all, threadID, options)
	if err != nil {
		return nil, err
	}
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

	r, unusedExe := &report.Report{Summary: summarize(dump, modules, status(first, modules))}, unusedExeWarnings(modules, names)
	r.Warnings = slices.Concat(emulatorWarnings(r.Dump, path), dump.Warnings, modules.Warnings(), unusedExe, names.Warnings)
	roles := newRoles()
	for i, thread := range threads {
		head := report.ThreadHead{ID: threadID(thread), Stop: stacks[i].Stop, StopDetail: stacks[i].Detail}
		head.Crashed = r.Crash != nil && thread == &dump.Threads[0]
		r.Threads = append(r.Threads, report.Thread{ThreadHead: head, Frames: namedFrames(stacks[i], names)})
		roles.assign(&r.Threads[i])
	}
	if options.ListModules {
		modules.StopFetching() // what no stack needed is not worth a download
		for _, m := range modules.All {
			r.Modules = append(r.Modules, m.Describe())
		}
	}
	return r, nil
}

// openCore reads a file of kind ELF, and lists its modules.
func openCore(file *load.File, options Options) (*core.Dump, *module.Set, error) {
	switch {
	case len(options.Further) > 1:
		return nil, nil, report.Usage.Fail("name one core file, and at most its executable; only a z/OS dump comes in parts")
	case len(options.Further) == 1 && options.Files.Exe != "":
		return nil, nil, report.Usage.Fail("the executable is named twice, with --exe and as an argument")
	case len(options.Further) == 1:
		options.Files.Exe = options.Further[0]
	}
	dump, err := file.Core()
	if err != nil {
		return nil, nil, err
	}
	options.Files.DumpDir = filepath.Dir(file.Path)
	modules, err := module.NewSet(dump, options.Files)
	return dump, modules, err
}

func threadID(thread *core.Thread) report.ThreadID {
	return report.ThreadID(strconv.FormatUint(thread.ID, 10))
}

func summarize(dump *core.Dump, modules *module.Set, status report.Status) report.Summary {
	s := report.Summary{
		SchemaVersion: report.SchemaVersion,
		Status:        status,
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
