package elf

import (
	"cmp"
	"slices"

	"corestack/internal/cause"
	"corestack/internal/lang"
	"corestack/internal/lang/all"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/walk"
)

// analysis is one attempt at a core. It is made again when a file turns out not to be the one that ran.
type analysis struct {
	*Core
	process *lang.Process
	judge   role.Judge
	walker  *walk.Walker
	names   *symbolize.Names

	// first is the first thread's own stack, which the signal is diagnosed from whatever is shown.
	first *symbolize.Stack
	crash *report.Crash
	notes cause.Notes
	// blamed is the stack that the crash's frames are in. It is the first, except in a hang, which also has suspects.
	blamed   subject
	suspects []target.Suspect
	// shown are the indexes of the threads that were asked for, and walks their walks.
	shown []int
	walks []walk.Stack
	// others are the threads that a runtime has asked for.
	others map[int]*lang.Thread
	parked parkedStacks
	// waits are those that have been asked for, by thread.
	waits map[int]*report.Wait
	// listed counts the named frames of all stacks.
	listed int
}

// Analyze walks and names the threads that were asked for, and diagnoses the first.
func (c *Core) Analyze() (*target.Findings, error) {
	a, err := c.settle()
	if err != nil {
		return nil, err
	}
	return a.findings(), nil
}

// settle analyses the core until no evidence calls for another attempt.
func (c *Core) settle() (*analysis, error) {
	shown, err := c.selectThreads()
	if err != nil {
		return nil, err
	}
	a := c.analyze(shown)
	if a.putFailedThreadFirst() {
		shown, _ = c.selectThreads() // the same threads are there
		a = c.analyze(shown)
	}
	for a.findsEvidenceAgainstFile() {
		a = c.analyze(shown)
	}
	a.blamed = subject{Task: lang.Task{Stack: a.first}}
	a.judgeHang()
	return a, nil
}

func (c *Core) selectThreads() ([]int, error) {
	ids := make([]report.ThreadID, len(c.Dump.Threads))
	for i := range ids {
		ids[i] = c.Dump.Threads[i].ReportID()
	}
	return c.options.SelectThreads(ids)
}

func (c *Core) analyze(shown []int) *analysis {
	a := &analysis{Core: c, shown: shown, others: map[int]*lang.Thread{}, waits: map[int]*report.Wait{}}
	a.process = lang.NewProcess(c.Dump, c.Modules)
	a.process.Thread = a.threadForRuntime
	a.process.Frames = a.framesForRuntime
	a.process.ParkedStack = a.parkedStack
	c.completeSignal(a.process)
	a.judge = role.Judge{Runtimes: all.Runtimes(a.process, c.options.SkippedFrames...)}
	a.walker = walk.New(c.Dump, program{Set: c.Modules, runtimes: a.judge.Runtimes})
	a.walker.FindSavedContext = a.judge.FindSavedContext
	a.walker.FindStack = a.judge.StackOf
	a.walker.OnStack = c.options.OnStack
	a.names = symbolize.NewNames(c.Modules, !c.options.NoLines)

	first := a.walkThreads()
	a.names.Add(append(slices.Clip(a.walks), first)...)
	a.first = a.nameThread(0, first)
	a.diagnose()
	return a
}

func (a *analysis) diagnose() {
	a.crash = a.Signal()
	if a.crash == nil {
		return
	}
	a.notes = cause.Diagnose(a.process, a.judge, a.crash)
	if a.notes.Original != nil && a.stepBack() {
		a.crash = a.Signal()
		a.notes = cause.Diagnose(a.process, a.judge, a.crash)
	}
	if a.notes.Original != nil && a.options.Details.Registers {
		a.crash.Original.Registers = target.Registers(a.Dump.Arch.Names, a.notes.Original, true)
	}
}

// stepBack names a handled fault's frame by its instruction, if the CPU stopped past that.
// Only the diagnosis can tell. It reports whether it has changed the stack.
func (a *analysis) stepBack() bool {
	instruction := a.crash.Instruction
	physical := a.first.Physical
	at := a.first.PhysicalIndex(*a.crash.Original.Frame)
	if instruction == nil || a.crash.Kind == report.BadCall || uint64(instruction.Address) == physical.Frames[at].Lookup {
		return false
	}
	moved := new(*physical.Frames[at])
	moved.Lookup = uint64(instruction.Address)
	physical.Frames[at] = moved
	a.names.Add(physical)
	a.listed = 0
	a.first = a.nameThread(0, physical)
	return true
}

