// Package walk turns a thread's registers into physical frames. One loop
// serves every CPU: it tries the strategies in order, and one validator judges
// what each proposes. Every frame says how it was found, and every stack why it ended.
package walk

import (
	"iter"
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
	// Once all threads together have maxFrames, each further thread gets reservedFrames.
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
	// InModule reports whether addr lies in a program or a library, whether or not its file is at hand.
	InModule(addr uint64) bool
	// IsForced reports whether addr lies in a file that is used although it is another build.
	IsForced(addr uint64) bool
	// UnsupportedVariant names the CPU variant that the file at addr is built for, if that is not supported.
	UnsupportedVariant(addr uint64) string
	// EntryPoint returns where the kernel started the file that holds addr, if it did.
	EntryPoint(addr uint64) (uint64, bool)
}

// Frame is one physical frame, without its registers.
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
	// CodeDiffers says that the file's code at PC is not what left this return address, as when the file was overwritten.
	CodeDiffers bool
	// InThumb is the instruction set on Arm.
	InThumb bool
}

// Pointer returns the code pointer to the pc.
func (f *Frame) Pointer() uint64 { return arch.CodePointer(f.PC, f.InThumb) }

// Stack is the result of one walk.
type Stack struct {
	// Frames come innermost first. Equal frames are one pointer.
	Frames []*Frame
	// Stop says why the walk ended.
	Stop report.Stop
	// Detail says in words why the walk ended, unless it reached the outermost frame.
	Detail string
	// Activations go with the first frames, as many as were asked for.
	Activations []Activation
	// Memory has, on request, each frame's part of the stack. That is empty, at its stack pointer, if no caller shows its end.
	Memory []core.Mapping
}

// Cut keeps only the innermost frames.
func (s *Stack) Cut(count int) {
	s.Frames = s.Frames[:count]
	s.Activations = s.Activations[:min(count, len(s.Activations))]
	s.Stop = report.Limit
	s.Detail = report.TooManyFrames(count).Error()
}

// Request asks for more of a walk than its frames, or for another start.
type Request struct {
	// Keep is how many of the innermost frames get an Activation.
	Keep int
	// KeepMemory asks for Stack.Memory.
	KeepMemory bool
	// Verify checks by the code that a register which the CFI leaves alone was not overwritten.
	Verify bool
	// Explain asks for words on how each Activation was found, and on why the outermost frame is the last.
	Explain bool
	// SP and PC, if set, replace the thread's own.
	SP, PC *uint64
}

// Walker walks the threads of one dump, working out what it can once for each
// address. It is not safe for concurrent use.
type Walker struct {
	// OnStack, if set, is given the memory of each frame.
	OnStack func(core.Mapping)
	// FindSavedContext must be set if the program has rows that say SwitchesStack.
	FindSavedContext ContextFinder
	// FindStack must be set if a thread may lack its stack pointer.
	FindStack StackFinder

	cpu      *arch.Arch
	words    *memory.Words
	mappings core.Mappings
	program  Program
	// survey is core.Dump.Survey.
	survey func(core.Mapping) iter.Seq[memory.Block]
	// returnMask clears the bits of a saved return address that hold a signature, or a mode other than Thumb.
	returnMask  uint64
	trampolines []arch.Trampoline
	hiddenVDSO  core.Mapping
	// bottoms name the functions that the system starts stacks with.
	bottoms []string
	// lagging are the registers that may be out of date at a fault. Only valgrind's cores have any.
	lagging arch.RegSet

	// rowAtEntry describes any function's frame before its first instruction has run.
	rowAtEntry *cfi.Row
	// analyzer finds frames from the code. verifier serves Request.Verify, and has
	// a budget of its own so that asking for that cannot change which frames are found.
	analyzer, verifier *flow.Analyzer

	// vectorSize is that of the thread being walked, or zero.
	vectorSize uint16
	// isWindowLost is core.Thread.WindowLost of the thread being walked.
	isWindowLost bool
	// linksLeadOn remembers the answers of chainBearsOut.
	linksLeadOn map[link]bool

	sites    map[siteKey]*site
	callFits map[callPath]callFit
	// recentSites is a cache of the sites of return addresses, which spares most frames a look-up in the map.
	recentSites [1 << recentSiteBits]*site
	// frameBuffer collects the frames of each walk in turn.
	frameBuffer []*Frame

	// framesLeft counts down from maxFrames, and scanWork up to maxScanWork, over all threads.
	framesLeft int
	scanWork   int
}

