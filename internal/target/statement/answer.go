package statement

import (
	"cmp"
	"strconv"

	"corestack/internal/format/cda"
	"corestack/internal/format/listing"
	"corestack/internal/report"
)

// proof is what shows that a file is of the build that ran. A later one is stronger.
type proof uint8

const (
	byName proof = iota
	byJob
	byDate
	byCode
	byTime
)

func (p proof) String() string {
	return [...]string{
		byName: "has the same name",
		byJob:  "is in the same output",
		byDate: "has the same name and compile date",
		byCode: "agrees with the code",
		byTime: "has the same name and compile time",
	}[p]
}

// answer is what was found for a frame. Each part may be empty.
type answer struct {
	// routine names a frame that had no name. Its offset counts from it.
	routine       *report.Frame
	section, unit string
	unitOffset    *report.Offset

	// statement is a number in program.
	program   *listing.Program
	statement int
	// listingPath is the file that holds program.
	listingPath string

	position cda.Position

	// isUnproved says that something new comes from a file that may be of another build.
	isUnproved bool
	// unprovedMap is the file of a binder's map that nothing has confirmed.
	unprovedMap string
	// explanation continues the sentence that says how the frame was found.
	explanation string
}

func (a *answer) addTo(frame *report.Frame) {
	if a.routine != nil {
		frame.Function, frame.Symbol, frame.Offset = a.routine.Function, a.routine.Symbol, a.routine.Offset
	}
	frame.CSECT = cmp.Or(frame.CSECT, a.section)
	frame.CompileUnit = cmp.Or(frame.CompileUnit, a.unit)
	frame.CompileUnitOffset = cmp.Or(frame.CompileUnitOffset, a.unitOffset)
	// A listing numbers the lines that were copied in too, so its numbers are those of no file.
	frame.File, frame.Directory = a.position.File, a.position.Directory
	frame.Line = cmp.Or(a.position.Line, a.statement)
	if frame.Line != 0 && frame.Statement == "" {
		frame.Statement = strconv.Itoa(frame.Line)
	}
	frame.Unproved = frame.Unproved || a.isUnproved
	if frame.Particulars != nil && frame.Explanation != "" {
		frame.Explanation += a.explanation
	}
}
