package ceedump

import "corestack/internal/report"

// LE names the routine that owns the newest stack frame, wherever the failing address is. After a wild
// branch, or in code that has no frame, the address is not in that routine, and gets a frame of its own.

const (
	// largeRoutine is a size that few routines reach, and hugeRoutine one that none does.
	largeRoutine = 1 << 20
	hugeRoutine  = 16 << 20
)

// branchPlace is where LE says that a possible bad branch was taken.
type branchPlace struct {
	statement string
	offset    report.Offset
}

// separateWildAddress is for a thread whose one frame is from a message. A traceback's rows stay as LE printed them.
func (t *thread) separateWildAddress(c *condition) {
	if len(t.frames) != 1 || !t.frames[0].hasWildAddress() {
		return
	}
	named := t.frames[0]
	wild := newFrame("")
	wild.PC = named.PC
	wild.CallInstruction = named.CallInstruction

	caller := newFrame(named.Symbol)
	caller.Entry = named.Entry
	caller.CompileUnit = named.CompileUnit
	caller.Module = named.Module
	caller.DSA = named.DSA
	if c.state != nil && named.Entry != nil {
		caller.PC = c.state.returnAddressIn(*named.Entry)
	}
	if b := c.branch; b != nil && b.offset > 0 && b.offset < hugeRoutine {
		caller.Statement = b.statement
		caller.Offset = &b.offset
	}
	if caller.PC != nil || caller.Offset != nil {
		caller.Trust = report.Derived // Both come from a register that the program may have used again.
	}
	wild.isException = true
	t.frames = []*frame{wild, caller}
	c.frame = wild
}

// hasWildAddress is strict where there is no offset to lose, as in a message on the console.
func (f *frame) hasWildAddress() bool {
	switch {
	case f.Symbol == "":
		return false
	case f.Offset != nil:
		return *f.Offset < -largeRoutine || *f.Offset > hugeRoutine
	case f.Entry != nil && f.PC != nil:
		return *f.PC < *f.Entry || *f.PC-*f.Entry > largeRoutine
	}
	return false
}
