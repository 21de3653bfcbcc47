package crash

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
	"corestack/internal/symbolize/values"
	"corestack/internal/walk"
)

// Details ask for more than a report has by default.
type Details struct{ Registers, Values, Explanations bool }

// A thread's innermost maxDetailed frames get details. Once all threads together have maxAllDetailed, each further one gets reservedDetailed.
const (
	maxDetailed      = 10_000
	maxAllDetailed   = 100_000
	reservedDetailed = 32
)

// request returns what a walk must keep, after earlier ones have kept this many frames.
func (d Details) request(kept int) walk.Request {
	if !d.Values && !d.Explanations {
		return walk.Request{}
	}
	return walk.Request{Keep: min(maxDetailed, max(maxAllDetailed-kept, reservedDetailed)), Verify: d.Values, Explain: d.Explanations}
}

// particularize makes the frames that have activations each its own, and fills them in. variables may be nil.
func (d Details) particularize(cpu *arch.Arch, frames []*report.Frame, thread *core.Thread, stack *walk.Stack, variables *values.Reader) {
	for i, a := range stack.Activations {
		calls := frames[:1+slices.IndexFunc(frames, func(f *report.Frame) bool { return !f.Inlined })]
		frames = frames[len(calls):]
		for j := range calls {
			calls[j] = new(*calls[j])
			calls[j].Particulars = &report.Particulars{}
		}
		if outer := calls[len(calls)-1]; d.Explanations {
			if outer.Explanation = a.How; a.Regs.Known.Has(cpu.SP) && !a.SPIsFloor {
				outer.SP = new(report.Address(a.Regs.Value[cpu.SP]))
			}
		}
		if variables != nil {
			variables.Fill(thread, stack, i, calls)
		}
	}
}

func listRegisters(names arch.RegisterNames, context *arch.Context, hasPC bool) (list report.Registers) {
	for reg := range context.Regs.Known.All {
		if name := names.Of(reg); name != "" && name != names.PC {
			list = append(list, report.Register{Name: name, Value: report.Address(context.Regs.Value[reg])})
		}
	}
	if hasPC {
		list = append(list, report.Register{Name: names.PC, Value: report.Address(context.PC)})
	}
	return list
}

func threadRegisters(dump *core.Dump, thread *core.Thread) report.Registers {
	list := listRegisters(dump.Arch.Names, &thread.Context, !thread.PCLost)
	for _, status := range dump.Port().Status {
		if size := dump.Arch.WordSize; thread.Record != nil && len(thread.Record()) >= (status.Word+1)*size {
			list = append(list, report.Register{Name: status.Name, Value: report.Address(dump.Arch.Word(thread.Record(), status.Word))})
		}
	}
	return list
}

func zosRegisters(state *mvs.State) report.Registers {
	if state == nil {
		return nil
	}
	return listRegisters(arch.Named("psw", "r0-15"), &arch.Context{PC: state.Address, Regs: state.Regs}, true)
}

// addToTask takes a nil state for a text.
func (d Details) addToTask(thread *report.Thread, state *mvs.State) {
	if d.Registers {
		thread.Registers = zosRegisters(state)
	}
	for i := 0; d.Explanations && i < min(len(thread.Frames), maxDetailed); i++ {
		thread.Frames[i].Particulars = &report.Particulars{Explanation: howOnZOS(thread.Frames[i], thread.Frames[max(i, 1)-1])}
	}
}

func howOnZOS(frame, callee *report.Frame) string {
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

func (d Details) zosWarnings() []report.Warning {
	if !d.Values {
		return nil
	}
	return []report.Warning{report.ValuesLeftOut.Warn("a z/OS dump does not describe its variables; `corestack read` shows a frame's storage, at the DSA that --raw prints")}
}
