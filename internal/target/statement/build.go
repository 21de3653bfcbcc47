package statement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"corestack/internal/format/listing"
)

const shortestInstruction = 2

// examine finds a candidate's statement and proof. If the listing is of another build, it says what shows that.
func (f *Finder) examine(s site, c *candidate) (conflict string) {
	if c.file == f.own {
		c.proof = byJob
	}
	return cmp.Or(f.compareTimes(s, c), compareCode(s, c), findNumber(s, c))
}

func (f *Finder) compareTimes(s site, c *candidate) (conflict string) {
	listed := c.program.Compiled
	// An assembly's heading has the minute in which it began.
	hasExactTimes := c.program.Language == listing.COBOL && !s.compiledAt().IsZero()
	const differ = "it was compiled on %s, and the code that ran on %s"
	switch {
	case listed.IsZero():
	case hasExactTimes && !listed.Equal(s.compiledAt()):
		return fmt.Sprintf(differ, listed.Format(time.DateTime), s.compiledAt().Format(time.DateTime))
	case hasExactTimes:
		c.proof = byTime
	case s.compiledOn != "" && s.compiledOn != listed.Format(time.DateOnly):
		return fmt.Sprintf(differ, listed.Format(time.DateOnly), s.compiledOn)
	case !f.notAfter.IsZero() && listed.After(f.notAfter):
		return fmt.Sprintf("it was compiled on %s, after the failure", listed.Format(time.DateTime))
	case s.compiledOn != "":
		c.proof = byDate
	}
	return ""
}

// compareCode compares the instructions near a frame with those that the dump has.
func compareCode(s site, c *candidate) (conflict string) {
	const reach, leastCompared = 64, 4
	if s.storage == nil || !s.address.isKnown || !c.offset.isKnown {
		return ""
	}
	spans := c.program.Code
	first, _ := slices.BinarySearchFunc(spans, c.offset.value-min(reach, c.offset.value), func(span listing.Span, start uint64) int {
		return cmp.Compare(span.Start, start)
	})
	loadedAt := s.address.value - c.offset.value
	compared := 0
	for _, span := range spans[first:] {
		if span.Start > c.offset.value+reach {
			break
		}
		// The binder may put another section after this one.
		if c.section.Length != 0 && !c.section.Contains(span.Start) {
			continue
		}
		for i, listed := range span.FixedBytes() {
			var loaded [1]byte
			if s.storage.Read(loaded[:], loadedAt+span.Start+uint64(i)) != nil {
				continue
			}
			if loaded[0] != listed {
				return fmt.Sprintf("its code at offset %#x is not that in the dump", span.Start-c.section.Start)
			}
			compared++
		}
	}
	if compared >= leastCompared {
		c.hasSameCode = true
		c.proof = max(c.proof, byCode)
	}
	return ""
}

// findNumber takes the statement from Language Environment, or else from the offset.
func findNumber(s site, c *candidate) (conflict string) {
	if c.offset.isKnown && c.section.Length != 0 && !c.section.Contains(c.offset.value) {
		return fmt.Sprintf("it ends before the offset %#x", c.offset.value-c.section.Start)
	}
	var span listing.Span
	if c.offset.isKnown {
		span, _ = c.program.SpanAt(c.offset.value)
	}
	if s.mayBePast {
		before, _ := c.program.SpanAt(c.offset.value - shortestInstruction)
		if before.Statement != span.Statement {
			span = listing.Span{}
		}
	}
	isExact := span.Instruction != nil && span.IsOneInstruction()
	if isExact && s.isOnStack && !mayStandAt(span, c.offset.value) {
		return fmt.Sprintf("no instruction in it starts at offset %#x", c.offset.value-c.section.Start)
	}
	c.statement = cmp.Or(s.statement, span.Statement)
	if s.statement == 0 || c.program.Language != listing.COBOL {
		return ""
	}

	if isExact && span.Statement != 0 && span.Statement != s.statement {
		return fmt.Sprintf("it has statement %d at the offset of statement %d", span.Statement, s.statement)
	}
	line := c.program.Around(s.statement, 0)
	if len(line) == 1 && !listing.IsCOBOLCode(line[0].Text) {
		return fmt.Sprintf("its line %d is no statement", s.statement)
	}
	if source := c.program.Source; len(source) > 0 && source[len(source)-1].Number < s.statement {
		return fmt.Sprintf("it ends before statement %d", s.statement)
	}
	return ""
}

// mayStandAt reports whether a frame can have an offset in an instruction. For a call of any length,
// Language Environment may give the return address less two.
func mayStandAt(instruction listing.Span, offset uint64) bool {
	return offset == instruction.Start || offset == instruction.End-shortestInstruction
}
