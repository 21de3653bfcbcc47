// Package dsa walks the stacks of z/OS tasks. The linkage is chosen for each
// frame, since one stack can mix XPLINK, standard and plain save areas.
package dsa

import (
	"fmt"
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
	if f.HasInstruction || !f.HasPC {
		return f.Instruction
	}
	return f.PC - 2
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

// Walker walks the tasks of one address space. It is not safe for concurrent use.
type Walker struct {
	*mvs.Storage
	code    *le.Code
	modules core.LoadModules
	budget  int
}

// New returns a Walker for the tasks of space.
func New(space *core.AddressSpace, code *le.Code) *Walker {
	return &Walker{Storage: space.Storage, code: code, modules: space.Modules, budget: maxFrames}
}

// Walk returns a task's frames, from the set of registers that proves soundest.
func (w *Walker) Walk(task *core.Task) Stack {
	stack := w.walk(task)
	w.budget -= len(stack.Frames)
	return stack
}

func (w *Walker) walk(task *core.Task) Stack {
	if task.Failure == nil {
		return w.soundest(task, task.States)
	}
	failure := w.trace(task, task.Failure)
	if failure.merit() > 0 {
		return failure
	}
	// A system service that fails has registers of its own. The program that called it is elsewhere.
	others := slices.DeleteFunc(slices.Clone(task.States), func(s core.TaskState) bool { return s.Address == task.Failure.Address })
	program := w.soundest(task, others)
	if program.merit() == 0 {
		return failure
	}
	program.Frames[0].MayFollowGap = true
	failure.Frames, failure.Stop, failure.Detail = append(failure.Frames[:1], program.Frames...), program.Stop, program.Detail
	return failure
}

// soundest takes the first state that leads all the way, or else the one that leads through the most known routines.
func (w *Walker) soundest(task *core.Task, states []core.TaskState) Stack {
	const maxTried = 32
	best := Stack{Stop: report.UnreadableMemory, Detail: "the dump holds no registers for this task"}
	for i := range states[:min(len(states), maxTried)] {
		stack := w.trace(task, &states[i])
		if stack.Stop == report.Outermost && stack.merit() > 0 {
			return stack
		}
		if i == 0 || stack.merit() > best.merit() {
			best = stack
		}
	}
	if task.LacksStates && best.merit() == 0 {
		best.weaken() // it may stand in a system service, far from its program
	}
	return best
}

// weaken marks a walk from registers that need not be the program's own.
func (s *Stack) weaken() {
	for i := range s.Frames {
		s.Frames[i].Trust = s.Frames[i].Trust.Weakest(report.Derived)
	}
}

// merit counts the frames whose routines are known.
func (s *Stack) merit() (count int) {
	for i := range s.Frames {
		if s.Frames[i].Routine != nil {
			count++
		}
	}
	return count
}

func (w *Walker) trace(task *core.Task, state *core.TaskState) Stack {
	first := stoppedAt(&state.State, report.ByContext, report.Exact)
	first.HasPC = state.Source != report.FromLCA
	call := w.systemCall(state)
	switch failed := state == task.Failure; {
	case !first.HasPC:
		first.regs, first.HasInstruction = nil, false
	case call != "" && state.InProgramCall:
		first.Instruction = state.Address - 4
	case call != "":
		first.Instruction = state.Address - 2
	case failed && (task.Abend.IsProgramCheck() || !task.Abend.Occurred() || state.IsAbendCall()):
	default:
		first.Instruction = state.Address // it was interrupted between instructions
	}
	t := newTrace(w, task, state)
	first.setStack(t.formatOf(&first), &state.Regs)
	stack := t.run(first)
	stack.Source, stack.State = state.Source, &state.State
	if state != task.Failure {
		stack.WaitsIn = call
	}
	return stack
}

// systemCall names the SVC or PC instruction that a state follows, if it does.
func (w *Walker) systemCall(state *core.TaskState) string {
	const svc = 0x0a00
	if state.InProgramCall {
		return fmt.Sprintf("PC %#x", state.Code)
	}
	// An I/O or timer interruption leaves a code too, so the instruction must confirm it where it is dumped.
	instruction, err := w.Uint(state.Address-2, 2)
	if state.Length != 2 || state.Code > 0xff || err == nil && instruction != svc|state.Code {
		return ""
	}
	names := map[uint64]string{1: " (WAIT)", 6: " (LINK)", 13: " (ABEND)", 19: " (OPEN)", 47: " (STIMER)", 51: " (dump)", 56: " (ENQ)"}
	if err != nil && names[state.Code] == "" {
		return ""
	}
	return fmt.Sprintf("SVC %d%s", state.Code, names[state.Code])
}
