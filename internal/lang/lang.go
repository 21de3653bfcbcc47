// Package lang says what a language's runtime may be asked about a process, and what it is given to
// answer with. Each runtime is one package under this one, and is listed in lang/all.
package lang

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/symbolize/values"
	"corestack/internal/walk"
)

// Runtime is what one runtime can say of one process. A question that it cannot answer stays nil.
type Runtime struct {
	// PartOf says what part a frame plays. It returns the zero Part for a frame that is not the runtime's.
	// It is asked about the frames of z/OS too, for which the process is nil.
	PartOf func(*report.Frame) Part
	// SeesSourceNames says that PartOf wants a function's name as it is shown. Otherwise it
	// gets the one that is signed, so that Ada's log.write is not taken for Go's, nor its main for C's.
	SeesSourceNames bool

	// AddScriptFrames splices the frames of the code that the runtime interprets into a thread's stack, whose
	// frames have their roles. memory returns walk.Stack.Memory for the first of its physical frames, at the cost of another walk.
	AddScriptFrames func(stack *symbolize.Stack, memory func() []core.Mapping)
	// PartOfScript is PartOf for those frames.
	PartOfScript func(*report.Frame) Part
	// Warnings says which of them are missing from the stacks so far.
	Warnings func() []report.Warning

	// Explain says what failed, and in which words. It returns false if the failure is not one that the runtime reported.
	Explain func(Failure) (Explanation, bool)

	// FindStall says that the process made no progress, and which of the runtime's tasks are at fault. crash is the diagnosis
	// of the first thread, or nil if there was no signal. isStuck says that the dump is known to be of a stuck process.
	FindStall func(crash *report.Crash, isStuck bool) (Stall, bool)

	// WaitOf says what the i'th of the dump's threads waits for. It returns nil for one that runs, or if that cannot be confirmed.
	WaitOf func(i int) *report.Wait

	// IsWaking says that a thread which is in no wait is just entering or leaving one.
	IsWaking func([]*report.Frame) bool
	// CountLinkedIn says how many of a stuck thread's innermost frames are the runtime's, though they lie in the program's own file.
	CountLinkedIn func([]*report.Frame) int

	// Doubt says why the runtime's frames in a thread cannot be relied on, as in a release whose layouts are not known; or nothing.
	Doubt func(*Thread) string
	// HandledSignal returns the signal that interrupted a thread's i'th frame, where the runtime's own handler has recorded it.
	HandledSignal func(thread *Thread, i int) (core.Signal, bool)

	// FailedThread returns the index of the thread that failed, if the runtime has had another one end the process.
	FailedThread func() (int, bool)

	// UnwindRow describes a frame of the runtime's own code, and returns false for other code. Its
	// answer replaces the unwind tables', even if that answer is nil.
	UnwindRow func(addr uint64) (*cfi.Row, bool)

	// FindSavedContext says where the stack goes on. It is needed if any of those rows says SwitchesStack.
	FindSavedContext walk.ContextFinder

	// StackOf returns the memory that a thread was given for its stack. It answers for a thread whose stack pointer is unknown, too.
	StackOf walk.StackFinder

	// Goroutines lists the stacks that the runtime schedules on the threads, and says why any may be missing.
	Goroutines func() ([]Goroutine, []report.Warning)

	// ContentsOf says what one of the runtime's containers holds, and gathers at most limit of its items. It returns nil for any
	// other value. An error withholds the value, except that after a *values.LayoutError its members are shown as they are.
	ContentsOf func(v values.Value, limit uint64) (values.Contents, error)
	// ThreadLocalBlock returns where a thread has its copy of a module's thread-local variables.
	ThreadLocalBlock func(*core.Thread, *module.Module) (uint64, error)
	// GlobalName returns what DWARF calls a global that a frame's code knows by a shorter name; or nothing.
	GlobalName func(frame *report.Frame, name string) string
}

// Failure is the frames that report one failure, such as those from raise up to assert's helper.
type Failure struct {
	Thread *Thread
	// Start is the index in Thread.Frames of the first of those Frames. There may be none.
	Start  int
	Frames Frames
	// Kind is what their names say; it is empty if they say nothing.
	Kind report.Kind
}

// IsUnspecific reports whether the frames say no more than that the process gave up.
func (f Failure) IsUnspecific() bool { return f.Kind == "" || f.Kind == report.Abort }

// CallerOf returns the frame that called one of these functions among those that report the failure, the outermost if there are several.
func (f Failure) CallerOf(functions ...string) (Frame, bool) {
	for i, frame := range slices.Backward(f.Frames) {
		caller := f.Start + i + 1
		if slices.Contains(functions, frame.Outer().Function) && caller < len(f.Thread.Frames) {
			return f.Thread.Frames[caller], true
		}
	}
	return Frame{}, false
}

