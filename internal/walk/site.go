package walk

import (
	"bytes"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/walk/flow"
)

// site is what is known about the frames at one pc, whatever their registers.
type site struct {
	siteKey
	lookup  uint64
	notCode bool
	// forced says that the code and tables are those of another build.
	forced bool
	// outermost says that the kernel entered this function, and nothing called it.
	outermost bool
	// isBottom says that the system starts stacks with this function, so that no call need precede the pc.
	isBottom bool

	// For a return address: whether a call precedes it, and which.
	origin origin
	call   arch.Inst

	row  *cfi.Row
	bias uint64

	// trampoline is set if the code is that which ends a signal handler.
	trampoline *arch.Trampoline

	// The analysis of the code, done when first asked for; nil if it declined.
	analysed bool
	layout   *cfi.Row
	// layoutBySP serves when the frame pointer that layout counts from is unknown; it may be nil.
	layoutBySP *cfi.Row

	// overwritten are the preserved registers that the code has lost here, once that is verified.
	verified    bool
	overwritten arch.RegSet

	frames []*Frame
}

type siteKey struct {
	pc uint64
	// stopped says that pc is an instruction that was about to run, not a return address.
	stopped bool
}

// origin is what the code before a return address shows.
type origin uint8

const (
	afterCall origin = iota
	afterNoCall
	codeUnavailable
)

func (w *Walker) stoppedAt(pc uint64) *site { return w.site(siteKey{pc: pc, stopped: true}) }
func (w *Walker) returnTo(pc uint64) *site  { return w.site(siteKey{pc: pc}) }

func (w *Walker) site(key siteKey) *site {
	const hashBits, golden = 8, 0x9e3779b97f4a7c15
	recent := &w.recent[key.pc*golden>>(64-hashBits)]
	if *recent == nil || (*recent).siteKey != key {
		*recent = w.sites[key]
	}
	if *recent == nil {
		*recent = w.newSite(key)
	}
	return *recent
}

func (w *Walker) newSite(key siteKey) *site {
	s := &site{siteKey: key, lookup: key.pc, forced: w.program.IsForced(key.pc)}
	if s.trampoline = w.trampolineAt(key); s.trampoline != nil {
		s.origin = afterNoCall
	} else if !key.stopped {
		w.findCall(s)
	}
	w.recogniseByName(s)
	s.notCode = s.trampoline == nil && w.program.NotCode(s.lookup) // a trampoline can lie on the stack
	if !s.notCode {
		s.row, s.bias = w.program.UnwindRow(s.lookup)
	}
	if w.isImpossible(s.row) {
		s.row = nil
	}
	if entry, ok := w.program.EntryPoint(s.lookup); ok && s.lookup >= entry {
		extent := w.program.Extent(s.lookup)
		s.outermost = s.outermost || extent.Start == entry && extent.Kind != core.Gap || extent.Kind == core.Gap && w.inUnnamedEntryCode(s, entry)
	}
	w.sites[key] = s
	return s
}

// isImpossible spots a row that has the return address above its own frame. On aarch64, glibc's
// for the lazy resolver leaves out what the PLT pushed, and would show the caller twice.
func (w *Walker) isImpossible(row *cfi.Row) bool {
	return row != nil && !w.cpu.CallerHasSaveArea && !row.Signal &&
		row.CFA.Kind == cfi.RegOffset && row.CFA.Source == w.cpu.SP && row.Return.Kind == cfi.AtCFA && row.Return.Offset >= 0
}

// trampolineAt recognises the start of a trampoline, or for a frame that was stopped any instruction in it.
func (w *Walker) trampolineAt(key siteKey) *arch.Trampoline {
	for i := range w.trampolines {
		t, start := &w.trampolines[i], key.pc
		whole := []byte(strings.Join(t.Code, ""))
		for _, instruction := range t.Code {
			if bytes.HasPrefix(w.program.Code(start), whole) {
				return t
			}
			if start -= uint64(len(instruction)); !key.stopped {
				break
			}
		}
	}
	return nil
}

// recogniseByName spots the system's functions that only a symbol tells apart. It spares the look-up where a system has none.
func (w *Walker) recogniseByName(s *site) {
	for i, t := range w.trampolines {
		// Until it calls, a function that the kernel entered may not have the context where the handler's return finds it.
		if t.Function != "" && !s.stopped && t.Function == w.functionAt(s.lookup) {
			s.trampoline = &w.trampolines[i]
		}
	}
	if len(w.bottoms) > 0 && !s.stopped && slices.Contains(w.bottoms, w.functionAt(s.lookup)) {
		s.isBottom, s.outermost = true, true
	}
}

// functionAt returns the name of the function that holds addr, or nothing.
func (w *Walker) functionAt(addr uint64) string {
	if extent := w.program.Extent(addr); extent.Kind != core.NoFile {
		return w.program.Callee(extent.Start)
	}
	return ""
}

func (s *site) isTrampoline() bool { return s.trampoline != nil || s.row != nil && s.row.Signal }

// findCall steps the lookup address back into the call: a call that never
// returns can be a function's last instruction. Where no call precedes, as at
// a signal trampoline, the bytes before belong to some other function.
func (w *Walker) findCall(s *site) {
	inCall := s.pc - max(w.cpu.ReturnOffset, 1)
	var found bool
	switch s.call, found = w.cpu.CallBefore(s.pc, w.program.Code); {
	case found:
		s.origin, s.lookup = afterCall, inCall
	case len(w.program.Code(inCall)) == 0:
		s.origin, s.lookup = codeUnavailable, inCall
	default:
		s.origin = afterNoCall
	}
}

// layoutOf returns the frame at s as its function's code builds it, or nil.
func (w *Walker) layoutOf(s *site) *cfi.Row {
	if !s.analysed && !s.notCode {
		s.analysed = true
		if frame := analyse(w.code, s); frame != nil {
			s.layout = frame.Row
			if offset, known := frame.CFAFrom(w.cpu.SP); known {
				s.layoutBySP = new(*frame.Row)
				s.layoutBySP.CFA.Source, s.layoutBySP.CFA.Offset = w.cpu.SP, offset
			}
		}
	}
	return s.layout
}

func analyse(code *flow.Analyzer, s *site) *flow.Frame {
	if s.stopped {
		return code.Before(s.pc)
	}
	return code.InCall(s.pc)
}

// inUnnamedEntryCode recognises the entry function in a file that has no
// symbol for it: the code from the entry point leads straight to this call.
func (w *Walker) inUnnamedEntryCode(s *site, entry uint64) bool {
	const maxEntrySize = 512
	return !s.stopped && s.lookup-entry < maxEntrySize && w.code.CallsFrom(entry, s.pc)
}
