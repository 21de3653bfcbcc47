package module

import (
	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/format/gotable"
)

// GoTable returns the table of the module's Go functions, or nil.
func (m *Module) GoTable() *gotable.Table {
	if !m.goTableRead && m.File() != nil {
		m.goTableRead, m.goTable = true, gotable.Read(m.file)
	}
	return m.goTable
}

// goRow states a Go function's frame as call frame information. It is nil where the table cannot say.
// Go's own .debug_frame has the same sizes, but knows nothing of the runtime's special functions.
func goRow(cpu *arch.Arch, f gotable.Func, addr uint64) *cfi.Row {
	size, word := f.FrameSize(addr), int64(cpu.WordSize)
	row := &cfi.Row{
		CFA:    cfi.Rule{Kind: cfi.RegOffset, Source: cpu.SP, Offset: size},
		Return: cfi.Rule{Kind: cfi.AtCFA, Offset: -size},
		Saved:  []cfi.SavedReg{{Reg: cpu.SP, Rule: cfi.Rule{Kind: cfi.CFAOffset}}},
	}
	if cpu.Link == arch.NoReg {
		row.CFA.Offset, row.Return.Offset = size+word, -word
	} else if size == 0 {
		row.Return = cfi.Rule{Kind: cfi.RegOffset, Source: cpu.Link}
	}
	for reg := range (cpu.Preserved &^ cpu.Go.Goroutine).All {
		row.Saved = append(row.Saved, cfi.SavedReg{Reg: reg})
	}
	switch f.Name {
	case "runtime.sigtramp": // marked as a top frame, but it returns to a signal trampoline like any handler
		if cpu.Go.CFrameInHandler {
			return nil
		}
	case "runtime.systemstack", "runtime.morestack", "runtime.asmcgocall":
		row.LeavesGoroutine = true
	case "runtime.sigpanic", "runtime.asyncPreempt":
		// The signal handler made it look as if the interrupted code had called, after putting its link register away.
		if row.Signal = true; cpu.Link != arch.NoReg {
			row.Saved[0].Offset = cpu.Go.LeastFrame
			row.Saved = append(row.Saved, cfi.SavedReg{Reg: cpu.Link, Rule: cfi.Rule{Kind: cfi.AtCFA}})
		}
	case "runtime.mcall": // the goroutine that called is no longer this thread's
		row.Return = cfi.Rule{}
	default:
		if f.IsTopFrame() {
			row.Return = cfi.Rule{}
		} else if f.WritesSP() {
			return nil
		}
	}
	return row
}
