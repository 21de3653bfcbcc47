package inspect

import (
	"fmt"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/ceedump"
	"corestack/internal/target/statement"
)

// zosProgram is the program of a z/OS dump or a program object.
type zosProgram struct {
	space    *core.AddressSpace
	routines *le.Code
	names    *symbolize.ZOS
	finder   *statement.Finder
}

func newZOSProgram(space *core.AddressSpace, options target.Options) *zosProgram {
	routines := le.NewCode(space.Code)
	return &zosProgram{space: space, routines: routines, names: symbolize.NewZOS(routines, space.Modules), finder: statement.ForSpace(space, options)}
}

func (p *zosProgram) cpuAt(uint64) *arch.Arch { return all.ZOS }

func (p *zosProgram) code(addr uint64) []byte { return zosCode(p.space.Code, addr) }

func zosCode(storage memory.Reader, addr uint64) []byte {
	code := make([]byte, mvs.MaxInstructionLength)
	for len(code) > 0 && storage.Read(code, addr) != nil {
		code = code[:len(code)-1]
	}
	return code
}

func (p *zosProgram) missingCode(addr uint64) error {
	return report.Unreadable.Fail("the storage at %#x is not in the dump; check the address, supply its program object with --search, or add LPA and RGN to SDATA", addr)
}

func (p *zosProgram) frameAt(addr uint64) *report.Frame {
	return p.names.Addresses([]uint64{addr})[0].Frames[0]
}

func (p *zosProgram) functionAt(addr uint64) function {
	frame := p.frameAt(addr)
	f := function{name: frame.Function, module: frame.Module, bounds: report.NoBounds}
	if frame.Entry == nil {
		return f
	}
	r := p.routines.At(uint64(*frame.Entry))
	f.start = r.Entry
	f.end = r.Entry + r.CodeSize
	f.bounds = report.ByPPA1
	if r.CodeSize == 0 {
		f.end = p.nextEntry(addr)
		f.bounds = report.ByNextEntry
	}
	// A routine may begin with a branch over its name.
	const branchLength = 4
	f.dataStart = r.Entry + branchLength
	f.dataEnd = p.routines.FirstInstruction(r)
	return f
}

// nextEntry returns that of the routine after addr, or else where addr's module or the dumped storage ends.
func (p *zosProgram) nextEntry(addr uint64) uint64 {
	end := addr + windowSize
	if m := p.space.Modules.At(addr); m != nil {
		end = min(m.End, addr+le.MaxRoutineSize)
	}
	for page := addr &^ (mvs.PageSize - 1); page < end; page += mvs.PageSize {
		if !p.space.Code.Dumped(page) {
			return max(page, addr+1)
		}
		for _, r := range p.routines.InPage(page) {
			if r.Entry > addr {
				return min(r.Entry, end)
			}
		}
	}
	return end
}

func (*zosProgram) loadedTarget(uint64) (uint64, bool) { return 0, false }

func (p *zosProgram) nameOf(addr uint64) string {
	frame := p.frameAt(addr)
	switch {
	case frame.Function != "" && frame.Offset != nil && *frame.Offset == 0:
		return frame.Function
	case frame.Function != "" && frame.Offset != nil:
		return fmt.Sprintf("%s+%v", frame.Function, frame.Offset)
	case frame.ModuleAddress != nil:
		return fmt.Sprintf("?? from %s+%v", frame.Module, frame.ModuleAddress)
	}
	return ""
}

func (p *zosProgram) addLines(list []report.ListedInstruction) (warnings []report.Warning) {
	for i := range list {
		inst := &list[i]
		frame := p.frameAt(uint64(inst.Address))
		p.finder.CompleteFrame(frame)
		inst.File = frame.File
		inst.Line = frame.Line
		if inst.Line != 0 && (i == 0 || !inst.HasLineOf(list[i-1])) {
			inst.Source = p.finder.SourceLine(frame)
		}
		if frame.Unproved {
			warnings = report.AppendNew(warnings, report.UnverifiedModule.Warn(
				"the code or the statements of %s come from a file that may be of another build; check that it is the one that ran", frame.Module))
		}
	}
	return append(report.AppendNew(warnings, p.space.Warnings...), p.finder.Warnings()...)
}

// printedProgram is the storage that a z/OS text prints. It knows no functions.
type printedProgram struct{ *ceedump.Printed }

func (printedProgram) cpuAt(uint64) *arch.Arch { return all.ZOS }

func (p printedProgram) code(addr uint64) []byte { return zosCode(p, addr) }

func (printedProgram) missingCode(addr uint64) error {
	return report.Unreadable.Fail("%#x is not among the storage that the text prints; take a binary dump", addr)
}

func (printedProgram) functionAt(uint64) function { return function{bounds: report.NoBounds} }

func (printedProgram) loadedTarget(uint64) (uint64, bool) { return 0, false }

func (printedProgram) nameOf(uint64) string { return "" }

func (p printedProgram) addLines([]report.ListedInstruction) []report.Warning { return p.Warnings }
