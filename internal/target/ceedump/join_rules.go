package ceedump

import (
	"cmp"
	"strings"
)

// The rules in this file say when two accounts are of one failure. They change nothing.

// frameOf returns the frame that a condition happened in, or nil.
// In a recursion several frames fit, and the one whose status is Exception is preferred.
func (t *thread) frameOf(c *condition) *frame {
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
	if place == nil {
		return false
	}
	if knownToDiffer(place.DSA, f.DSA) || knownToDiffer(place.unitOffset, f.unitOffset) {
		return false
	}
	if place.Offset != nil && f.Offset != nil {
		return *place.Offset == *f.Offset && mayBeSameName(place.Symbol, f.Symbol)
	}
	hasSameName := place.Symbol != "" && place.Symbol == f.Symbol
	return hasSameName || knownToBeEqual(place.DSA, f.DSA)
}

// mayBeSameName allows for a long name, which the message and the table cut at different lengths.
func mayBeSameName(a, b string) bool {
	a = strings.TrimSuffix(a, "...")
	b = strings.TrimSuffix(b, "...")
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// contradicts reports whether the ids of two accounts show that they are of different failures.
// Ids from different facilities do not, since a language can give LE's condition an id of its own.
func (c *condition) contradicts(other *condition) bool {
	const facilityLength = 3
	if c.isVague() || other.isVague() {
		return false
	}
	if c.id == "" || other.id == "" {
		return false
	}
	isSameFacility := strings.EqualFold(c.id[:facilityLength], other.id[:facilityLength])
	return isSameFacility && c.id != other.id
}

// fitsSymptomDump reports whether a symptom dump is of this condition's failure.
// earlierDump is the one that was joined to the condition before, or nil.
func (c *condition) fitsSymptomDump(dump, earlierDump *condition) bool {
	if c.abend.Code() != dump.abend.Code() {
		return false
	}
	isFromLE := c.id != ""
	if isFromLE && earlierDump == nil {
		return true
	}
	// A failure has one symptom dump, so another fits only if the job's output repeats it.
	return haveSamePC(cmp.Or(earlierDump, c), dump)
}

func haveSamePC(a, b *condition) bool {
	return a.frame != nil && b.frame != nil && knownToBeEqual(a.frame.PC, b.frame.PC)
}

// knownToBeEqual takes nil for a value that is not known.
func knownToBeEqual[T comparable](a, b *T) bool {
	return a != nil && b != nil && *a == *b
}

// knownToDiffer takes nil for a value that is not known.
func knownToDiffer[T comparable](a, b *T) bool {
	return a != nil && b != nil && *a != *b
}