// Explanation is what a runtime said as it gave up.
type Explanation struct {
	Kind    report.Kind
	Message string
	// Assertion is the part of Message that tells one assertion from another, and is the same in every run.
	Assertion string
	// Exception is the type of one that was not caught.
	Exception string
	Sanitizer *report.Sanitizer
	// Doubt says why the failure cannot be told from another, if its record could not be confirmed in the dump.
	Doubt string
}

// Runtimes puts each question to all the runtimes of a process. It is not safe for concurrent use.
type Runtimes struct {
	all   []Runtime
	parts map[*report.Frame]Part
}

// NewRuntimes takes them in the order in which they are asked.
func NewRuntimes(all ...Runtime) *Runtimes {
	return &Runtimes{all: all, parts: map[*report.Frame]Part{}}
}

// PartOf returns all that the runtimes know of a frame.
func (r *Runtimes) PartOf(frame *report.Frame) Part {
	part, isKnown := r.parts[frame]
	if isKnown {
		return part
	}
	if frame.IsScript() {
		part = r.partOfScript(frame)
	} else {
		part = r.partOfNative(frame)
	}
	r.parts[frame] = part
	return part
}

func (r *Runtimes) partOfNative(frame *report.Frame) (part Part) {
	signed := frame
	if frame.SignedAs != "" {
		signed = new(*frame)
		signed.Function = frame.SignedAs
	}
	for _, runtime := range r.all {
		switch {
		case runtime.PartOf == nil:
		case runtime.SeesSourceNames:
			part.add(runtime.PartOf(frame))
		default:
			part.add(runtime.PartOf(signed))
		}
	}
	// The user's own function of such a name would have its lines.
	hasRuntimesName := part.Reports != "" || part.PassesOn
	part.IsLibrary = part.IsLibrary || hasRuntimesName && frame.File == ""
	return part
}

// Explain returns the first runtime's answer. If none has one, the failure is of the kind that its frames say.
func (r *Runtimes) Explain(failure Failure) Explanation {
	for _, runtime := range r.all {
		if runtime.Explain == nil {
			continue
		}
		if explanation, ok := runtime.Explain(failure); ok {
			return explanation
		}
	}
	return Explanation{Kind: failure.Kind}
}

// WaitOf returns the first runtime's answer.
func (r *Runtimes) WaitOf(thread int) *report.Wait {
	for _, runtime := range r.all {
		if runtime.WaitOf == nil {
			continue
		}
		if wait := runtime.WaitOf(thread); wait != nil {
			return wait
		}
	}
	return nil
}

// Doubt returns the first runtime's answer.
func (r *Runtimes) Doubt(thread *Thread) string {
	for _, runtime := range r.all {
		if runtime.Doubt == nil {
			continue
		}
		if doubt := runtime.Doubt(thread); doubt != "" {
			return doubt
		}
	}
	return ""
}

// HandledSignal returns the first runtime's answer.
func (r *Runtimes) HandledSignal(thread *Thread, i int) (core.Signal, bool) {
	for _, runtime := range r.all {
		if runtime.HandledSignal == nil {
			continue
		}
		if signal, ok := runtime.HandledSignal(thread, i); ok {
			return signal, true
		}
	}
	return core.Signal{}, false
}

// UnwindRow returns the answer of the runtime whose code addr is in.
func (r *Runtimes) UnwindRow(addr uint64) (*cfi.Row, bool) {
	owner, row := r.unwinderOf(addr)
	return row, owner != nil
}

// FindSavedContext returns the answer of the runtime whose code addr is in.
func (r *Runtimes) FindSavedContext(addr uint64, regs *arch.Regs) (walk.SavedContext, error) {
	owner, _ := r.unwinderOf(addr)
	return owner.FindSavedContext(addr, regs)
}

// StackOf returns the first runtime's answer.
func (r *Runtimes) StackOf(thread *core.Thread) (core.Mapping, bool) {
	for _, runtime := range r.all {
		if runtime.StackOf == nil {
			continue
		}
		if stack, ok := runtime.StackOf(thread); ok {
			return stack, true
		}
	}
	return core.Mapping{}, false
}

func (r *Runtimes) unwinderOf(addr uint64) (*Runtime, *cfi.Row) {
	for i := range r.all {
		runtime := &r.all[i]
		if runtime.UnwindRow == nil {
			continue
		}
		if row, ok := runtime.UnwindRow(addr); ok {
			return runtime, row
		}
	}
	return nil, nil
}
