package zos

import (
	"corestack/internal/arch"
	"corestack/internal/format/mvs"
	"corestack/internal/lang/all"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/symbolize"
	"corestack/internal/target"
)

// These serve the threads of a dump and of a text alike.

// NewJudge returns one for the frames of z/OS.
func NewJudge(options target.Options) role.Judge {
	return role.Judge{Runtimes: all.Runtimes(nil, options.SkippedFrames...)}
}

// NewFailure returns one with no crash yet.
func NewFailure(thread report.Thread) target.Failure {
	return target.Failure{
		Thread:  thread,
		PlaceOf: func(i int) report.Place { return symbolize.ZOSPlace(thread.Frames[i]) },
		// A load module has nothing that tells one build from another.
		BuildOf: func(int) string { return "" },
	}
}

// AssignRoles marks Language Environment's frames at the bottom of a stack, and those above the fault that it is handling.
func AssignRoles(thread *report.Thread, fault int) {
	for i, frame := range thread.Frames {
		frame.Role = report.Program
		if i < fault && langenv.Owns(frame) {
			frame.Role = report.Runtime
		}
	}
	if thread.Stop != report.Outermost {
		return
	}
	for i := len(thread.Frames) - 1; i > fault && langenv.Owns(thread.Frames[i]); i-- {
		thread.Frames[i].Role = report.Startup
	}
}

// AddDetails takes a nil state for a text.
func AddDetails(thread *report.Thread, state *mvs.State, details target.Details) {
	if details.Registers {
		thread.Registers = registersOf(state)
	}
	if !details.Explanations {
		return
	}
	for i, frame := range thread.Frames[:min(len(thread.Frames), target.MaxDetailed)] {
		callee := thread.Frames[max(i-1, 0)]
		frame.Particulars = &report.Particulars{Explanation: howFound(frame, callee)}
	}
}

func registersOf(state *mvs.State) report.Registers {
	if state == nil {
		return nil
	}
	return target.Registers(arch.Named("psw", "r0-15"), &arch.Context{PC: state.Address, Regs: state.Regs}, true)
}

func howFound(frame, callee *report.Frame) string {
	switch {
	case frame.Method == report.ByReport:
		return "a row of the text's traceback"
	case frame.Method == report.ByContext && frame.Trust == report.Exact:
		return "the task's registers"
	case frame.Method == report.ByContext:
		return "--sp and --pc, or registers that may be stale"
	case frame.Method == report.BySignal:
		return "the machine state of a condition"
	case frame.Method == report.ByPrologue:
		return "the registers, since the last routine had no frame of its own"
	case callee.DSAFormat == report.Down:
		return "the size of the last XPLINK frame, and its saved R7"
	}
	return "the last save area's back chain, and the R14 saved there"
}

// DetailWarnings says which of the details cannot be had.
func DetailWarnings(details target.Details) []report.Warning {
	if !details.Values {
		return nil
	}
	return []report.Warning{report.ValuesLeftOut.Warn("a z/OS dump does not describe its variables; `corestack read` shows a frame's storage, at the DSA that --raw prints")}
}
