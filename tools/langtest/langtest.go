// Package langtest builds a process by hand, for the tests of the runtimes: its files' symbols, its memory and one stack.
package langtest

import (
	"debug/elf"
	"slices"
	"testing"

	"corestack/internal/arch"
	cpus "corestack/internal/arch/all"
	"corestack/internal/cause"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/lang/all"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
	"corestack/tools/fixture"
)

// The address space.
const (
	programAt, libraryAt = 0x10000, 0x20000
	heapAt               = 0x30000
	// StackAt is where the innermost frame lies. The stack takes StackSize bytes, and each frame FrameSize.
	StackAt   = 0x40000
	StackSize = 0x4000
	FrameSize = 0x100
)

// Process is one that is being built.
type Process struct {
	CPU *arch.Arch
	// Program is the executable, and Library is libc.so.6 unless a test renames it.
	Program, Library *Image

	t        *testing.T
	memory   memory.Block
	heapUsed uint64
}

// ForEachCPU runs a test with a new process for both word sizes and both byte orders.
func ForEachCPU(t *testing.T, test func(*testing.T, *Process)) {
	for _, name := range CPUs {
		t.Run(string(name), func(t *testing.T) { test(t, New(t, name)) })
	}
}

// New returns an empty process.
func New(t *testing.T, cpu arch.Name) *Process {
	p := &Process{t: t, memory: memory.Block{Start: programAt, Data: make([]byte, StackAt+StackSize-programAt)}}
	p.CPU = cpus.Arches[slices.IndexFunc(cpus.Arches, func(a *arch.Arch) bool { return a.Name == cpu })]
	p.Program = &Image{process: p, Name: "app", start: programAt}
	p.Library = &Image{process: p, Name: "libc.so.6", start: libraryAt}
	return p
}

// Word returns the address of a record's i'th word.
func (p *Process) Word(record uint64, i int) uint64 { return record + uint64(i*p.CPU.WordSize) }

// Put stores words from addr on.
func (p *Process) Put(addr uint64, words ...uint64) {
	for i, word := range words {
		p.CPU.PutWord(p.memory.From(p.Word(addr, i)), word)
	}
}

// PutInt stores an integer of this many bytes.
func (p *Process) PutInt(addr uint64, size int, value uint64) {
	encoder := fixture.Core{Order: p.CPU.Order.Standard()}
	p.PutText(addr, string(encoder.Ints(size, value)))
}

// PutText stores bytes.
func (p *Process) PutText(addr uint64, text string) { copy(p.memory.From(addr), text) }

// Page returns the address of a new page of zeros on the heap.
func (p *Process) Page() uint64 {
	p.heapUsed += pageSize
	return heapAt + p.heapUsed - pageSize
}

// Record returns a new page that starts with these words.
func (p *Process) Record(words ...uint64) uint64 {
	addr := p.Page()
	p.Put(addr, words...)
	return addr
}

// Text returns a new page that starts with this text.
func (p *Process) Text(text string) uint64 {
	addr := p.Page()
	p.PutText(addr, text)
	return addr
}

// Frame is one of the stack.
type Frame struct {
	// Symbol is that of its function, which is in the Program unless InLibrary is set. It may be empty.
	Symbol    string
	InLibrary bool
	// Registers are the values in the registers that calls preserve, and Words those in the frame's memory.
	Registers, Words []uint64
	// Interrupted says that a signal stopped the frame. Calls is where a caller's call goes.
	Interrupted bool
	Calls       uint64
}

// InLibrary returns frames of the Library that have nothing in them.
func InLibrary(symbols ...string) []Frame {
	frames := Frames(symbols...)
	for i := range frames {
		frames[i].InLibrary = true
	}
	return frames
}

// Frames returns frames of the Program that have nothing in them.
func Frames(symbols ...string) (frames []Frame) {
	for _, symbol := range symbols {
		frames = append(frames, Frame{Symbol: symbol})
	}
	return frames
}

// Result is a diagnosis.
type Result struct {
	*report.Crash
	Notes cause.Notes
	// Blamed is the function to blame.
	Blamed string
	Roles  []report.Role
}

// Abort diagnoses the process as one that these frames ended with SIGABRT.
func (p *Process) Abort(frames ...Frame) Result {
	return p.End(core.Signal{Name: arch.SIGABRT, Sent: true}, frames...)
}

