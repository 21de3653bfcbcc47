package inspect

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core/load"
	"corestack/internal/crash"
	"corestack/internal/inspect/address"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/ceedump"
	"corestack/internal/target/elf"
	"corestack/internal/target/zos"
)

// program is the code of a dump or a file, and what is known about it.
type program interface {
	// cpuAt returns the CPU as it spells the code at addr.
	cpuAt(addr uint64) *arch.Arch
	// code returns the bytes from addr on: a whole instruction, if they can be had.
	code(addr uint64) []byte
	// missingCode says why addr has none, and what to do about it.
	missingCode(addr uint64) error
	// functionAt returns one with no bounds if none is known to hold addr.
	functionAt(addr uint64) function
	// loadedTarget returns where the call or jump at addr goes, or the slot that it takes that from, if earlier instructions show it.
	loadedTarget(addr uint64) (uint64, bool)
	// nameOf spells an address as FUNCTION+0x10 or the like, or returns nothing.
	nameOf(addr uint64) string
	// addLines gives instructions their files, lines and sources, and returns all the warnings about the code.
	addLines(list []report.ListedInstruction) []report.Warning
}

// function is what is to be listed.
type function struct {
	name, module string
	start, end   uint64
	bounds       report.Bounds
	otherParts   []report.FunctionPart
	inThumb      bool
	// dataStart and dataEnd bound a part of it that is known to hold no instructions.
	dataStart, dataEnd uint64
}

func (f function) holds(addr uint64) bool { return addr >= f.start && addr < f.end }

// Selection says which function to list. With neither field set, it is the one that failed.
type Selection struct {
	Address *address.Address
	// Frame is an index into the frames of the first thread that the options select.
	Frame *int
}

// Disassemble lists a function of the dump or the program at path.
func Disassemble(path string, selection Selection, options target.Options) (*report.Disassembly, error) {
	options.Brief = options.Thread == ""
	d := &disassembler{Selection: selection}
	err := target.WithFile(path, &options, func(file *load.File) error { return d.open(file, options) })
	return d.result, err
}

type disassembler struct {
	Selection
	result *report.Disassembly
}

func (d *disassembler) open(file *load.File, options target.Options) error {
	switch file.Kind {
	case load.ELFProgram:
		return withProgram(file, options, func(modules *module.Set) error {
			scope := newFileScope(modules)
			return d.list(newELFProgram(scope, options), newELFLocator(scope).locate, nil)
		})
	case load.ELF:
		return elf.WithCore(file, options, func(c *elf.Core) error {
			findings, err := c.Analyze()
			if err != nil {
				return err
			}
			scope := newCoreScope(c)
			return d.list(newELFProgram(scope, options), newELFLocator(scope).locate, crash.Conclude(findings, options))
		})
	case load.ZOSProgram:
		space := programSpace(file, options)
		return d.list(newZOSProgram(space, options), zosLocator(newSpaceScope(space, options), space.WithoutModeBit), nil)
	case load.ZOSDump:
		space, err := zos.Open(file, options)
		if err != nil {
			return err
		}
		findings, err := zos.Analyze(space, options)
		if err != nil {
			return err
		}
		return d.list(newZOSProgram(space, options), zosLocator(newSpaceScope(space, options), space.WithoutModeBit), crash.Conclude(findings, options))
	}
	if err := file.Refusal(); err != nil {
		return err
	}
	return d.listText(file, options)
}

// listText reads the storage that a CEEDUMP prints, which as a rule has a few instructions around the failing one.
func (d *disassembler) listText(file *load.File, options target.Options) error {
	findings, err := ceedump.Analyze(file, options)
	if err != nil {
		return err
	}
	printed, err := ceedump.Storage(file, options)
	if err != nil {
		return err
	}
	withoutModeBit := func(addr uint64) uint64 { return uint64(printed.WithoutModeBit(report.Address(addr))) }
	locate := zosLocator(newTextScope(file, options), withoutModeBit)
	return d.list(printedProgram{printed}, locate, crash.Conclude(findings, options))
}

// list takes a nil report for a file that is no dump.
func (d *disassembler) list(p program, locate func(address.Address) (location, error), r *report.Report) error {
	d.result = &report.Disassembly{SchemaVersion: report.SchemaVersion}
	positions := positionsIn(r, p)
	var wanted position
	if d.Address != nil {
		found, err := locate(*d.Address)
		if err != nil {
			return err
		}
		d.result.Address = new(report.Address(found.lookup))
		wanted = positionAt(found, positions)
	} else {
		var err error
		wanted, err = d.chosenFrame(r, positions)
		if err != nil {
			return err
		}
	}
	if len(p.code(wanted.inside)) == 0 {
		return p.missingCode(wanted.inside)
	}

	f := p.functionAt(wanted.inside)
	if f.bounds == report.NoBounds {
		f.start, f.end = window(p, wanted, f.inThumb)
	}
	current := wanted
	if wanted.frame == nil {
		isInFunction := func(other position) bool { return other.frame != nil && f.holds(other.inside) }
		if i := slices.IndexFunc(positions, isInFunction); i >= 0 {
			current = positions[i]
		}
	}
	d.describe(p, f, wanted, current)
	return nil
}

func (d *disassembler) describe(p program, f function, wanted, current position) {
	result := d.result
	result.Function = f.name
	result.Module = f.module
	result.Start = report.Address(f.start)
	result.End = report.Address(f.end)
	result.Bounds = f.bounds
	result.OtherParts = f.otherParts
	result.Instructions, result.Warnings = instructionsOf(p, f, wanted.inside, current)
	for i := range result.Instructions {
		inst := &result.Instructions[i]
		if current.frame != nil && inst.Holds(report.Address(current.inside)) {
			inst.Current = true
			result.Current = current.frame
		}
		if loaded, isKnown := p.loadedTarget(uint64(inst.Address)); isKnown && inst.Target == nil {
			inst.Target = new(report.Address(loaded))
		}
		if inst.Target != nil {
			inst.TargetName = p.nameOf(uint64(*inst.Target))
		}
		// A window ends with a whole instruction.
		result.End = max(result.End, inst.End())
	}
	result.Warnings = report.AppendNew(result.Warnings, p.addLines(result.Instructions)...)
}
