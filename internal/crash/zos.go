package crash

import (
	"iter"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/crash/cause"
	"corestack/internal/crash/role"
	"corestack/internal/crash/signature"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk/dsa"
)

func analyzeSpace(space *core.AddressSpace, options Options) (*report.Report, error) {
	if len(space.Tasks) == 0 {
		return nil, noTasks(space)
	}
	// The tasks that failed lead, then the program's; the system's own come last.
	tasks := slices.Clone(space.Tasks)
	rank := func(t *core.Task) int { return slices.Index([]bool{t.Failed(), len(t.Environments) > 0, true}, true) }
	slices.SortStableFunc(tasks, func(a, b *core.Task) int { return rank(a) - rank(b) })
	selected, err := selectThreads(tasks, taskID, options)
	if err != nil {
		return nil, err
	}
	code := le.NewCode(space.Storage)
	walker, names := dsa.New(space, code), symbolize.NewZOS(code, space.Modules)
	// The summary is the first task's, whichever are shown.
	first := walker.Walk(tasks[0])
	lead := taskThread(tasks[0], &first, names)

	r := &report.Report{Summary: report.Summary{
		SchemaVersion: report.SchemaVersion, Status: zosStatus(&lead), Crash: taskCrash(tasks[0], &first),
		Dump: report.Dump{Format: report.ZOSRecords, OS: arch.ZOS, Arch: "s390", Truncated: space.Truncated, ZOSDump: space.Description},
	}}
	if slices.ContainsFunc(first.Frames, func(f dsa.Frame) bool { return f.Mode == mvs.Mode64 }) {
		r.Dump.Arch = "s390x"
	}
	if r.Crash != nil {
		diagnoseTask(r.Crash, &lead, &first, space, options.Details)
	}
	r.Signature = signature.Of(zosSubject(r.Crash, &lead, options))
	for i, task := range selected {
		stack, thread := &first, lead
		if task != tasks[0] {
			stack = new(walker.Walk(task))
			thread = taskThread(task, stack, names)
		}
		if i == 0 && options.restarts() {
			stack = new(walker.Restart(task, stack, options.SP, options.PC))
			if thread = taskThread(task, stack, names); task == tasks[0] && r.Crash != nil {
				r.Crash.ForgetFrames()
			}
		}
		options.Details.addToTask(&thread, stack.State)
		r.Threads = append(r.Threads, thread)
	}
	r.Modules, r.Warnings = loadModules(space), slices.Concat(space.Warnings, missingStorageWarnings(space, &first), options.Details.zosWarnings(), limitWarnings(r.Threads))
	if r.Status == report.Complete && slices.ContainsFunc(first.Frames, func(f dsa.Frame) bool { return lacksCode(space, f) }) {
		r.Status = report.Partial
	}
	return r, nil
}

func zosSubject(crash *report.Crash, thread *report.Thread, options Options) signature.Subject {
	return signature.Subject{
		Crash: crash, Thread: thread, Explain: options.Details.Explanations,
		PlaceOf: func(i int) report.Place { return symbolize.ZOSPlace(thread.Frames[i]) },
		BuildOf: func(int) string { return "" }, // a load module has nothing that tells one build from another
	}
}

func noTasks(space *core.AddressSpace) error {
	advice := "take it with SDATA=(PSA,SQA,LSQA,NUC,RGN), and name all its parts"
	if len(space.Warnings) > 0 {
		advice = space.Warnings[0].Message
	} else if len(space.Description.OtherSpaces) > 0 {
		advice = "try --asid " + space.Description.OtherSpaces[0].ASID.String()
	}
	return report.Damaged.Fail("the z/OS dump holds no task of address space %v; %s", space.Description.ASID, advice)
}

// originalFault returns the oldest frame that a condition interrupted, or 0 and nil.
func originalFault(stack *dsa.Stack) (int, *le.Condition) {
	for i, frame := range slices.Backward(stack.Frames) {
		if frame.Condition != nil {
			return i, frame.Condition
		}
	}
	return 0, nil
}

func taskThread(task *core.Task, stack *dsa.Stack, names *symbolize.ZOS) report.Thread {
	thread := report.Thread{Frames: names.Frames(stack), ThreadHead: report.ThreadHead{
		ID: taskID(task), Stop: stack.Stop, StopDetail: stack.Detail,
		ZOSThread: report.ZOSThread{Abend: task.Abend.Code(), RegistersFrom: stack.Source, WaitsIn: stack.WaitsIn},
	}}
	if main := langenv.MainProgram(thread.Frames, stack.Stop); main != nil {
		main.MainProgram = new(true)
	}
	at, condition := originalFault(stack)
	if thread.Crashed = task.Failed(); condition != nil {
		thread.Condition = condition.ID
	}
	role.AssignZOS(&thread, at)
	return thread
}

