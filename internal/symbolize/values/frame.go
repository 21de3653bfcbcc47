package values

import (
	"errors"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/debuginfo"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// frame is a physical frame, as its variables' locations see it.
type frame struct {
	*site
	*walk.Frame
	*walk.Activation
	stack *walk.Stack
	index int
	scope debuginfo.Scope
}

const (
	// maxDetours bounds the frame bases and entry values for one variable, which can refer to each other.
	maxDetours = 64
	// maxStray leaves alone the heap that a stack may be carved from.
	maxStray = 1024
)

var (
	errNotSaved = errors.New("its register was not saved")
	errBelow    = errors.New("outside the frame")
	errNoBase   = errors.New("the frame's address is not known")
)

// frame is nil for one that has no debug information.
func (r *Reader) frame(thread *core.Thread, stack *walk.Stack, index int) *frame {
	if index >= len(stack.Activations) {
		return nil
	}
	f := &frame{Frame: stack.Frames[index], Activation: &stack.Activations[index], stack: stack, index: index}
	f.scope = r.scopeAt(f.Lookup)
	if len(f.scope.Calls) == 0 {
		return nil
	}
	f.site = &site{Reader: r, thread: thread, module: r.modules.At(f.Lookup), owner: f.function(), running: f}
	return f
}

func (f *frame) function() debuginfo.Node { return f.scope.Calls[len(f.scope.Calls)-1] }

// address is where location lists are read. A caller's is the last byte of its call, where gcc has already dropped what the call destroys.
func (f *frame) address() uint64 {
	if f.Stopped {
		return f.PC - f.module.Bias()
	}
	return f.PC - 1 - f.module.Bias()
}

// isBelow reports whether addr lies in the stack below the frame, where gcc for m68k can say that an argument is.
func (f *frame) isBelow(addr uint64) bool {
	return f.Stack.Contains(addr) && addr+f.dump.Arch.RedZone < f.SP && f.SP-addr < maxStray
}

// Read serves the frame's locations.
func (f *frame) Read(p []byte, addr uint64) error {
	if f.isBelow(addr) {
		return errBelow
	}
	return f.words.Read(p, addr)
}

func (r *Reader) mayDetour() bool {
	r.detours++
	return r.detours <= maxDetours
}

// isLeaving reports whether the frame stopped at its return, with its frame pointer given back.
func (f *frame) isLeaving() bool {
	inst, _ := f.dump.Arch.DecodeAt(arch.CodePointer(f.Lookup, f.InThumb), f.modules.Code)
	return inst.Flow == arch.Return && !f.dump.Arch.BuildsFrameAtOnce
}

// register returns the bytes that a value of this size has in a register. widened says that they are in the register's own format.
func (f *frame) register(number, size uint64) (stored []byte, widened bool, err error) {
	cpu, port := f.dump.Arch, f.dump.Port()
	if bank := port.FloatBank; number-bank.First < bank.Count {
		// Only the innermost frame's are in the dump.
		if f.Method != report.ByContext || f.Trust != report.Exact || f.thread.Floats == nil {
			return nil, false, errNotSaved
		}
		c := cpu.Cursor(f.thread.Floats())
		c.Seek(bank.Offset + (number-bank.First)*bank.Size)
		if stored = c.Bytes(bank.Size); size > uint64(len(stored)) {
			return nil, false, errNotSaved
		} else if bank.Widens {
			return stored, true, nil
		}
		return stored[:size], false, nil
	}
	reg := arch.Column(number)
	value, known := f.Regs.Get(reg)
	isFloat := slices.Contains(port.Floats, reg)
	if !known || size > uint64(cpu.WordSize) || cpu.Names.Of(reg) == "" && (!isFloat || cpu.WordSize != 8) {
		return nil, false, errNotSaved
	}
	if isFloat {
		value >>= 64 - 8*size // a short value lies at the left
	}
	return f.encode(value, size), false, nil
}
