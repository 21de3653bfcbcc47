package walk

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/walk/flow"
)

// site is what is known about the frames at one pc, whatever their registers.
type site struct {
	siteKey
	// lookup is the address to find the function and its row by. For a return address, it lies inside the call.
	lookup uint64
	// notCode says that lookup is known to hold no instruction.
	notCode bool
	// forced says that the code and tables are those of another build.
	forced bool
	// unsupported is set if the code is of a variant of the CPU that cannot be read.
	unsupported error
	// outermost says that the system entered this function, and nothing called it.
	outermost bool
	// isBottom says that the system starts stacks with this function, so that no call need precede the pc.
	isBottom bool
	// codeDiffers says that CFI, or a chain which the ABI guarantees, leads to this return address, though the file has no call before it.
	codeDiffers bool
	// trampoline is set if a signal handler returns to this code.
	trampoline *arch.Trampoline

	// origin says whether a call precedes a return address, and call is that instruction.
	origin origin
	call   arch.Inst

	// row is what the unwind tables say of the frame, or nil. bias is that of their file.
	row  *cfi.Row
	bias uint64
	// rowIsDoubted says that the instructions around the pc do not fit the row.
	rowIsDoubted bool

	// analysed says that codeRowAt has run. codeRow is then the frame as the code builds it, or nil if the analysis declined.
	analysed bool
	codeRow  *cfi.Row
	// codeRowBySP serves when the frame pointer that codeRow counts from is unknown; it may be nil.
	codeRowBySP *cfi.Row

	// verified says that overwrittenAt has run, and overwritten is its result.
	verified    bool
	overwritten arch.RegSet

	// frames are the distinct frames that have been found here.
	frames []*Frame
}

type siteKey struct {
	pc uint64
	// stopped says that pc is an instruction that was about to run, not a return address.
	stopped bool
	mode    arch.Mode
}

// pointer is the code pointer to the pc.
func (k siteKey) pointer() uint64 { return arch.CodePointer(k.pc, k.mode.InThumb) }

// recentSiteBits is the size of an index into Walker.recentSites.
const recentSiteBits = 8

// stoppedAt returns the site of a frame that was about to run the instruction at pc.
func (w *Walker) stoppedAt(pc uint64, mode arch.Mode) *site {
	return w.siteFor(siteKey{pc: pc, stopped: true, mode: mode})
}

// returnTo returns the site of a frame that goes on at a code pointer when its callee returns.
func (w *Walker) returnTo(pointer uint64) *site {
	// Fibonacci hashing: multiply by 2^64 over the golden ratio, and keep the top bits.
	const multiplier = 0x9e3779b97f4a7c15
	index := (pointer * multiplier) >> (64 - recentSiteBits)
	if recent := w.recentSites[index]; recent != nil && recent.pointer() == pointer {
		return recent
	}
	s := w.siteFor(siteKey{pc: w.cpu.CodeAddress(pointer), mode: arch.Mode{InThumb: w.cpu.IsThumb(pointer)}})
	w.recentSites[index] = s
	return s
}

// siteFor returns the one site with this key, and makes it if it is new.
func (w *Walker) siteFor(key siteKey) *site {
	s := w.sites[key]
	if s == nil {
		s = w.newSite(key)
		w.sites[key] = s
	}
	return s
}

func (w *Walker) newSite(key siteKey) *site {
	s := &site{siteKey: key, lookup: key.pc}
	s.forced = w.program.IsForced(key.pc)
	s.unsupported = w.unsupportedAt(key.pc)
	s.trampoline = cmp.Or(w.trampolineByCode(key), w.trampolineByPlace(key))
	switch {
	case s.trampoline != nil:
		s.origin = afterNoCall
	case key.stopped:
		s.lookup = w.cpu.InstructionAtFault(key.pc, w.program.Code)
	default:
		w.findCall(s)
	}
	if named := w.trampolineByName(s); named != nil {
		s.trampoline = named
	}
	// A trampoline can lie on the stack.
	s.notCode = s.trampoline == nil && w.program.NotCode(s.lookup)
	if !s.notCode {
		s.row, s.bias = w.program.UnwindRow(s.lookup)
		s.isBottom = w.isInBottomFunction(s) || w.endsFiber(s)
	}
	if s.row != nil && w.putsReturnAboveFrame(s.row) {
		s.row = nil
	}
	if leadsToCaller(s.row) && !s.row.Signal && !s.forced {
		inside := arch.CodePointer(w.cpu.CodeAddress(s.lookup), s.mode.InThumb)
		s.rowIsDoubted = w.analyzer.Doubts(s.row, inside, s.stopped)
	}
	s.outermost = s.isBottom || w.isInEntryFunction(s)
	return s
}

// isInBottomFunction reports whether s returns into a function that the system starts stacks with.
func (w *Walker) isInBottomFunction(s *site) bool {
	if s.stopped {
		return false
	}
	// Most systems have none, and are spared the look-up.
	if len(w.bottoms) == 0 {
		return false
	}
	return slices.Contains(w.bottoms, w.functionAt(s.lookup))
}

// endsFiber reports whether s is the return address that makecontext or its like has planted under a fiber's first function.
func (w *Walker) endsFiber(s *site) bool {
	if s.stopped || s.origin != afterNoCall || s.trampoline != nil {
		return false
	}
	// A function that its table gives a frame has a caller, even if it is about to exit.
	if leadsToCaller(s.row) && !s.row.Blank {
		return false
	}
	return w.analyzer.OnlyExits(s.pointer())
}

// isInEntryFunction reports whether s lies in the function at which the kernel started its file.
func (w *Walker) isInEntryFunction(s *site) bool {
	const maxEntrySize = 512
	entry, ok := w.program.EntryPoint(s.lookup)
	if !ok || s.lookup < entry {
		return false
	}
	extent := w.program.Extent(s.lookup)
	if extent.Kind != core.Gap {
		return extent.Start == entry
	}
	// No symbol or table covers this code, so it must be a call that the entry point leads straight to.
	if s.stopped || s.lookup-entry >= maxEntrySize {
		return false
	}
	return w.analyzer.CallsFrom(arch.CodePointer(entry, s.mode.InThumb), s.pointer())
}

// functionAt returns the name of the function that holds addr, or nothing.
func (w *Walker) functionAt(addr uint64) string {
	extent := w.program.Extent(addr)
	if extent.Kind == core.NoFile {
		return ""
	}
	return w.program.Callee(extent.Start)
}

// hasCodeAt reports whether the bytes at addr are at hand, in a file or in the dump.
func (w *Walker) hasCodeAt(addr uint64) bool { return len(w.program.Code(addr)) > 0 }

// codeRowAt returns the frame at s as its function's code builds it, or nil. It analyses the code only once.
func (w *Walker) codeRowAt(s *site) *cfi.Row {
	if s.analysed || s.followsNoCall() {
		return s.codeRow
	}
	s.analysed = true
	frame := analyse(w.analyzer, s)
	if frame == nil {
		return nil
	}
	s.codeRow = frame.Row
	if offset, known := frame.CFAFrom(w.cpu.SP); known {
		bySP := *frame.Row
		bySP.CFA.Source = w.cpu.SP
		bySP.CFA.Offset = offset
		s.codeRowBySP = &bySP
	}
	return s.codeRow
}

// analyse returns what analyzer finds of the frame at s, or nil.
func analyse(analyzer *flow.Analyzer, s *site) *flow.Frame {
	if s.stopped {
		return analyzer.Before(s.pc, s.mode)
	}
	return analyzer.InCall(s.pointer())
}
