package symbolize

import (
	"time"

	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
	"corestack/internal/walk/dsa"
)

// ZOS names the frames of one z/OS address space.
type ZOS struct {
	code    *le.Code
	modules core.LoadModules
	// named holds each distinct frame less its DSA, so that a recursion is named once.
	named map[dsa.Frame]*report.Frame
}

// NewZOS returns a ZOS for this code.
func NewZOS(code *le.Code, modules core.LoadModules) *ZOS {
	return &ZOS{code: code, modules: modules, named: map[dsa.Frame]*report.Frame{}}
}

// Frames names a stack.
func (z *ZOS) Frames(stack *dsa.Stack) []*report.Frame {
	frames := make([]*report.Frame, len(stack.Frames))
	for i, physical := range stack.Frames {
		at := report.Address(physical.DSA)
		if physical.DSA = 0; z.named[physical] == nil {
			z.named[physical] = z.frame(new(physical))
		}
		if frames[i] = new(*z.named[physical]); at != 0 {
			frames[i].DSA, frames[i].DSAFormat = &at, physical.Format
		}
	}
	return frames
}

// Addresses names addresses that are not on a stack.
func (z *ZOS) Addresses(addrs []uint64) []report.NamedAddress {
	places := make([]report.NamedAddress, len(addrs))
	for i, addr := range addrs {
		frame := z.frame(&dsa.Frame{PC: addr, HasPC: true, Instruction: addr, HasInstruction: true, Routine: z.routineAt(addr)})
		frame.CallInstruction, frame.MainProgram = nil, nil
		places[i] = report.NamedAddress{Address: report.Address(addr), Frames: []*report.Frame{frame}}
	}
	return places
}

// routineAt returns the one that holds an address which no call is known to have led to, or nil.
func (z *ZOS) routineAt(addr uint64) *le.Routine {
	// Outside a load module, nothing else shows where the code ends and other storage begins.
	const reachOutsideModules = 64 << 10
	r := z.code.Holding(addr)
	if r == nil || r.Covers(addr) {
		return r
	}
	m := z.modules.At(addr)
	if m != z.modules.At(r.Entry) || m == nil && addr-r.Entry >= reachOutsideModules {
		return nil
	}
	return r
}

func (z *ZOS) frame(physical *dsa.Frame) *report.Frame {
	f := &report.Frame{Method: physical.Method, Trust: physical.Trust, MayFollowGap: physical.MayFollowGap}
	place := physical.Place()
	if physical.HasPC {
		f.PC = new(report.Address(physical.PC))
	} else if physical.Routine != nil {
		place = physical.Routine.Entry
	}
	if physical.HasInstruction {
		f.CallInstruction = new(report.Address(physical.Instruction))
	}
	if physical.Condition != nil {
		f.CIB = report.Address(physical.Condition.CIB)
	}
	if m := z.modules.At(place); m != nil {
		if f.Module = m.Name; physical.HasPC {
			f.ModuleAddress = new(report.Address(physical.PC - m.Start))
		}
		f.Unproved = m.IsUnproved && physical.Routine != nil
	}
	if physical.Routine != nil {
		z.describe(f, physical.Routine)
	}
	return f
}

func (z *ZOS) describe(f *report.Frame, r *le.Routine) {
	if r.Name != "" {
		f.Symbol, f.Function, f.MainProgram = r.Name, ZOSFunctionName(r.Name), new(false)
	}
	if r.Entry != 0 {
		if f.Entry = new(report.Address(r.Entry)); f.CallInstruction != nil {
			f.Offset = new(report.Offset(*f.CallInstruction - *f.Entry))
		}
	}
	unit := r.Unit
	if unit == nil {
		return
	}
	f.Member, f.Language, f.Service = uint8(unit.Member), unit.Language, unit.Service
	f.CompileUnit, f.CompileUnitAddress = unit.Name, report.Address(unit.Address)
	if first := z.code.At(unit.Address); unit.Name == "" && first != nil {
		f.CompileUnit = first.Name
	}
	if !unit.Compiled.IsZero() {
		f.Compiled = unit.Compiled.Format(time.DateOnly)
	}
}

// Abend spells a completion code, with its meaning.
func Abend(a mvs.Abend) report.Abend {
	spelled := report.Abend{Code: a.Code(), Meaning: a.Meaning()}
	if a.Occurred() && a.HasReason {
		spelled.Reason = new(report.Address(a.Reason))
	}
	return spelled
}
