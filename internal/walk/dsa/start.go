package dsa

import (
	"fmt"

	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// walkFrom walks a task from one of its states.
func (w *Walker) walkFrom(task *core.Task, state *core.TaskState) Stack {
	systemCall := w.systemCallBefore(state)
	first := stoppedAt(&state.State, report.ByContext, report.Exact)
	if state.Source == report.FromLCA {
		// The LCA has only a stack pointer.
		first.HasPC = false
		first.HasInstruction = false
		first.regs = nil
	} else {
		first.Instruction = currentInstruction(task, state, systemCall != "")
	}

	t := newTrace(w, task, state)
	first.setStack(t.formatOf(&first), &state.Regs)
	stack := t.run(first)
	stack.Source = state.Source
	stack.State = &state.State
	if state != task.Failure {
		stack.WaitsIn = systemCall
	}
	return stack
}

// currentInstruction returns the address of the instruction that a state is in, or is about to run.
func currentInstruction(task *core.Task, state *core.TaskState, inSystemCall bool) uint64 {
	switch {
	case state.InProgramCall:
		return state.Address - programCallLength
	case inSystemCall:
		return state.Address - svcLength
	case state == task.Failure && failedInInstruction(task):
		return state.FailingInstruction()
	}
	return state.Address // it was interrupted between instructions
}

// failedInInstruction reports whether a task failed by one of its own instructions, and was not ended from outside.
func failedInInstruction(task *core.Task) bool {
	return task.Abend.IsProgramCheck() || !task.Abend.Occurred() || task.Failure.IsAbendCall()
}

// systemCallBefore names the SVC or PC instruction that a state follows. It is empty if there is none.
func (w *Walker) systemCallBefore(state *core.TaskState) string {
	const maxSVC = 0xff
	if state.InProgramCall {
		return fmt.Sprintf("PC %#x", state.Code)
	}
	instruction, err := w.Uint(state.Address-svcLength, svcLength)
	if state.Length != svcLength || state.Code > maxSVC {
		return ""
	}

	// An I/O or timer interruption leaves a code too, so the instruction must confirm
	// it. Where that is not dumped, only the code of a well-known service is believed.
	service := serviceName(state.Code)
	isSVC := instruction == svcInstruction(state.Code)
	if err != nil {
		isSVC = service != ""
	}
	switch {
	case !isSVC:
		return ""
	case service == "":
		return fmt.Sprintf("SVC %d", state.Code)
	}
	return fmt.Sprintf("SVC %d (%s)", state.Code, service)
}

// serviceName names the SVCs in which a task is often found. It is empty for any other.
func serviceName(svc uint64) string {
	switch svc {
	case 1:
		return "WAIT"
	case 6:
		return "LINK"
	case 13:
		return "ABEND"
	case 19:
		return "OPEN"
	case 47:
		return "STIMER"
	case 51:
		return "dump"
	case 56:
		return "ENQ"
	}
	return ""
}

// formatOf decides which stack a walk's first frame is on.
func (t *trace) formatOf(p *position) report.DSAFormat {
	if !p.isStopped() {
		return report.Down // the stack pointer is from the LCA, which only 64-bit XPLINK has
	}
	if t.code.Covering(p.Instruction) != nil {
		return report.Down
	}
	if t.nearestUpRoutine(p.Instruction) != nil {
		return report.Up
	}

	// The code is unknown, but LE notes which stack the thread last ran on.
	if env := t.environment(p.Mode); env != nil {
		if env.Down {
			return report.Down
		}
		return report.Up
	}
	_, followsXPLINKCall := t.liveCall(report.Down, p)
	if followsXPLINKCall && p.Mode == mvs.Mode64 {
		return report.Down
	}
	return report.Up
}
