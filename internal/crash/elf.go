package crash

import (
	"cmp"
	"maps"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/crash/cause"
	"corestack/internal/crash/role"
	"corestack/internal/crash/signature"
	"corestack/internal/format/debuginfo"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/secret"
	"corestack/internal/symbolize"
	"corestack/internal/symbolize/values"
	"corestack/internal/walk"
)

// coreAnalysis is the threads of an ELF core, walked and named.
type coreAnalysis struct {
	dump    *core.Dump
	modules *module.Set
	options Options
	// first and lead are the first thread's own stack, which the summary comes from whatever is shown.
	first  walk.Stack
	lead   report.Thread
	stacks []walk.Stack
	names  symbolize.Result
	roles  role.Assigner
	walker *walk.Walker
	// calls counts the frames that have been listed.
	calls int
}

func analyzeCore(dump *core.Dump, modules *module.Set, path string, options Options) (*report.Report, error) {
	all := make([]*core.Thread, len(dump.Threads))
	for i := range all {
		all[i] = &dump.Threads[i]
	}
	threads, err := selectThreads(all, threadID, options)
	if err != nil {
		return nil, err
	}
	var a *coreAnalysis
	var r *report.Report
	for a == nil || a.testFiles(r.Crash) {
		a = &coreAnalysis{dump: dump, modules: modules, options: options, roles: role.NewAssigner()}
		a.walk(threads)
		a.names = symbolize.Stacks(append(slices.Clip(a.stacks), a.first), modules, !options.NoLines)
		a.lead = a.thread(&dump.Threads[0], &a.first)
		r = &report.Report{Summary: summarize(dump, modules, status(a.first, modules), options)}
		a.diagnose(r)
	}
	sourceWarnings := a.addSource(r.Crash)
	r.Signature = signature.Of(signature.Subject{Crash: r.Crash, Thread: &a.lead, PlaceOf: a.placeOf, BuildOf: a.buildOf, Explain: options.Details.Explanations})
	for i, thread := range threads {
		if a.isLead(i, thread) {
			r.Threads, a.stacks[i] = append(r.Threads, a.lead), a.first
		} else {
			r.Threads = append(r.Threads, a.thread(thread, &a.stacks[i]))
		}
	}
	if options.restarts() && r.Threads[0].Crashed {
		r.Crash.ForgetFrames()
	}
	leftOut := a.addDetails(r, threads)
	exeWarnings := unusedExeWarnings(modules, a.names) // which may be the first to ask a server
	r.Warnings = slices.Concat(emulatorWarnings(r.Dump, path), dump.Warnings, modules.Warnings(), exeWarnings, a.names.Warnings, sourceWarnings, leftOut, limitWarnings(r.Threads))
	if options.ListModules || options.Details.Explanations {
		modules.StopFetching() // what no stack needed is not worth a download
		for _, m := range modules.All {
			r.Modules = append(r.Modules, m.Describe())
		}
	}
	return r, nil
}

func (a *coreAnalysis) walk(threads []*core.Thread) {
	walker, request := walk.New(a.dump, a.modules), a.options.Details.request(0)
	a.walker = walker
	walker.OnStack, request.Keep = a.options.onStack, max(request.Keep, cause.FramesNeeded)
	a.first, a.stacks = walker.Walk(&a.dump.Threads[0], request), make([]walk.Stack, len(threads))
	kept := 0
	for i, thread := range threads {
		if request = a.options.Details.request(kept); i == 0 {
			request.SP, request.PC = a.options.SP, a.options.PC
		}
		if a.stacks[i] = a.first; !a.isLead(i, thread) {
			a.stacks[i] = walker.Walk(thread, request)
		}
		kept += len(a.stacks[i].Activations)
	}
}

// isLead reports whether the i'th thread that is shown is the first, as it stands.
func (a *coreAnalysis) isLead(i int, thread *core.Thread) bool {
	return thread == &a.dump.Threads[0] && (i > 0 || !a.options.restarts())
}

func (a *coreAnalysis) thread(thread *core.Thread, stack *walk.Stack) report.Thread {
	crashed := thread == &a.dump.Threads[0] && a.dump.Signal.Name != ""
	named := report.Thread{Frames: namedFrames(stack, a.names, maxCalls-a.calls)}
	named.ThreadHead = report.ThreadHead{ID: threadID(thread), Crashed: crashed, Stop: stack.Stop, StopDetail: stack.Detail}
	a.calls += len(named.Frames)
	a.roles.Assign(&named, crashed && a.dump.Signal.Name == arch.SIGABRT)
	if a.options.Details.Registers {
		named.Registers = threadRegisters(a.dump, thread)
	}
	return named
}

