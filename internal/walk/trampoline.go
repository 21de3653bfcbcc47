package walk

import (
	"bytes"
	"strings"

	"corestack/internal/arch"
)

// isTrampoline reports whether a signal handler returns to s, going by its code, its name or its unwind table.
func (s *site) isTrampoline() bool {
	if s.trampoline != nil {
		return true
	}
	return s.row != nil && s.row.Signal
}

// trampolineByCode returns the trampoline whose instructions lie at this pc, or nil.
func (w *Walker) trampolineByCode(key siteKey) *arch.Trampoline {
	for i := range w.trampolines {
		if w.matchesCode(key, w.trampolines[i].Code) {
			return &w.trampolines[i]
		}
	}
	return nil
}

// matchesCode reports whether the pc is at the start of these instructions. A frame that was stopped may be at any of them.
func (w *Walker) matchesCode(key siteKey, instructions []string) bool {
	whole := []byte(strings.Join(instructions, ""))
	start := key.pc
	for _, instruction := range instructions {
		if bytes.HasPrefix(w.program.Code(start), whole) {
			return true
		}
		if !key.stopped {
			return false
		}
		// Suppose that this instruction has run too.
		start -= uint64(len(instruction))
	}
	return false
}

// trampolineByName returns the trampoline at s if it is one that only its symbol tells from other code, or nil.
func (w *Walker) trampolineByName(s *site) *arch.Trampoline {
	// Until it calls the handler, such a function may not have the saved context where Interrupted looks for it.
	if s.stopped {
		return nil
	}
	for i := range w.trampolines {
		name := w.trampolines[i].Function
		if name != "" && name == w.functionAt(s.lookup) {
			return &w.trampolines[i]
		}
	}
	return nil
}
