// Package walk turns a thread's registers into physical frames. One loop
// serves every CPU: it tries the strategies in order, and one validator judges
// what each proposes. Every frame says how it was found, and every stack why it ended.
package walk

import (
	"math/bits"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/walk/flow"
)

const (
	maxFramesPerThread = 1_000_000
	// Once all threads together have maxFrames, each further one gets reservedFrames.
	maxFrames      = 8_000_000
	reservedFrames = 256
)

// Program is what a walk needs to know about the code of a process.
type Program interface {
	flow.Program
	// NotCode reports whether addr is known to hold no instruction.
	NotCode(addr uint64) bool
	// UnwindRow returns the call frame information for addr, or nil, and the bias of its file.
	UnwindRow(addr uint64) (*cfi.Row, uint64)
	// IsForced reports whether addr lies in a file that is used although it is another build.
	IsForced(addr uint64) bool
	// EntryPoint returns where the kernel started the file that holds addr, if it did.
	EntryPoint(addr uint64) (uint64, bool)
}

// Frame is one physical frame, less its registers.
type Frame struct {
	PC uint64
	// Lookup is the address to name the frame by: inside the call instruction, or the one that was stopped.
	Lookup uint64
	Method report.Method
	Trust  report.Trust
	// MayFollowGap says that frames may be missing between this one and the one before it.
	MayFollowGap bool
	// IsTrampoline says that a signal handler returns to this frame.
	IsTrampoline bool
}

// Stack is the result of one walk.
type Stack struct {
	// Frames come innermost first. Equal frames are one pointer.
	Frames []*Frame
	Stop   report.Stop
	// Detail says in words why the walk ended, unless it reached the outermost frame.
	Detail string
	// Activations go with the first frames, as many as were asked for.
	Activations []Activation
}

// Cut keeps only the innermost frames.
func (s *Stack) Cut(count int) {
	s.Frames, s.Activations = s.Frames[:count], s.Activations[:min(count, len(s.Activations))]
	s.Stop, s.Detail = report.Limit, report.TooManyFrames(count).Error()
}

// Walker walks the threads of one dump, working out what it can once for each
// address. It is not safe for concurrent use.
type Walker struct {
	// OnStack, if set, is given the memory of each frame.
	OnStack func(core.Mapping)

	cpu   *arch.Arch
	words *memory.Words
	// returnMask leaves the address in a saved return address.
	returnMask  uint64
	trampolines []arch.Trampoline
	bottoms     []string
	mappings    core.Mappings
	program     Program

	atEntry         *cfi.Row
	sites           map[siteKey]*site
	code, verifier  *flow.Analyzer
	budget, scanned int
	// recent spares most frames the map, and frames is where each walk grows.
	recent [256]*site
	frames []*Frame
}

// New returns a Walker for the threads of dump.
func New(dump *core.Dump, program Program) *Walker {
	return &Walker{
		cpu:         dump.Arch,
		words:       &memory.Words{Layout: dump.Arch.Layout, Reader: dump.Memory},
		returnMask:  returnMask(dump),
		trampolines: dump.Port().Trampolines,
		bottoms:     dump.Bottoms,
		mappings:    dump.Mappings,
		program:     program,
		atEntry:     flow.AtEntry(dump.Arch),
		sites:       map[siteKey]*site{},
		code:        flow.New(dump.Arch, program),
		budget:      maxFrames,
	}
}

// returnMask takes the size of an address from the highest mapping, which serves with no note of the signature's bits too.
func returnMask(dump *core.Dump) uint64 {
	if !dump.Arch.SignsReturns || len(dump.Mappings) == 0 {
		return dump.Arch.AddressMask
	}
	return 1<<bits.Len64(dump.Mappings[len(dump.Mappings)-1].End-1) - 1
}

// state is a frame with all that stepping out of it needs.
type state struct {
	arch.Context
	site         *site
	rule         *strategy
	method       report.Method
	trust        report.Trust
	mayFollowGap bool
	// sp is the address that the stack pointer stands for, or the least that it can be; zero if not even that is known.
	sp uint64
	// hasRisen is false after a frame of no size that made a call.
	hasRisen bool
	// stack is the memory that the stack pointer lies in; empty if it lies in none.
	stack core.Mapping
	// switches counts the steps so far that moved to another stack.
	switches int
}

// Walk returns a thread's frames, as far as they can be proved.
func (w *Walker) Walk(thread *core.Thread, request Request) (stack Stack) {
	callee, caller := &state{Context: thread.Context, method: report.ByContext, trust: report.Exact}, &state{}
	w.words.Patches = thread.Unspilled
	if err := w.start(thread, request, callee); err != nil {
		stack.Stop, stack.Detail = w.explain(callee, err)
		return stack
	}
	k, frames := keeper{Request: request}, w.frames[:0]
	for limit := min(maxFramesPerThread, max(w.budget, reservedFrames)); stack.Stop == ""; callee, caller = caller, callee {
		if len(frames) == cap(frames) {
			frames = slices.Grow(frames, len(frames)) // append would grow a long one by a quarter
		}
		frames = append(frames, callee.frame())
		w.budget--
		w.keep(&k, callee)
		if err := w.step(callee, caller); err != nil {
			if kind, detail := w.explain(callee, err); kind != report.NoUnwindRule || !w.scan(callee, caller) {
				stack.Stop, stack.Detail = kind, detail
			}
		}
		if stack.Stop == "" && len(frames) == limit {
			stack.Stop, stack.Detail = w.explain(callee, report.TooManyFrames(limit))
		}
		if w.OnStack != nil {
			w.OnStack(extentOf(callee, caller, stack.Stop))
		}
		if stack.Stop == report.Outermost && request.Explain {
			stack.Detail = whyOutermost(callee.site)
		}
	}
	stack.Frames, stack.Activations, w.frames = slices.Clone(frames), k.kept, frames
	return stack
}

// frame returns the one Frame that stands for all like this state.
func (s *state) frame() *Frame {
	frame := Frame{PC: s.PC, Lookup: s.site.lookup, Method: s.method, Trust: s.trust, MayFollowGap: s.mayFollowGap, IsTrampoline: s.site.isTrampoline()}
	for _, known := range s.site.frames {
		if *known == frame {
			return known
		}
	}
	s.site.frames = append(s.site.frames, new(frame))
	return s.site.frames[len(s.site.frames)-1]
}
