// Package zos turns an address space of a z/OS dump into named stacks and a diagnosis.
// What a dump and a text of z/OS have in common is here too.
package zos

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/core/zosdump"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/statement"
	"corestack/internal/walk/dsa"
)

// Open reads a file of kind ZOSDump, and its further parts.
func Open(file *load.File, options target.Options) (*core.AddressSpace, error) {
	return file.AddressSpace(options.ExtraFiles, zosdump.Options{
		ASID: options.ASID, Text: options.CodePage.Table(), NotesReads: options.NotesReads, KeepsSecrets: options.KeepSecrets,
	})
}

type analysis struct {
	space   *core.AddressSpace
	options target.Options
	walker  *dsa.Walker
	names   *symbolize.ZOS
	judge   role.Judge
}

// Analyze walks and names the tasks that were asked for, and diagnoses the one that failed.
func Analyze(space *core.AddressSpace, options target.Options) (*target.Findings, error) {
	if len(space.Tasks) == 0 {
		return nil, noTasks(space)
	}
	tasks := slices.Clone(space.Tasks)
	slices.SortStableFunc(tasks, func(a, b *core.Task) int { return rank(a) - rank(b) })
	objectWarnings := AddObjects(space, options.Catalog)
	code := le.NewCode(space.Code)
	a := &analysis{space: space, options: options, walker: dsa.New(space, code), names: symbolize.NewZOS(code, space.Modules), judge: NewJudge(options)}
	var stall *report.Crash
	var suspects []target.Suspect
	if a.isStuck() {
		stall, suspects = a.judgeHang(tasks)
	}
	ids := make([]report.ThreadID, len(tasks))
	for i, task := range tasks {
		ids[i] = TaskID(task)
	}
	shown, err := options.SelectThreads(ids)
	if err != nil {
		return nil, err
	}

	// The crash is the first task's, whichever are shown.
	first := new(a.walker.Walk(tasks[0]))
	failure := NewFailure(a.nameTask(tasks[0], first))
	failure.Crash = cmp.Or(stall, a.diagnose(tasks[0], first, failure.Thread.Frames))
	failure.Suspects = suspects
	failure.IsIncomplete = a.firstWithoutCode(first) >= 0
	failure.IsRestarted = options.Restarts() && shown[0] == 0

	findings := &target.Findings{Dump: a.describe(first), Failures: []target.Failure{failure}, Judge: a.judge}
	for i, index := range shown {
		task, stack, thread := tasks[index], first, failure.Thread
		if index != 0 {
			stack = new(a.walker.Walk(task))
			thread = a.nameTask(task, stack)
		}
		if i == 0 && options.Restarts() {
			stack = new(a.walker.Restart(task, stack, options.SP, options.PC))
			thread = a.nameTask(task, stack)
		}
		AddDetails(&thread, stack.State, options.Details)
		findings.Threads = append(findings.Threads, thread)
	}
	findings.Modules = loadModules(space)
	findings.Warnings = slices.Concat(space.Warnings, objectWarnings, a.storageWarnings(first), DetailWarnings(options.Details))
	if options.NotesReads {
		statement.TouchTables(space, findings.Threads)
	}
	return findings, nil
}

// rank puts the tasks that failed first, then the program's, and the system's own last.
func rank(task *core.Task) int {
	switch {
	case task.Failed():
		return 0
	case len(task.Environments) > 0:
		return 1
	}
	return 2
}

// TaskID is the address of a task's TCB, if the dump has one.
func TaskID(task *core.Task) report.ThreadID {
	if task.TCB == 0 {
		return "1"
	}
	return report.ThreadID(report.Address(task.TCB).String())
}

func noTasks(space *core.AddressSpace) error {
	advice := "take it with SDATA=(PSA,SQA,LSQA,NUC,RGN), and name all its parts"
	if len(space.Warnings) > 0 {
		advice = space.Warnings[0].Message
	} else if others := space.Description.OtherSpaces; len(others) > 0 {
		advice = "try --asid " + others[0].ASID.String()
	}
	return report.Damaged.Fail("the z/OS dump holds no task of address space %v; %s", space.Description.ASID, advice)
}

func (a *analysis) describe(first *dsa.Stack) report.Dump {
	dump := report.Dump{Format: report.ZOSRecords, OS: arch.ZOS, Arch: "s390", Truncated: a.space.Truncated, ZOSDump: a.space.Description}
	if slices.ContainsFunc(first.Frames, func(f dsa.Frame) bool { return f.Mode == mvs.Mode64 }) {
		dump.Arch = "s390x"
	}
	return dump
}

func (a *analysis) nameTask(task *core.Task, stack *dsa.Stack) report.Thread {
	thread := report.Thread{Frames: a.names.Frames(stack), ThreadHead: report.ThreadHead{
		ID: TaskID(task), Crashed: task.Failed(), Stop: stack.Stop, StopDetail: stack.Detail,
		ZOSThread: report.ZOSThread{Abend: task.Abend.Code(), RegistersFrom: stack.Source, WaitsIn: stack.WaitsIn},
	}}
	if main := langenv.MainProgram(thread.Frames, stack.Stop); main != nil {
		main.MainProgram = new(true)
	}
	thread.WaitsFor = a.waitOf(task, stack, thread.Frames)
	fault, condition := originalFault(stack)
	if condition != nil {
		thread.Condition = condition.ID
	}
	AssignRoles(&thread, fault)
	return thread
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

// diagnose returns nil for a task that has not failed.
func (a *analysis) diagnose(task *core.Task, stack *dsa.Stack, frames []*report.Frame) *report.Crash {
	if !task.Failed() {
		return nil
	}
	crash := &report.Crash{Thread: TaskID(task), Fault: faultOf(task.Abend, nil)}
	state := withoutStalePage(stack.State, a.space.Storage)
	if task.Failure != nil && task.Abend.IsProgramCheck() {
		crash.Fault = faultOf(task.Abend, state)
	}
	if at, condition := originalFault(stack); condition != nil {
		state = condition.State
		crash.Condition = condition.ID
		crash.Original = &report.Original{Fault: faultOf(condition.Abend, state), Frame: &at}
		if a.options.Details.Registers {
			crash.Original.Registers = registersOf(state)
		}
	}
	Diagnose(crash, frames, a.judge, a.space.Storage, state)
	return crash
}

// faultOf takes a nil state if there is none.
func faultOf(abend mvs.Abend, state *mvs.State) report.Fault {
	fault := report.Fault{Abend: symbolize.Abend(abend)}
	if state != nil && state.HasFaultPage {
		fault.Address = new(report.Address(state.FaultPage))
		fault.AddressIsPage = true
	}
	return fault
}
