package report

import (
	"fmt"
	"slices"
)

// ThreadID is a thread's decimal id, or the address of a z/OS task's TCB.
type ThreadID string

// Thread is one stack, innermost frame first.
type Thread struct {
	ThreadHead
	// Frames that are alike are one pointer, so that 100,000 of them stay
	// small, and repeats can be told without comparing their text.
	Frames []*Frame `json:"frames"`
}

// ThreadHead is a Thread without its frames.
type ThreadHead struct {
	ID      ThreadID `json:"id"`
	Crashed bool     `json:"crashed"`
	Stop    Stop     `json:"stop"`
	// StopDetail says in words what went wrong, unless the stack is whole.
	StopDetail string `json:"stop_detail,omitempty"`
	// WaitsFor is nil for a thread that runs, or whose wait cannot be confirmed.
	WaitsFor *Wait `json:"waits_for,omitempty"`
	ZOSThread
	Registers Registers `json:"registers,omitempty"`
}

// Stop is why a walk ended.
type Stop string

// The values of Stop.
const (
	Outermost        Stop = "outermost"
	UnreadableMemory Stop = "unreadable-memory"
	NoUnwindRule     Stop = "no-unwind-rule"
	BadFrame         Stop = "bad-frame"
	Limit            Stop = "limit"
	EndOfText        Stop = "end-of-text"
)

// StopError ends a walk.
type StopError struct {
	Stop   Stop
	Detail string
}

func (e *StopError) Error() string { return e.Detail }

// Because returns a StopError of this kind.
func (s Stop) Because(format string, args ...any) error {
	return &StopError{Stop: s, Detail: fmt.Sprintf(format, args...)}
}

// TooManyFrames ends a walk that has this many.
func TooManyFrames(count int) error {
	return Limit.Because("only the innermost %d frames are walked", count)
}

// Frame is one call, real or inlined.
type Frame struct {
	// PC is nil on z/OS where a text or a saved stack pointer shows a frame without it, and for a script's frame whose native one was not found.
	PC       *Address `json:"pc,omitempty"`
	Function string   `json:"function,omitempty"`
	Symbol   string   `json:"symbol,omitempty"`
	// QualifiedName is a Python function's name with its class and the functions around it.
	QualifiedName string `json:"qualified_name,omitempty"`
	// SignedAs is what a signature calls the function, where that is its name as the linker spells it.
	SignedAs string `json:"-"`
	// CalledAs is, for a frame with no Function, the name that its caller's call went to.
	CalledAs string `json:"called_as,omitempty"`
	*Folding
	Entry  *Address `json:"entry,omitempty"`
	Offset *Offset  `json:"offset,omitempty"`
	Module string   `json:"module,omitempty"`
	// ModuleAddress is the pc as the module's own file numbers it, which is what addr2line takes.
	ModuleAddress *Address `json:"module_address,omitempty"`
	File          string   `json:"file,omitempty"`
	// Directory is where the compiler ran, if File is relative to it.
	Directory string `json:"directory,omitempty"`
	Line      int    `json:"line,omitempty"`
	Inlined   bool   `json:"inlined"`
	// TailCall says that the function has left by a jump, and so has no frame on the stack.
	TailCall bool   `json:"tail_call,omitempty"`
	Method   Method `json:"method,omitempty"`
	Trust    Trust  `json:"trust,omitempty"`
	Role     Role   `json:"role,omitempty"`
	// Interpreter says that it is one of the native frames which run the report's scripts.
	Interpreter bool `json:"interpreter,omitempty"`
	// MayFollowGap says that calls may be missing between this frame and the one before it.
	MayFollowGap bool `json:"may_follow_gap,omitempty"`
	// Mismatch says that the names come from a file of another build.
	Mismatch bool `json:"mismatch,omitempty"`
	// Unproved says that they come from a file that may have been built again since the crash.
	Unproved bool `json:"unproved,omitempty"`
	*Particulars
	ZOSFrame
}

// Python is the Language of a frame of Python code.
const Python = "python"

// IsScript reports whether an interpreter runs the frame, so that it has no machine code of its own.
func (f *Frame) IsScript() bool { return f.Language == Python }

// HasScript reports whether an interpreter runs any of frames.
func HasScript(frames []*Frame) bool { return slices.ContainsFunc(frames, (*Frame).IsScript) }

// Folding is given where several functions share a frame's code, and its caller does not tell which one it is.
type Folding struct {
	// Alternatives are those other than the frame's Function.
	Alternatives []string `json:"alternatives,omitempty"`
	// FollowsFromCaller says that the caller calls only one of them, so that its name stands for the right one.
	FollowsFromCaller bool `json:"-"`
}

// Particulars are what one frame has that others at its pc do not. They are given on request.
type Particulars struct {
	SP *Address `json:"sp,omitempty"`
	// Explanation says how the frame was found.
	Explanation string     `json:"explanation,omitempty"`
	Arguments   []Variable `json:"arguments,omitempty"`
	Locals      []Variable `json:"locals,omitempty"`
}

// Variable has a Value, or says why that is Unavailable.
type Variable struct {
	Name        string `json:"name"`
	Type        string `json:"type,omitempty"`
	Value       string `json:"value,omitempty"`
	Unavailable string `json:"unavailable,omitempty"`
	// MayBeUnset says that no line has run since its declaration, so that Value may be what was there before.
	MayBeUnset bool `json:"may_be_unset,omitempty"`
}

// Method is how a frame was found from the one it called.
type Method string

// The values of Method.
const (
	ByContext  Method = "context"
	BySignal   Method = "signal"
	ByCFI      Method = "cfi"
	ByChain    Method = "chain"
	ByPrologue Method = "prologue"
	ByScan     Method = "scan"
	ByReport   Method = "report"
	// ByInterpreter is for a script's frame whose native one was not found.
	ByInterpreter Method = "interpreter"
)

// FindsStopped reports whether a frame that was found so can be at any instruction, and not only at a call.
func (m Method) FindsStopped() bool { return m == ByContext || m == BySignal }

// Trust is the weakest step between the top of the stack and a frame.
type Trust string

// The values of Trust.
const (
	Exact   Trust = "exact"
	Derived Trust = "derived"
	Guessed Trust = "guessed"
)

// Weakest returns the lesser of two trusts.
func (t Trust) Weakest(other Trust) Trust {
	if t == Exact || other == Guessed {
		return other
	}
	return t
}

// Role is the part that a frame plays.
type Role string

// The values of Role.
const (
	// Program frames are all but the following, so a library's too.
	Program Role = "program"
	// Startup frames call main or a thread's function.
	Startup Role = "startup"
	// Runtime frames report a failure, or handle a fault.
	Runtime Role = "runtime"
	// Trampoline is the frame that a signal handler returns to.
	Trampoline Role = "signal"
)
