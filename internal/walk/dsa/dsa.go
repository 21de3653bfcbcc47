// Package dsa walks the stacks of z/OS tasks, whose frames are called dynamic
// storage areas (DSAs). The linkage is chosen for each frame, since one stack
// can mix three kinds:
//
//   - XPLINK frames lie on a stack that grows down, and R4 points to them (down.go).
//   - Standard Language Environment (LE) frames lie on a stack that grows up, and R13 points to them (up.go).
//   - Plain save areas lie anywhere, and are chained from R13 as standard frames are.
//
// A frame is either stopped, so that its registers are known and it may be at any
// instruction, or a caller, which is known only by its DSA and its return address.
//
// A comment beside an offset gives IBM's name for the field, where that is confirmed.
package dsa

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// Frame is one active routine.
type Frame struct {
	// PC is the PSW's address in a frame that was stopped, and the return address in a caller.
	PC uint64
	// Instruction is the call, or the instruction that failed or is about to run.
	Instruction           uint64
	HasPC, HasInstruction bool
	// DSA is R4 or R13 as it stands; zero if unknown.
	DSA    uint64
	Format report.DSAFormat
	Mode   mvs.Mode
	// Routine is nil if it is not known.
	Routine *le.Routine
	// Condition is the one that interrupted this frame, if any.
	Condition *le.Condition

	Method       report.Method
	Trust        report.Trust
	MayFollowGap bool
}

// Place is the address that says which code the frame is in.
func (f *Frame) Place() uint64 {
	const shortestCall = 2
	if f.HasInstruction || !f.HasPC {
		return f.Instruction
	}
	return f.PC - shortestCall // a return address may lie just past the end of its routine
}

// Stack is the result of one walk.
type Stack struct {
	// Frames come innermost first.
	Frames []Frame
	Stop   report.Stop
	Detail string
	// Source held the registers, and WaitsIn is the system call that the first frame made, if any.
	Source  report.RegisterSource
	WaitsIn string
	// State is what the walk started from, or nil.
	State *mvs.State
}

// knownRoutines counts the frames whose routines are known. Walks are compared by it.
func (s *Stack) knownRoutines() int {
	count := 0
	for i := range s.Frames {
		if s.Frames[i].Routine != nil {
			count++
		}
	}
	return count
}

// isComplete reports whether a walk reached the bottom of the stack, through at least one known routine.
func (s *Stack) isComplete() bool {
	return s.Stop == report.Outermost && s.knownRoutines() > 0
}

// markDerived lowers the trust in a walk from registers that need not be the program's own.
func (s *Stack) markDerived() {
	for i := range s.Frames {
		s.Frames[i].Trust = s.Frames[i].Trust.Weakest(report.Derived)
	}
}

const (
	// maxFrames is shared by all the tasks. Once it is spent, each further task gets reservedFrames.
	maxFrames      = 1_000_000
	reservedFrames = 256
)

// Walker walks the tasks of one address space. It is not safe for concurrent use.
type Walker struct {
	*mvs.Storage
	code *le.Code
	// text is where instructions are read. It may have code that the dump lacks.
	text    *mvs.Storage
	modules core.LoadModules
	// framesLeft is what remains of maxFrames.
	framesLeft int
}

// New returns a Walker for the tasks of space.
func New(space *core.AddressSpace, code *le.Code) *Walker {
	return &Walker{Storage: space.Storage, code: code, text: code.Storage(), modules: space.Modules, framesLeft: maxFrames}
}

// Walk returns a task's frames, from the set of registers that gives the best walk.
func (w *Walker) Walk(task *core.Task) Stack {
	var stack Stack
	if task.Failure != nil {
		stack = w.walkFailedTask(task)
	} else {
		stack = w.bestWalk(task, task.States)
	}
	w.framesLeft -= len(stack.Frames)
	return stack
}

// walkFailedTask walks from the state at the error.
func (w *Walker) walkFailedTask(task *core.Task) Stack {
	failure := w.walkFrom(task, task.Failure)
	if failure.knownRoutines() > 0 {
		return failure
	}

	// A system service that fails has registers of its own. Those of the program that called it are in another state.
	isAtFailure := func(s core.TaskState) bool { return s.Address == task.Failure.Address }
	others := slices.DeleteFunc(slices.Clone(task.States), isAtFailure)
	program := w.bestWalk(task, others)
	if program.knownRoutines() == 0 {
		return failure
	}
	program.Frames[0].MayFollowGap = true
	failure.Frames = append(failure.Frames[:1], program.Frames...)
	failure.Stop = program.Stop
	failure.Detail = program.Detail
	return failure
}

// bestWalk returns the first walk from these states that is complete, or else the one with the most known routines.
func (w *Walker) bestWalk(task *core.Task, states []core.TaskState) Stack {
	const maxTried = 32
	best := Stack{Stop: report.UnreadableMemory, Detail: "the dump holds no registers for this task"}
	for i := range min(len(states), maxTried) {
		stack := w.walkFrom(task, &states[i])
		if stack.isComplete() {
			return stack
		}
		if i == 0 || stack.knownRoutines() > best.knownRoutines() {
			best = stack
		}
	}
	if task.LacksStates && best.knownRoutines() == 0 {
		best.markDerived() // the task may stand in a system service, far from its program
	}
	return best
}
