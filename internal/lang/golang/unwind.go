package golang

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// function is what Go's table says of the one that holds a pc.
type function struct {
	name      string
	frameSize int64
	// isTopFrame says that the runtime's own tracebacks end in it, and writesSP that it sets the stack pointer in a way that the table does not follow.
	isTopFrame, writesSP bool
}

func (r runtime) unwindRow(addr uint64) (*cfi.Row, bool) {
	m := r.Modules.At(addr)
	if m == nil || m.File() == nil {
		return nil, false
	}
	addr -= m.Bias()
	f, ok := m.GoFunction(addr)
	if !ok {
		return nil, false
	}
	return rowOf(r.CPU, function{name: f.Name, frameSize: f.FrameSize(addr), isTopFrame: f.IsTopFrame(), writesSP: f.WritesSP()}), true
}

// rowOf states a Go function's frame as call frame information. It is nil where the table cannot say.
// Go's own .debug_frame has the same sizes, but knows nothing of the runtime's special functions.
func rowOf(cpu *arch.Arch, f function) *cfi.Row {
	abi := abis[cpu.Name]
	row := ordinaryRow(cpu, f.frameSize)
	switch f.name {
	case "runtime.sigtramp":
		// It is marked as a top frame, but it returns to a signal trampoline like any handler.
		if abi.handlerHasCFrame {
			return nil
		}
	case "runtime.systemstack", "runtime.morestack", "runtime.asmcgocall":
		row.SwitchesStack = true
	case "runtime.sigpanic", "runtime.asyncPreempt":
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
		if f.isTopFrame {
			row.Return = cfi.Rule{}
		} else if f.writesSP {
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

// findGoroutine goes back from the thread's own stack, where the runtime and C code run, to where the goroutine left its own.
func (r runtime) findGoroutine(_ uint64, regs *arch.Regs) (walk.SavedContext, error) {
	words := &memory.Words{Layout: r.CPU.Layout, Reader: r.Dump.Memory}
	current, _ := regs.Get(abis[r.CPU.Name].goroutine.First())
	g := runningGoroutine(words, current)
	sp := words.Field(g, gSavedSP)
	if sp < words.Field(g, gStackLow) || sp >= words.Field(g, gStackHigh) {
		return walk.SavedContext{}, report.NoUnwindRule.Because("the Go runtime changed stacks here, and the goroutine cannot be found")
	}
	var saved walk.SavedContext
	saved.PC = words.Field(g, gSavedPC)
	saved.Regs.Set(r.CPU.SP, sp)
	if r.CPU.Link != arch.NoReg {
		link := words.Field(g, gSavedLink)
		if r.Modules.NotCode(link) {
			link = words.Field(g, gSavedLink+1)
		}
		saved.Regs.Set(r.CPU.Link, link)
	}
	function := r.Modules.Callee(r.Modules.Extent(saved.PC).Start)
	saved.IsPlaceholder = strings.HasPrefix(function, "runtime.systemstack_switch")
	return saved, nil
}

// runningGoroutine returns the g of the goroutine that a thread runs, given any g of that thread; or zero.
// Its place in the thread's record varies by release. But no other g but g0 has saved a state and points back at the thread.
func runningGoroutine(words *memory.Words, g uint64) uint64 {
	const searchedWords = 48
	thread := words.Field(g, gThread)
	if thread == 0 {
		return 0
	}
	for i := mSystemGoroutine + 1; i < searchedWords; i++ {
		other := words.Field(thread, i)
		if other == words.Field(thread, mSystemGoroutine) {
			continue
		}
		if words.Field(other, gThread) == thread && words.Field(other, gSavedPC) != 0 {
			return other
		}
	}
	return 0
}
