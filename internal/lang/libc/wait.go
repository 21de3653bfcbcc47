package libc

import (
	"fmt"
	"iter"

	"corestack/internal/arch"
	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// waits tells what the threads of a Linux process wait for.
type waits struct {
	*lang.Process
	port    arch.Port
	threads *threadTable
	tracer  *tracer
	// symbols and functions are the names that have been looked up.
	symbols   map[report.Address]string
	functions map[uint64]string
	scratch   struct {
		data   [4 * maxInts]byte
		values [maxInts]uint32
	}
}

func newWaits(process *lang.Process) *waits {
	return &waits{
		Process:   process,
		port:      process.Dump.Port(),
		threads:   newThreadTable(process),
		tracer:    newTracer(process),
		symbols:   map[report.Address]string{},
		functions: map[uint64]string{},
	}
}

// blocked is a thread in a system call.
type blocked struct {
	arch.SystemCall
	// thread is its index in the dump, and frame that of the physical frame which made the call.
	thread, frame int
	regs          *arch.Regs
	inThumb       bool
}

// of is lang.Runtime.WaitOf.
func (w *waits) of(thread int) *report.Wait {
	call, isInCall := w.callOf(thread)
	if !isInCall {
		return w.spinning(thread)
	}
	wait := w.waitIn(call)
	if wait != nil && wait.Address != nil {
		wait.Symbol = w.symbolAt(*wait.Address)
	}
	return wait
}

// callOf returns the call that a thread is in. If the process died in a signal handler, that is the call which the signal interrupted.
func (w *waits) callOf(index int) (blocked, bool) {
	thread := &w.Dump.Threads[index]
	if thread.PCLost || w.port.Calls == nil {
		return blocked{}, false
	}
	hasDied := index == 0 && w.Dump.Signal.Name != ""
	if call, ok := w.UnfinishedCall(&thread.Context, thread.Call, hasDied); ok {
		return blocked{SystemCall: call, thread: index, regs: &thread.Regs, inThumb: thread.InThumb}, true
	}
	// Any other thread's handler may yet leave the wait.
	if !hasDied {
		return blocked{}, false
	}
	for i, frame := range w.Thread(0).Frames {
		if frame.Method != report.BySignal || frame.Trust == report.Guessed {
			continue
		}
		if call, ok := w.UnfinishedCall(&frame.Context, arch.SavedCall{}, true); ok {
			return blocked{SystemCall: call, frame: i, regs: &frame.Regs, inThumb: frame.InThumb}, true
		}
	}
	return blocked{}, false
}

// spinning returns the wait of a thread that is in pthread_spin_lock, whose lock records no owner; otherwise nil.
func (w *waits) spinning(thread int) *report.Wait {
	if w.functionAt(w.Dump.Threads[thread].PC) != "pthread_spin_lock" {
		return nil
	}
	return &report.Wait{What: report.Mutex}
}

// symbolAt returns the variable that holds addr, with an offset unless it starts there; or nothing.
func (w *waits) symbolAt(addr report.Address) string {
	symbol, isKnown := w.symbols[addr]
	if isKnown {
		return symbol
	}
	if variable, ok := w.Modules.VariableAt(uint64(addr)); ok {
		symbol = symbolize.FunctionName(variable.Name())
		if offset := uint64(addr) - variable.Start; offset != 0 {
			symbol += fmt.Sprintf("+%#x", offset)
		}
	}
	w.symbols[addr] = symbol
	return symbol
}

// innermostNames yields the plain names of the functions that lead to a call, innermost first, as far as they are certain.
func (w *waits) innermostNames(call blocked) iter.Seq[string] {
	// The C library makes a call at most this many frames below the program.
	const maxLibraryFrames = 6
	return func(yield func(string) bool) {
		frames := w.Frames(call.thread)
		for i := call.frame; i < min(len(frames), call.frame+maxLibraryFrames); i++ {
			frame := frames[i]
			if frame.IsTrampoline || frame.Trust == report.Guessed || !yield(w.functionAt(frame.Lookup)) {
				return
			}
		}
	}
}

// functionAt returns a plain name from the symbol table, which costs much less than naming a frame; or nothing.
func (w *waits) functionAt(addr uint64) string {
	name, isKnown := w.functions[addr]
	if isKnown {
		return name
	}
	if m := w.Modules.At(addr); m != nil && m.File() != nil {
		symbol, _ := m.Symbols().At(addr - m.Bias())
		name = lang.PlainName(symbolize.FunctionName(symbol.Name))
	}
	w.functions[addr] = name
	return name
}

// maxInts is the most that ints reads: the start of a condition.
const maxInts = 10

// ints reads the count 32-bit integers at addr. They last until the next call.
func (w *waits) ints(addr uint64, count int) ([]uint32, bool) {
	data := w.scratch.data[:4*count]
	if w.Dump.Memory.Read(data, addr) != nil {
		return nil, false
	}
	values := w.scratch.values[:count]
	for i := range values {
		values[i] = w.CPU.Order.Uint32(data[4*i:])
	}
	return values, true
}
