package ceedump

import (
	"cmp"
	"strings"

	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// frame is a report's frame, with what is needed to join the tables and messages about it.
type frame struct {
	*report.Frame
	// number is the frame's DSA number in the traceback, where 1 is the newest. It is zero for a frame that no table shows.
	number int
	// isException says that a condition was raised in this frame.
	isException bool
	// ambiguous has the words of a row without columns that could be either its load module or its program unit.
	ambiguous []string
	// hasDamagedRow says that the row lost its columns or its end, so the fields after its offset may be misplaced or cut.
	hasDamagedRow bool
	lacksStatus   bool
	modulePath    string
	// unitOffset is the offset from the start of the compile unit, or nil if that is not known.
	unitOffset *report.Offset
	// mayLackUnit says that LE may not have known where the unit starts. It then prints the address as the offset.
	mayLackUnit bool
	// saved has the registers that LE saved for the routine, or is nil.
	saved *machineState
}

func newFrame(entryName string) *frame {
	f := &frame{Frame: &report.Frame{Method: report.ByReport, Trust: report.Exact}}
	f.setName(entryName)
	return f
}

func (f *frame) setName(entryName string) {
	f.Symbol = knownOrEmpty(entryName)
	f.Function = symbolize.ZOSFunctionName(f.Symbol)
}

// reportFrame returns the frame as the report shows it.
func (f *frame) reportFrame() *report.Frame {
	if !f.mayLackUnit {
		f.CompileUnitOffset = f.unitOffset
	}
	return f.Frame
}

// ambiguousName returns the frame's ambiguous word, if it has exactly one.
func (f *frame) ambiguousName() (name string, ok bool) {
	if len(f.ambiguous) != 1 {
		return "", false
	}
	return f.ambiguous[0], true
}

// resolveModule settles that the frame's ambiguous word is its load module.
func (f *frame) resolveModule(name string) {
	f.Module = name
	f.ambiguous = nil
}

// merge fills in what a frame lacks from another account of the same frame.
func (f *frame) merge(other *frame) {
	f.PC = cmp.Or(f.PC, other.PC)
	f.Entry = cmp.Or(f.Entry, other.Entry)
	f.Offset = cmp.Or(f.Offset, other.Offset)
	f.DSA = cmp.Or(f.DSA, other.DSA)
	f.CIB = cmp.Or(f.CIB, other.CIB)
	f.CallInstruction = cmp.Or(f.CallInstruction, other.CallInstruction)
	f.Module = cmp.Or(f.Module, other.Module)
	f.modulePath = cmp.Or(f.modulePath, other.modulePath)
	f.Statement = cmp.Or(f.Statement, other.Statement)
	f.CompileUnit = cmp.Or(f.CompileUnit, other.CompileUnit)
	f.CompileUnitAddress = cmp.Or(f.CompileUnitAddress, other.CompileUnitAddress)
	if f.unitOffset == nil {
		f.unitOffset = other.unitOffset
		f.mayLackUnit = other.mayLackUnit
	}

	// A word that is no part of the unit's name must be the module's name.
	name, ok := f.ambiguousName()
	if ok && other.CompileUnit != "" && !strings.Contains(other.CompileUnit, name) {
		f.resolveModule(name)
	}
}