func (a *analysis) findings() *target.Findings {
	first := target.Failure{
		Crash: a.crash, Thread: a.blamedThread(), Suspects: a.suspects, IsIncomplete: a.lacksFile(),
		IsRestarted: a.options.Restarts() && slices.Index(a.shown, a.blamed.thread) == 0,
		PlaceOf:     placesIn(a.blamed.Stack), BuildOf: a.buildsIn(a.blamed.Stack),
		IsGenerated: a.generatedIn(a.blamed.Stack),
		Assertion:   a.notes.Assertion, Doubt: cmp.Or(a.doubt(), a.notes.Doubt),
	}
	if a.notes.MayHideFault {
		first.Doubt = "a handler was entered at an instruction that can trap, and the core does not say for which signal"
	}
	findings := &target.Findings{Dump: a.Describe(), Failures: []target.Failure{first}, Judge: a.judge, WithTailCalls: a.names.WithTailCalls}
	sourceWarnings := a.addSource()

	stacks := make([]*symbolize.Stack, len(a.shown))
	for i := range a.shown {
		stacks[i] = a.shownStack(i)
	}
	detailWarnings := a.addDetails(stacks)
	if a.blamed.thread == noThread && a.options.Thread == "" {
		findings.Threads = append(findings.Threads, first.Thread)
	}
	for i, thread := range a.shown {
		shown := a.reportThread(thread, stacks[i])
		shown.Frames = append(slices.Clip(shown.Frames), stacks[i].Beyond...)
		findings.Threads = append(findings.Threads, shown)
	}

	goroutines, goroutineWarnings := a.goroutines()
	findings.Goroutines = goroutines

	programWarnings := a.programWarnings() // which may be the first to ask a server
	findings.Warnings = slices.Concat(a.Warnings(), a.Modules.Warnings(), programWarnings, a.names.Warnings, a.judge.Warnings(),
		sourceWarnings, detailWarnings, goroutineWarnings)
	if a.notes.Doubt != "" {
		findings.Warnings = append(findings.Warnings, report.UnknownLayout.Warn(
			"%s, so the signature is weak; if the dump is whole, this release may be one that corestack does not know yet", a.notes.Doubt))
	}
	if a.options.ListModules || a.options.Details.Explanations {
		a.Modules.StopFetching() // what no stack needed is not worth a download
		for _, m := range a.Modules.All {
			findings.Modules = append(findings.Modules, m.Describe())
		}
	}
	return findings
}

// lacksFile reports whether the blamed stack runs through a file that is missing, or is another build.
func (a *analysis) lacksFile() bool {
	frames := a.blamed.Stack.Physical.Frames
	for i, frame := range frames {
		if isRepeat := i > 0 && frame == frames[i-1]; isRepeat {
			continue
		}
		// No file has qemu-user's vDSO, and the walk does without.
		if m := a.Modules.At(frame.Lookup); m != nil && m.IsWanted() && !a.Dump.HiddenVDSO.Contains(frame.PC) {
			return true
		}
	}
	return false
}

// programWarnings tells of a missing or wrong program even when the stacks end before they reach it.
func (a *analysis) programWarnings() []report.Warning {
	main := a.Modules.Main
	if main == nil || !main.IsWanted() {
		return nil
	}
	return slices.DeleteFunc(main.Warnings(false), func(w report.Warning) bool { return slices.Contains(a.names.Warnings, w) })
}

// moduleOf returns the module that holds a stack's i'th named frame, or nil.
func (a *analysis) moduleOf(stack *symbolize.Stack, i int) *module.Module {
	return a.Modules.At(stack.Physical.Frames[stack.PhysicalIndex(i)].Lookup)
}

func placesIn(stack *symbolize.Stack) func(i int) report.Place {
	return func(i int) report.Place { return symbolize.Place(stack.Frames[i], stack.Call(i)) }
}

func (a *analysis) buildsIn(stack *symbolize.Stack) func(i int) string {
	return func(i int) string {
		if m := a.moduleOf(stack, i); m != nil {
			return m.Build()
		}
		return ""
	}
}

func (a *analysis) generatedIn(stack *symbolize.Stack) func(i int) bool {
	return func(i int) bool { return a.walker.IsGenerated(stack.Physical.Frames[stack.PhysicalIndex(i)].Lookup) }
}
