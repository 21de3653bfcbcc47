package walk

import (
	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/walk/flow"
)

// site is what is known about the frames at one pc, whatever their registers.
type site struct {
	siteKey
	lookup  uint64
	notCode bool
	// outermost says that the kernel entered this function, and nothing called it.
	outermost bool

	// For a return address: whether a call precedes it, and which.
	origin origin
	call   arch.Inst

	row  *cfi.Row
	bias uint64

	// The analysis of the code, done when first asked for; nil if the function's start is unknown.
	analysed bool
	function *flow.Function
	layout   *cfi.Row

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
	if known := w.sites[key]; known != nil {
		return known
	}
	s := &site{siteKey: key, lookup: key.pc}
	if !key.stopped {
		w.findCall(s)
	}
	s.notCode = w.program.NotCode(s.lookup)
	if !s.notCode {
		s.row, s.bias = w.program.UnwindRow(s.lookup)
	}
	if entry, ok := w.program.EntryPoint(s.lookup); ok && s.lookup >= entry {
		start, _, known := w.program.Function(s.lookup)
		s.outermost = known && start == entry
	}
	w.sites[key] = s
	return s
}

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

// analyse works out the frame at s from its function's code.
func (w *Walker) analyse(s *site) {
	if s.analysed {
		return
	}
	s.analysed = true
	if start, end, ok := w.program.Function(s.lookup); ok {
		s.function = w.function(start, end)
		s.layout = s.rowIn(s.function)
	}
}

func (s *site) rowIn(function *flow.Function) *cfi.Row {
	if s.stopped {
		return function.Before(s.pc)
	}
	return function.InCall(s.pc)
}

func (w *Walker) function(start, end uint64) *flow.Function {
	key := [2]uint64{start, end}
	if w.functions[key] == nil {
		w.functions[key] = flow.Analyze(w.cpu, w.program.Code, start, end)
	}
	return w.functions[key]
}

// inUnnamedEntryCode recognises the entry function in a file that has no
// symbol for it: the code from the entry point leads straight to this call.
func (w *Walker) inUnnamedEntryCode(s *site) bool {
	const maxEntrySize = 512
	entry, ok := w.program.EntryPoint(s.lookup)
	if !ok || s.stopped || s.lookup-entry >= maxEntrySize {
		return false
	}
	if _, _, named := w.program.Function(s.lookup); named {
		return false
	}
	return w.function(entry, s.pc).Calls(s.pc)
}