// Fault diagnoses it as one whose innermost frame read through a null pointer.
func (p *Process) Fault(frames ...Frame) Result {
	return p.End(core.Signal{Name: arch.SIGSEGV, HasAddress: true}, frames...)
}

// End diagnoses it as one that ended by this signal.
func (p *Process) End(signal core.Signal, frames ...Frame) Result {
	physical := p.walk(frames)
	process := p.Open()
	process.Dump.Signal = signal
	names := symbolize.NewNames(process.Modules, true)
	names.Add(physical)
	stack := names.Stack(physical, len(frames))
	judge := role.Judge{Runtimes: all.Runtimes(process)}
	for _, span := range judge.Spans(stack.Frames, physical.Stop, signal.Name == arch.SIGABRT) {
		stack.SetRole(span.First, span.Limit, span.Role)
	}
	process.Thread = func(int) *lang.Thread { return lang.NewThread(stack) }

	result := Result{Crash: &report.Crash{Fault: signal.Fault()}}
	result.Notes = cause.Diagnose(process, judge, result.Crash)
	if result.Frame != nil {
		result.Blamed = stack.Frames[*result.Frame].Function
	}
	for _, frame := range stack.Frames {
		result.Roles = append(result.Roles, frame.Role)
	}
	return result
}

// walk returns what a walk of these frames would.
func (p *Process) walk(frames []Frame) walk.Stack {
	stack := walk.Stack{Stop: report.Outermost}
	for i, frame := range frames {
		image := p.Program
		if frame.InLibrary {
			image = p.Library
		}
		pc := image.Function(frame.Symbol)
		method := report.ByCFI
		if frame.Interrupted {
			method = report.BySignal
		}
		sp := uint64(StackAt + i*FrameSize)
		p.Put(sp, frame.Words...)
		activation := walk.Activation{
			SP: sp, CFA: sp + FrameSize, Stack: core.Mapping{Start: StackAt, End: StackAt + StackSize},
			Stopped: frame.Interrupted, Call: &arch.Inst{Target: frame.Calls},
		}
		preserved := slices.Collect(p.CPU.Preserved.All)
		for j, value := range frame.Registers {
			activation.Regs.Set(preserved[j], value)
		}
		stack.Frames = append(stack.Frames, &walk.Frame{PC: pc, Lookup: pc, Method: method, Trust: report.Exact})
		stack.Activations = append(stack.Activations, activation)
	}
	return stack
}

// Open writes the files, and returns the process as a runtime is given it.
func (p *Process) Open() *lang.Process {
	const code, data = elf.PF_R | elf.PF_X, elf.PF_R | elf.PF_W
	dump := &core.Dump{
		OS: arch.Linux, Arch: p.CPU, Memory: p.memory, Signals: &arch.LinuxSignals, Threads: []core.Thread{{ID: 1}},
		Signal: core.Signal{Name: arch.SIGABRT, Sent: true}, Process: core.Process{Entry: programAt + codeAt},
	}
	dir := p.t.TempDir()
	for _, m := range []*Image{p.Program, p.Library} {
		file := m.bytes()
		copy(p.memory.From(m.start), file[:dataAt])
		dump.Files = append(dump.Files, core.FileMapping{Start: m.start, End: m.start + imageSize, Path: fixture.Write(p.t, file, dir, m.Name)})
		dump.Mappings = append(dump.Mappings,
			core.Mapping{Start: m.start, End: m.start + dataAt, Permissions: code}, core.Mapping{Start: m.start + dataAt, End: m.start + imageSize, Permissions: data})
	}
	dump.Mappings = append(dump.Mappings, core.Mapping{Start: heapAt, End: StackAt + StackSize, Permissions: data})
	modules, err := module.NewSet(dump, module.Options{})
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(modules.Close)
	return lang.NewProcess(dump, modules)
}

// Expect fails the test unless a diagnosis has this kind and message, and blames this function.
func (r Result) Expect(t *testing.T, kind report.Kind, message, blamed string) {
	t.Helper()
	if r.Kind != kind || r.Message != message || r.Blamed != blamed {
		t.Errorf("got %s in %q with the message %q; want %s in %q with %q", r.Kind, r.Blamed, r.Message, kind, blamed, message)
	}
}
