package dsa

import (
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// unwindFrameless finds the caller of stopped code that does not own the area in R13: a wild call, a prolog or an
// epilog, or a routine that needs no frame. ownerEntry is the entry point of the area's owner, or zero.
// It returns false if the code is the owner's, or if nothing shows its caller.
func (t *trace) unwindFrameless(p *position, ownerEntry uint64) (callerLink, bool) {
	live, hasLiveCall := t.liveCall(report.Up, p)
	byLiveR14 := framelessLink(p, live.returnTo, report.Derived)
	nearest := t.nearestUpRoutine(p.Instruction)

	// The call has only just been made, perhaps to a wild address.
	if hasLiveCall && live.wentTo(p.Instruction) {
		if nearest != nil && nearest.Entry == p.Instruction {
			p.Routine = nearest
		}
		return byLiveR14, true
	}
	if t.ownsArea(p, nearest, ownerEntry) {
		return callerLink{}, false
	}

	// R14 still follows the call that entered the routine.
	if hasLiveCall && nearest != nil && live.wentTo(nearest.Entry) {
		p.Routine = nearest
		return byLiveR14, true
	}

	// The routine may have saved its registers in the area, though it has none of its own.
	bySavedR14, err := t.readSavedRegisters(framelessLink(p, mvs.PSW{}, report.Derived), p.Mode.WordSize())
	if err == nil && nearest != nil && bySavedR14.calleeEntry == nearest.Entry {
		p.Routine = nearest
		return bySavedR14, true
	}
	if nearest != nil && t.hasFrameSizeOf(nearest, p.DSA) {
		return callerLink{}, false
	}

	// Otherwise R14 serves if it points into the area's owner, though that call may have returned since.
	if hasLiveCall && t.isInRoutineAt(ownerEntry, live.returnTo.Address) {
		byLiveR14.mayFollowGap = true
		return byLiveR14, true
	}
	return callerLink{}, false
}

// ownsArea reports whether stopped code is in the routine that owns the area in R13. nearest is the routine before the code, or nil.
func (t *trace) ownsArea(p *position, nearest *le.Routine, ownerEntry uint64) bool {
	if nearest != nil {
		// Until its prolog sets R13, the area is the caller's, even if that is the same routine.
		isInProlog := t.isBeforeInProlog(p, t.code.FirstInstruction(nearest), writesR13)
		if isInProlog || nearest.Entry > ownerEntry {
			return false
		}
	}
	return t.mayHold(ownerEntry, p.Instruction)
}

// isInRoutineAt reports whether addr may be in the routine at entry, with no other known routine between them.
func (t *trace) isInRoutineAt(entry, addr uint64) bool {
	return t.mayHold(entry, addr) && t.code.Before(addr) == t.code.At(entry)
}
