package golang

import (
	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

const (
	signalHandler = "runtime.sigtramp"
	preemption    = "runtime.asyncPreempt"
)

// usualName is for ELFv1, where the signal handler's name belongs to its descriptor, and its code has a private one.
func (r runtime) usualName(function string) string {
	if function == "sigtramp" && r.CPU.MayHaveDescriptors {
		return signalHandler
	}
	return function
}

// function is what Go's table says of the one that holds a pc.
type function struct {
	name      string
	frameSize int64
	// isTopFrame says that the runtime's own tracebacks end in it, and writesSP that it sets the stack pointer in a way that the table does not follow.
	isTopFrame, writesSP bool
}

// readsClock reports whether the function changes stacks in order to ask the vDSO for the time.
func (f function) readsClock() bool {
	return f.writesSP && (f.name == "runtime.nanotime1" || f.name == "runtime.walltime" || f.name == "time.now")
}

// functionAt returns false for code that is not Go's.
func (r runtime) functionAt(addr uint64) (function, bool) {
	m := r.Modules.At(addr)
	if m == nil || m.File() == nil {
		return function{}, false
	}
	addr -= m.Bias()
	found, ok := m.GoFunction(addr)
	if !ok {
		return function{}, false
	}
	f := function{name: r.usualName(found.Name), frameSize: found.FrameSize(addr), isTopFrame: found.IsTopFrame(), writesSP: found.WritesSP()}
	// On some CPUs the table adds what this function takes of the other stack.
	if f.name == callToC && r.CPU.Link != arch.NoReg {
		f.frameSize = min(f.frameSize, abis[r.CPU.Name].leastFrame)
	}
	return f, true
}

func (r runtime) unwindRow(addr uint64) (*cfi.Row, bool) {
	f, ok := r.functionAt(addr)
	if !ok {
		return nil, false
	}
	return rowOf(r.CPU, f), true
}

// rowOf states a Go function's frame as call frame information. It is nil where the table cannot say.
// Go's own .debug_frame has the same sizes, but knows nothing of the runtime's special functions.
func rowOf(cpu *arch.Arch, f function) *cfi.Row {
	abi := abis[cpu.Name]
	row := ordinaryRow(cpu, f.frameSize)
	if frame, isKnown := armFrames[f.name]; isKnown && cpu.Name == "arm" {
		return frame.row(cpu)
	}
	switch f.name {
	case signalHandler:
		// It is marked as a top frame, but it returns to a signal trampoline like any handler.
		if abi.handlerHasCFrame {
			return nil
		}
	case callbackEntry:
		// Its callers need the registers that it saves, and only its code says where.
		return nil
	case "runtime.systemstack", "runtime.morestack", callToC, callbackFromC:
		row.SwitchesStack = true
	case "runtime.sigpanic", preemption:
		// The signal handler made it look as if the interrupted code had called, after it had pushed that code's link register.
		row.Signal = true
		if cpu.Link != arch.NoReg {
			callerSP := &row.Saved[0]
			callerSP.Offset = abi.leastFrame
			row.Saved = append(row.Saved, cfi.SavedReg{Reg: cpu.Link, Rule: cfi.Rule{Kind: cfi.AtCFA}})
		}
	case "runtime.mcall":
		// The goroutine that called has left this thread.
		row.Return = cfi.Rule{}
	default:
		switch {
		case f.isTopFrame:
			row.Return = cfi.Rule{}
		case f.readsClock():
			row.SwitchesStack = true
		case f.writesSP:
			return nil
		}
	}
	return row
}

// ordinaryRow has the rule for the stack pointer first.
func ordinaryRow(cpu *arch.Arch, frameSize int64) *cfi.Row {
	row := &cfi.Row{
		CFA:    cfi.Rule{Kind: cfi.RegOffset, Source: cpu.SP, Offset: frameSize},
		Return: cfi.Rule{Kind: cfi.AtCFA, Offset: -frameSize},
		Saved:  []cfi.SavedReg{{Reg: cpu.SP, Rule: cfi.Rule{Kind: cfi.CFAOffset}}},
	}
	if cpu.Link == arch.NoReg {
		pushed := int64(cpu.WordSize)
		row.CFA.Offset += pushed
		row.Return.Offset = -pushed
	} else if frameSize == 0 {
		row.Return = cfi.Rule{Kind: cfi.RegOffset, Source: cpu.Link}
	}
	// Go code preserves no register but the goroutine's.
	for reg := range (cpu.Preserved &^ abis[cpu.Name].goroutine).All {
		row.Saved = append(row.Saved, cfi.SavedReg{Reg: reg})
	}
	return row
}
