// Package cause says why a process crashed: the kind of failure, its message, and the instruction at fault.
package cause

import (
	"cmp"
	"iter"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/crash/role"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// FramesNeeded is how many activations a diagnosis looks at.
const FramesNeeded = 128

// Case is the crashed thread of an ELF core.
type Case struct {
	Dump    *core.Dump
	Modules *module.Set
	Stack   walk.Stack
	// Frames are the stack's, with their names and roles.
	Frames []*report.Frame
}

// frame is a physical frame.
type frame struct {
	*walk.Activation
	*walk.Frame
	// calls are the named frames that it stands for, and index is that of the first.
	calls []*report.Frame
	index int
}

func (f frame) outer() *report.Frame { return f.calls[len(f.calls)-1] }

type diagnosis struct {
	Case
	cpu    *arch.Arch
	words  *memory.Words
	frames []frame
}

// Diagnose completes crash, which has the signal. It returns the state at the original fault, or nil.
func Diagnose(c Case, crash *report.Crash) (original *arch.Context) {
	d := newDiagnosis(c)
	signal, culprit := c.Dump.Signal, 0
	if signal.Sender != c.Dump.Process.PID {
		crash.Sender = signal.Sender
	}
	// The oldest failure is the cause of the others.
	for i, f := range slices.Backward(d.frames) {
		if f.Method != report.BySignal {
			continue
		}
		if fault, ok := d.handledFault(i); ok {
			crash.Original = &report.Original{Fault: fault.Fault, Frame: new(f.index)}
			crash.Kind, crash.Instruction, original, culprit = fault.kind, fault.instruction, &f.Context, i
			break
		}
		if len(d.machinery(i)) > 0 && d.announced(i) != "" {
			culprit = i
			break
		}
	}
	if crash.Kind == "" && d.announced(culprit) == "" && slices.Contains(arch.FaultSignals, signal.Name) && !signal.Sent {
		fault := d.fault(0, signal)
		crash.Fault, crash.Kind, crash.Instruction = fault.Fault, fault.kind, fault.instruction
	}
	told := d.lastWords(culprit, crash.Original != nil)
	if crash.Message, crash.Exception = told.message, told.exception; signal.Name == arch.SIGABRT && crash.Sender == 0 {
		told.kind = cmp.Or(told.kind, report.Abort)
	}
	crash.Kind = cmp.Or(crash.Kind, told.kind, report.OtherSignal)
	if len(d.frames) > 0 {
		crash.Frame = role.Blame(c.Frames, d.frames[culprit].index)
	}
	return original
}

func newDiagnosis(c Case) *diagnosis {
	d := &diagnosis{Case: c, cpu: c.Dump.Arch, words: &memory.Words{Layout: c.Dump.Arch.Layout, Reader: c.Modules}}
	index := 0
	for i := range c.Stack.Activations[:min(len(c.Stack.Activations), FramesNeeded)] {
		count := 1 + slices.IndexFunc(c.Frames[index:], func(f *report.Frame) bool { return !f.Inlined })
		d.frames = append(d.frames, frame{Activation: &c.Stack.Activations[i], Frame: c.Stack.Frames[i], calls: c.Frames[index : index+count], index: index})
		index += count
	}
	return d
}

// machinery returns the frames from the i'th on that report one failure. The last may be inlined into the program's.
func (d *diagnosis) machinery(i int) []frame {
	end := i
	for end < len(d.frames) && d.frames[end].calls[0].Role == report.Runtime && (end == i || d.frames[end].Method != report.BySignal) {
		end++
	}
	return d.frames[min(i, end):end]
}

// announced returns the kind of failure that the machinery from the i'th frame on has a name for.
func (d *diagnosis) announced(i int) (kind report.Kind) {
	for _, f := range d.machinery(i) {
		for _, call := range f.calls {
			if said := role.Announces(call); said != "" && (kind == "" || kind == report.Abort) {
				kind = said
			}
		}
	}
	return kind
}

func (d *diagnosis) int32At(addr uint64) int64 {
	var stored [4]byte
	if d.words.Read(stored[:], addr) != nil {
		return 0
	}
	return int64(int32(d.cpu.Order.Uint32(stored[:])))
}

// slots yields the addresses of the words in some frames.
func (d *diagnosis) slots(frames []frame) iter.Seq[uint64] {
	const maxFrameSize = 16 << 10
	stride := min(uint64(d.cpu.WordSize), d.cpu.StackAlign)
	return func(yield func(uint64) bool) {
		for _, f := range frames {
			for slot := f.SP; f.SP != 0 && slot < min(f.CFA, f.SP+maxFrameSize); slot += stride {
				if !yield(slot) {
					return
				}
			}
		}
	}
}

// held returns the distinct values in some frames' registers and, with onStack, in their words. Words can be stale.
func (d *diagnosis) held(frames []frame, onStack bool) (values []uint64) {
	for _, f := range frames {
		for reg := range f.Regs.Known.All {
			values = append(values, f.Regs.Value[reg])
		}
	}
	if onStack {
		for slot := range d.slots(frames) {
			values = append(values, d.words.Field(slot, 0))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
