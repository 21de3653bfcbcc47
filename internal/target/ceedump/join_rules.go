package ceedump

import (
	"slices"
	"strings"
)

// The rules in this file say when two of LE's accounts are of one failure. They change nothing.
// Two accounts must agree on a place, and no field that both state may disagree.

// frameOf returns the frame that a condition happened in, or nil.
func (t *thread) frameOf(c *condition) *frame {
	f := t.frameAtPlaceOf(c)
	if f == nil || sourcesDiffer(c.frame, f) {
		return nil
	}
	return f
}

// frameAtPlaceOf returns a frame with the routine and the numbers that an account gives, or nil.
// In a recursion several frames fit, and the one whose status is Exception is preferred.
func (t *thread) frameAtPlaceOf(c *condition) *frame {
	for _, f := range t.frames {
		if f.isException && c.happenedIn(f) {
			return f
		}
	}
	for _, f := range t.frames {
		if c.happenedIn(f) {
			return f
		}
	}
	return nil
}

// happenedIn reports whether a traceback's frame is at the place that an account gives.
func (c *condition) happenedIn(f *frame) bool {
	place := c.frame
	return place != nil && !numbersDiffer(place, f) && isSameRoutine(place, f)
}

// numbersDiffer compares the offsets and addresses of two accounts of a frame.
func numbersDiffer(a, b *frame) bool {
	if knownToDiffer(a.Offset, b.Offset) || knownToDiffer(a.unitOffset, b.unitOffset) {
		return true
	}
	return addressesDiffer(a.DSA, b.DSA) || addressesDiffer(a.CallInstruction, b.CallInstruction)
}

// isSameRoutine needs an address where only one account has a name, since many routines have an instruction at any one offset.
func isSameRoutine(a, b *frame) bool {
	if a.Symbol != "" && b.Symbol != "" {
		return isSameEntry(a.Symbol, b.Symbol)
	}
	if addressesAreEqual(a.DSA, b.DSA) || addressesAreEqual(a.CallInstruction, b.CallInstruction) {
		return true
	}
	bothAreNameless := a.Symbol == "" && b.Symbol == ""
	return bothAreNameless && knownToBeEqual(a.Offset, b.Offset)
}

// sourcesDiffer compares the compile units and statements of two accounts of a frame.
func sourcesDiffer(a, b *frame) bool {
	if a.hasDamagedRow || b.hasDamagedRow {
		return false
	}
	return valuesDiffer(a.Statement, b.Statement) || fileNamesDiffer(a.CompileUnit, b.CompileUnit)
}

// contradicts reports whether two accounts give different causes.
func (c *condition) contradicts(other *condition) bool {
	if c.isVague() || other.isVague() {
		return false
	}
	if abendsDiffer(c.abend, other.abend) {
		return true
	}
	if c.id == other.id {
		// The text of a program check's message adds nothing to its id.
		return len(c.programChecks()) == 0 && gistsDiffer(c.gist, other.gist)
	}
	isRenamed := c.originalID == other.id || other.originalID == c.id
	return !isRenamed && !c.isPLINameFor(other) && !other.isPLINameFor(c)
}

// isPLINameFor reports whether an account has PL/I's own message for the program check that another has LE's message for.
func (c *condition) isPLINameFor(other *condition) bool {
	if !strings.HasPrefix(c.id, "IBM") || !strings.HasPrefix(other.id, "CEE") {
		return false
	}
	return slices.ContainsFunc(c.programChecks(), other.standsFor)
}

// conditionAt returns the condition that the thread has at a frame, or nil.
func (t *thread) conditionAt(f *frame) *condition {
	for _, c := range t.conditions {
		if c.frame == f {
			return c
		}
	}
	return nil
}

// takesBlockAt reports whether a condition block can be the thread's at a frame that has no condition yet.
func (t *thread) takesBlockAt(block *condition, f *frame) bool {
	return f.isException || !t.failed() || addressesAreEqual(block.frame.DSA, f.DSA)
}

// showsLocation reports whether a condition block says where the condition was raised.
func (c *condition) showsLocation() bool { return c.frame.Offset != nil || c.frame.Symbol != "" }

// takesBlockWithoutRow reports whether a condition block that fits none of the thread's rows can still be the thread's.
func (t *thread) takesBlockWithoutRow(block *condition) bool {
	if block.showsLocation() {
		return !t.failed() && t.mayLackRows()
	}
	if len(t.conditions) > 0 {
		return false
	}
	mayBeItsRow := func(f *frame) bool { return f.isException && !addressesDiffer(block.frame.DSA, f.DSA) }
	return !t.failed() || slices.ContainsFunc(t.frames, mayBeItsRow)
}

// takesMessageAt reports whether a run-time message can be the thread's at a frame that has no condition yet.
func (t *thread) takesMessageAt(message *condition, f *frame) bool {
	if !t.failed() {
		return true
	}
	original := t.originalCondition()
	if t.hasMessage || original.contradicts(message) {
		return false
	}
	if f.isException {
		return true
	}
	// When a library raises a condition for its caller, the library's row has the status Exception, but the message names the caller.
	raiser := t.exceptionAbove(f)
	if raiser == nil {
		return false
	}
	isInRuntime := isRuntimeName(raiser.Symbol) || isRuntimeName(raiser.Module)
	isSameSoftwareCondition := !original.isVague() && !message.isVague() && !message.abend.Occurred()
	return isInRuntime || isSameSoftwareCondition
}

// exceptionAbove returns the nearest newer frame whose status is Exception, or nil.
func (t *thread) exceptionAbove(f *frame) *frame {
	newer := t.frames[:slices.Index(t.frames, f)]
	for _, candidate := range slices.Backward(newer) {
		if candidate.isException {
			return candidate
		}
	}
	return nil
}
