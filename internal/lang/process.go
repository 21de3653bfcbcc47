package lang

import (
	"iter"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// MaxMessage bounds a text that is taken from a dump, in bytes.
const MaxMessage = 2048

// Process is all that a runtime may look at.
type Process struct {
	Dump    *core.Dump
	CPU     *arch.Arch
	Modules *module.Set
	// Words reads the dump's memory, and the files' constants where the dump lacks those.
	Words *memory.Words
	// Thread returns the i'th of Dump.Threads, which is walked and named when it is first asked for. The one that crashed is the first.
	Thread func(i int) *Thread
	// Frames returns the i'th thread's physical frames, with no names or registers. It costs nothing for a thread that is shown.
	Frames func(i int) []*walk.Frame
	// ParkedStack walks and names a stack from the registers that a runtime has saved, and says how many frames it has walked.
	// Equal stacks are one pointer.
	ParkedStack func(saved *core.Thread) (stack *symbolize.Stack, walked int)
}

// NewProcess returns one whose Thread and Frames are not set yet.
func NewProcess(dump *core.Dump, modules *module.Set) *Process {
	return &Process{Dump: dump, CPU: dump.Arch, Modules: modules, Words: &memory.Words{Layout: dump.Arch.Layout, Reader: modules}}
}

// ModuleOf returns the module that holds a frame's code, or nil. A nil Process has none.
func (p *Process) ModuleOf(frame *report.Frame) *module.Module {
	if p == nil || frame.PC == nil {
		return nil
	}
	return p.Modules.At(uint64(*frame.PC))
}

// Int32At returns zero for what cannot be read. It serves where zero fails the checks that follow.
func (p *Process) Int32At(addr uint64) int64 {
	var stored [4]byte
	if p.Words.Read(stored[:], addr) != nil {
		return 0
	}
	return int64(int32(p.CPU.Order.Uint32(stored[:])))
}

// Text returns size bytes, but at most one more than MaxMessage. It returns nothing if they cannot be read.
func (p *Process) Text(addr, size uint64) string {
	data := make([]byte, min(size, MaxMessage+1))
	if p.Words.Read(data, addr) != nil {
		return ""
	}
	return string(data)
}

// CString is Text for a string that ends with a NUL.
func (p *Process) CString(addr uint64) string {
	text, isWhole := memory.CString(p.Words, addr, MaxMessage+1)
	if !isWhole && len(text) <= MaxMessage {
		return ""
	}
	return text
}

// FunctionAt returns the source name of the function that starts at addr, or that a stub there leads to; or nothing.
func (p *Process) FunctionAt(addr uint64) string {
	return symbolize.FunctionName(p.Modules.Callee(addr))
}

// UnfinishedCall returns the system call that a thread is in where it was stopped. The last two arguments are as in arch.Stopped.
func (p *Process) UnfinishedCall(context *arch.Context, saved arch.SavedCall, tookSignal bool) (arch.SystemCall, bool) {
	port := p.Dump.Port()
	return port.UnfinishedCall(p.CPU, arch.Stopped{
		Context: context, Saved: saved, Code: p.Modules.Code, Stack: p.Words,
		IsEmulated: p.Dump.OmitsSiginfo, TookSignal: tookSignal, InHiddenVDSO: p.Dump.HiddenVDSO.Contains(context.PC),
	})
}

// PointerAlign is the least distance between two pointers in memory.
func (p *Process) PointerAlign() uint64 { return min(uint64(p.CPU.WordSize), p.CPU.StackAlign) }

// Slots yields the addresses of the words in some frames.
func (p *Process) Slots(frames Frames) iter.Seq[uint64] {
	const maxFrameSize = 16 << 10
	return func(yield func(uint64) bool) {
		for _, frame := range frames {
			if frame.SP == 0 {
				continue
			}
			end := min(frame.CFA, frame.SP+maxFrameSize)
			for slot := frame.SP; slot < end; slot += p.PointerAlign() {
				if !yield(slot) {
					return
				}
			}
		}
	}
}

// ValuesIn returns the distinct values in some frames' registers and words. A word can be stale.
func (p *Process) ValuesIn(frames Frames) []uint64 {
	values := frames.RegisterValues()
	for slot := range p.Slots(frames) {
		values = append(values, p.Words.Field(slot, 0))
	}
	slices.Sort(values)
	return slices.Compact(values)
}