func taskCrash(task *core.Task, stack *dsa.Stack) *report.Crash {
	if !task.Failed() {
		return nil
	}
	crash := &report.Crash{Thread: taskID(task), Fault: report.Fault{Abend: symbolize.Abend(task.Abend)}}
	if task.Failure != nil && task.Abend.IsProgramCheck() {
		crash.Fault = zosFault(task.Abend, &task.Failure.State)
	}
	if at, condition := originalFault(stack); condition != nil {
		crash.Condition, crash.Original = condition.ID, &report.Original{Fault: zosFault(condition.Abend, condition.State), Frame: &at}
	}
	return crash
}

func diagnoseTask(crash *report.Crash, thread *report.Thread, stack *dsa.Stack, space *core.AddressSpace, details Details) {
	state := stack.State
	if _, condition := originalFault(stack); condition != nil {
		if state = condition.State; details.Registers {
			crash.Original.Registers = zosRegisters(state)
		}
	}
	cause.DiagnoseZOS(crash, thread.Frames, space.Storage, state)
}

func zosFault(abend mvs.Abend, state *mvs.State) report.Fault {
	fault := report.Fault{Abend: symbolize.Abend(abend)}
	if state != nil && state.HasFaultPage {
		fault.Address, fault.AddressIsPage = new(report.Address(state.FaultPage)), true
	}
	return fault
}

func zosStatus(thread *report.Thread) report.Status {
	if thread.Stop != report.Outermost || slices.ContainsFunc(thread.Frames, func(f *report.Frame) bool { return f.Trust == report.Guessed || f.MayFollowGap }) {
		return report.Partial
	}
	return report.Complete
}

// lacksCode is false for a wild address, where there never was any.
func lacksCode(space *core.AddressSpace, f dsa.Frame) bool {
	isCaller := f.Method == report.ByChain || f.Method == report.ByPrologue
	return f.HasPC && f.Routine == nil && !space.Storage.Dumped(f.Place()) && (isCaller || space.Modules.At(f.Place()) != nil)
}

func missingStorageWarnings(space *core.AddressSpace, stack *dsa.Stack) []report.Warning {
	var warnings []report.Warning
	i := slices.IndexFunc(stack.Frames, func(f dsa.Frame) bool { return lacksCode(space, f) })
	if i >= 0 {
		warnings = append(warnings, report.MissingCode.Warn(
			"the code at %#x is not in the dump, so frame %d has no name; add LPA and RGN to SDATA", stack.Frames[i].PC, i))
	}
	if space.InParts && !space.Truncated && (i >= 0 || stack.Stop == report.UnreadableMemory) {
		warnings = append(warnings, report.MissingPart.Warn("the dump comes in parts, and storage is missing; check whether it has a further part"))
	}
	return warnings
}

func loadModules(space *core.AddressSpace) []report.Module {
	modules := make([]report.Module, len(space.Modules))
	for i, m := range space.Modules {
		// The code comes from the dump itself.
		modules[i] = report.Module{Name: m.Name, Path: m.Path, Address: report.Address(m.Start), Size: m.End - m.Start, Match: report.Verified}
		if !space.Storage.Dumped(m.Start) {
			modules[i].Match = report.Missing
		}
	}
	return modules
}

// taskStacks yields the storage of every task's frames.
func taskStacks(space *core.AddressSpace) iter.Seq2[*core.Task, core.Mapping] {
	// Frames that lie further apart are in different segments.
	const xplinkBias, saveArea, largestFrame = 2048, 144, 1 << 20
	walker := dsa.New(space, le.NewCode(space.Storage))
	return func(yield func(*core.Task, core.Mapping) bool) {
		for _, task := range space.Tasks {
			previous := uint64(0)
			for _, frame := range walker.Walk(task).Frames {
				low, high := min(previous, frame.DSA), max(previous, frame.DSA)
				if high-low >= largestFrame || previous == 0 {
					low, high = frame.DSA, frame.DSA
				}
				if previous = frame.DSA; frame.Format == report.Down {
					high += xplinkBias
				}
				if frame.DSA != 0 && !yield(task, core.Mapping{Start: low, End: high + saveArea}) {
					return
				}
			}
		}
	}
}