// New returns a Walker for the threads of dump.
func New(dump *core.Dump, program Program) *Walker {
	return &Walker{
		cpu:         dump.Arch,
		words:       &memory.Words{Layout: dump.Arch.Layout, Reader: stackMemory{dump}},
		mappings:    dump.Mappings,
		program:     program,
		survey:      dump.Survey,
		returnMask:  returnMask(dump),
		trampolines: dump.Port().Trampolines,
		hiddenVDSO:  dump.HiddenVDSO,
		bottoms:     dump.Bottoms,
		lagging:     dump.LaggingRegisters(),
		rowAtEntry:  flow.AtEntry(dump.Arch),
		analyzer:    flow.New(dump.Arch, program),
		linksLeadOn: map[link]bool{},
		sites:       map[siteKey]*site{},
		callFits:    map[callPath]callFit{},
		framesLeft:  maxFrames,
	}
}

// returnMask returns the bits of a saved return address that are a code pointer. A signature is taken
// to be whatever lies above the highest mapping's bits, since not every dump has a note of its mask.
func returnMask(dump *core.Dump) uint64 {
	if !dump.Arch.SignsReturns || len(dump.Mappings) == 0 {
		const thumbBit = 1
		return dump.Arch.AddressMask | thumbBit
	}
	highest := dump.Mappings[len(dump.Mappings)-1]
	addressBits := bits.Len64(highest.End - 1)
	return 1<<addressBits - 1
}

// Walk returns a thread's frames, as far as they can be proved.
func (w *Walker) Walk(thread *core.Thread, request Request) Stack {
	w.words.Patches = thread.Unspilled
	w.vectorSize = thread.VectorSize
	w.isWindowLost = thread.WindowLost
	first := &state{Context: thread.Context, method: report.ByContext, trust: report.Exact}
	if err := w.start(thread, request, first); err != nil {
		stop, detail := w.stopReason(first, err)
		return Stack{Stop: stop, Detail: detail}
	}
	if w.lacksSP(first) {
		return w.walkWithoutSP(thread, first, request)
	}
	return w.walkFrom(first, request)
}

// walkFrom steps from caller to caller until something stops it.
func (w *Walker) walkFrom(first *state, request Request) Stack {
	var stack Stack
	limit := min(maxFramesPerThread, max(w.framesLeft, reservedFrames))
	frames := w.frameBuffer[:0]
	activations := activationList{request: request}

	// Two states take turns, so that a step allocates nothing.
	callee := first
	caller := &state{}
	for stack.Stop == "" {
		frames = appendFrame(frames, callee.frame())
		if activations.wantsMore() {
			w.addActivation(&activations, callee)
		}
		err := w.step(callee, caller)
		if w.lagging != 0 {
			err = w.doubtLaggingStep(callee, caller, err)
		}
		if err != nil {
			stack.Stop, stack.Detail = w.scanOrStop(callee, caller, err)
		}
		if stack.Stop == "" && len(frames) == limit {
			stack.Stop, stack.Detail = w.stopReason(callee, report.TooManyFrames(limit))
		}
		if request.KeepMemory {
			stack.Memory = append(stack.Memory, ownMemory(callee, caller, stack.Stop))
		}
		if w.OnStack != nil {
			w.OnStack(frameMemory(callee, caller, stack.Stop))
		}
		if stack.Stop == report.Outermost && request.Explain {
			stack.Detail = whyOutermost(callee.site)
		}
		callee, caller = caller, callee
	}

	w.framesLeft -= len(frames)
	stack.Frames = w.keep(frames)
	stack.Activations = slices.Clone(activations.kept) // they are large, and the list may have room for as many again
	return stack
}

// keep returns the frames that a walk has collected in frameBuffer. A deep stack is given the buffer itself, which spares copying it.
func (w *Walker) keep(frames []*Frame) []*Frame {
	const deep = 10_000
	if len(frames) >= deep {
		w.frameBuffer = nil
		return slices.Clip(frames)
	}
	w.frameBuffer = frames
	return slices.Clone(frames)
}

// appendFrame doubles a full slice, where append would grow a long one by only a quarter.
func appendFrame(frames []*Frame, frame *Frame) []*Frame {
	if len(frames) == cap(frames) {
		frames = slices.Grow(frames, len(frames))
	}
	return append(frames, frame)
}

// scanOrStop follows a step that failed with err. It returns why the walk
// ends, or nothing if no rule applied and a scan has found the caller.
func (w *Walker) scanOrStop(callee, caller *state, err error) (report.Stop, string) {
	stop, detail := w.stopReason(callee, err)
	hasOverflowed := w.isWindowLost && callee.isOffStack()
	if hasOverflowed && w.resumeAfterOverflow(callee.sp, caller) {
		return "", ""
	}
	mayScan := stop == report.NoUnwindRule && !isUnsupported(err)
	if mayScan && w.scan(callee, caller) {
		return "", ""
	}
	return stop, detail
}