func (a *coreAnalysis) diagnose(r *report.Report) {
	if r.Crash == nil {
		return
	}
	original := cause.Diagnose(cause.Case{Dump: a.dump, Modules: a.modules, Stack: a.first, Frames: a.lead.Frames}, r.Crash)
	if original != nil && a.stepBack(r.Crash, a.lead.Frames) {
		a.calls = 0
		a.lead, r.Crash = a.thread(&a.dump.Threads[0], &a.first), summarize(a.dump, a.modules, r.Status, a.options).Crash
		original = cause.Diagnose(cause.Case{Dump: a.dump, Modules: a.modules, Stack: a.first, Frames: a.lead.Frames}, r.Crash)
	}
	if original != nil && a.options.Details.Registers {
		r.Crash.Original.Registers = listRegisters(a.dump.Arch.Names, original, true)
	}
}

// callOf returns what DWARF says of the first thread's i'th frame, and the module that holds it. That may be nil.
func (a *coreAnalysis) callOf(i int) (debuginfo.Call, *module.Module) {
	physical, inner := 0, 0
	for _, frame := range a.lead.Frames[:i] {
		inner++
		if !frame.Inlined {
			physical++
			inner = 0
		}
	}
	frame := a.first.Frames[physical]
	var call debuginfo.Call
	if calls := a.names.Calls[frame]; inner < len(calls) {
		call = calls[inner]
	}
	return call, a.modules.At(frame.Lookup)
}

func (a *coreAnalysis) placeOf(i int) report.Place {
	call, _ := a.callOf(i)
	return symbolize.Place(a.lead.Frames[i], call)
}

func (a *coreAnalysis) buildOf(i int) string {
	if m := a.modules.At(uint64(*a.lead.Frames[i].PC)); m != nil {
		return m.Build()
	}
	return ""
}

func (a *coreAnalysis) addSource(crash *report.Crash) (warnings []report.Warning) {
	if crash == nil || crash.Frame == nil {
		return nil
	}
	if call, m := a.callOf(*crash.Frame); m != nil && m.File() != nil {
		crash.Source, warnings = sourceAround(a.lead.Frames[*crash.Frame], call.Checksum, m, a.options.SourceMaps)
	}
	if crash.Source != nil && !a.options.KeepSecrets {
		crash.Source.Lines = secret.BlankLiterals(crash.Source.Lines)
	}
	return warnings
}

// stepBack names a handled fault's frame by its instruction, if the CPU stopped past that. Only the diagnosis can tell.
func (a *coreAnalysis) stepBack(crash *report.Crash, frames []*report.Frame) bool {
	at := len(slices.DeleteFunc(slices.Clone(frames[:*crash.Original.Frame]), func(f *report.Frame) bool { return f.Inlined }))
	moved := *a.first.Frames[at]
	if crash.Instruction == nil || crash.Kind == report.BadCall || uint64(crash.Instruction.Address) == moved.Lookup {
		return false
	}
	moved.Lookup, a.first.Frames[at] = uint64(crash.Instruction.Address), &moved
	renamed := symbolize.Stacks([]walk.Stack{{Frames: []*walk.Frame{&moved}}}, a.modules, !a.options.NoLines)
	maps.Copy(a.names.Frames, renamed.Frames)
	maps.Copy(a.names.Calls, renamed.Calls)
	return true
}

func (a *coreAnalysis) addDetails(r *report.Report, threads []*core.Thread) (warnings []report.Warning) {
	details := a.options.Details
	if !details.Values && !details.Explanations {
		return nil
	}
	var variables *values.Reader
	if details.Values {
		variables = values.NewReader(a.dump, a.modules, a.stacks)
	}
	for i, thread := range threads {
		stack := &a.stacks[i]
		details.particularize(a.dump.Arch, r.Threads[i].Frames, thread, stack, variables)
		if len(stack.Activations) < len(stack.Frames) && warnings == nil {
			warnings = append(warnings, report.ValuesLeftOut.Warn(
				"only the innermost %d frames of thread %d have details; --sp and --pc start further out", len(stack.Activations), thread.ID))
		}
	}
	return warnings
}

func summarize(dump *core.Dump, modules *module.Set, status report.Status, options Options) report.Summary {
	s := report.Summary{
		SchemaVersion: report.SchemaVersion,
		Status:        status,
		Dump: report.Dump{
			Format: dump.Format, OS: dump.OS, Arch: dump.Arch.Name,
			PID: dump.Process.PID, Executable: dump.Process.StartedAs, Command: dump.Process.CommandLine(options.KeepSecrets),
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
	if stack.Stop != report.Outermost {
		return report.Partial
	}
	for i, frame := range stack.Frames {
		if i > 0 && frame == stack.Frames[i-1] {
			continue
		}
		if m := modules.At(frame.Lookup); m != nil && m.IsWanted() || frame.Trust == report.Guessed {
			return report.Partial
		}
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
