package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/elf"
	"corestack/internal/walk/flow"
)

// elfProgram is the program of a core or of one ELF file.
type elfProgram struct {
	*elfScope
	options target.Options
}

func newELFProgram(scope *elfScope, options target.Options) *elfProgram {
	return &elfProgram{elfScope: scope, options: options}
}

func (p *elfProgram) cpuAt(addr uint64) *arch.Arch { return p.modules.CPUAt(addr) }

func (p *elfProgram) code(addr uint64) []byte { return p.modules.Code(addr) }

func (p *elfProgram) missingCode(addr uint64) error {
	m := p.modules.At(addr)
	switch {
	case m != nil && m.IsWanted():
		return report.Unreadable.Fail("the code at %#x is not in the dump, and %s", addr, m.Warnings(false)[0].Message)
	case p.core == nil:
		return report.Unreadable.Fail("the file holds no code at %#x; check the address, and name the program and not its debug file", addr)
	}
	return report.Unreadable.Fail("the dump holds no code at %#x, which lies in %s; check the address, or choose a frame with --frame", addr, p.modules.Region(addr))
}

func (p *elfProgram) functionAt(addr uint64) function {
	inThumb := p.isThumb(addr)
	f := p.boundsAt(addr, inThumb)
	if m := p.modules.At(addr); m != nil {
		f.module = m.Name
	}
	f.inThumb = inThumb
	return f
}

// boundsAt tries the surest source first.
func (p *elfProgram) boundsAt(addr uint64, inThumb bool) function {
	extent := p.modules.Extent(addr)
	if extent.Kind == core.NoFile {
		return function{bounds: report.NoBounds}
	}
	m := p.modules.At(addr)
	symbol, isNamed := m.Symbols().At(addr - m.Bias())
	if hasSize := symbol.End > symbol.Start+1; isNamed && hasSize {
		return function{
			name: partName(symbol.Name), start: symbol.Start + m.Bias(), end: symbol.End + m.Bias(), bounds: report.BySymbol, otherParts: otherParts(m, symbol),
		}
	}
	if stub, imported := p.modules.StubAround(addr); imported != "" {
		return function{name: symbolize.FunctionName(imported) + "@plt", start: stub.Start, end: stub.Start + stub.Size, bounds: report.ByStub}
	}
	f := function{bounds: report.ByUnwindTable}
	if extent.Kind == core.Gap {
		var isFound bool
		extent, isFound = flow.New(p.modules.CPU(), p.modules).FunctionAround(arch.CodePointer(p.modules.CPU().CodeAddress(addr), inThumb))
		if !isFound {
			return function{bounds: report.NoBounds}
		}
		f.bounds = report.ByAnalysis
	}
	f.start = extent.Start
	f.end = extent.End
	f.name = symbolize.FunctionName(p.modules.Callee(extent.Start))
	return f
}

// isThumb takes the instruction set from a thread that stopped at addr, or from the function's symbol. Failing those, the code has to show it.
func (p *elfProgram) isThumb(addr uint64) bool {
	cpu := p.modules.CPU()
	if !cpu.HasThumb() {
		return false
	}
	if p.core != nil {
		for _, thread := range p.core.Dump.Threads {
			if thread.PC == addr {
				return thread.InThumb
			}
		}
	}
	if m := p.modules.At(addr); m != nil && m.File() != nil {
		if symbol, ok := m.Symbols().At(addr - m.Bias()); ok && symbol.IsFunction {
			return symbol.IsThumb
		}
	}
	return flow.New(cpu, p.modules).SeemsThumb(cpu.CodeAddress(addr))
}

// otherParts finds a function's cold parts, and a cold part's function, by their symbols.
func otherParts(m *module.Module, own object.Symbol) (parts []report.FunctionPart) {
	whole := func(symbol string) string {
		name, _, _ := strings.Cut(symbol, ".cold")
		return name
	}
	var ownFile string
	var related []object.Defined
	for symbol := range m.Symbols().Defined {
		switch {
		case symbol.IsVariable || whole(symbol.Name) != whole(own.Name):
		case symbol.Start == own.Start:
			ownFile = symbol.SourceFile
		case isColdPart(symbol.Name) || isColdPart(own.Name):
			related = append(related, symbol)
		}
	}
	for _, symbol := range related {
		// Static functions in two files can share a name.
		isNamesake := ownFile != "" && symbol.SourceFile != "" && symbol.SourceFile != ownFile
		if !isNamesake {
			parts = append(parts, report.FunctionPart{Name: partName(symbol.Name), Start: report.Address(symbol.Start + m.Bias()), End: report.Address(symbol.End + m.Bias())})
		}
	}
	return parts
}

func (p *elfProgram) loadedTarget(addr uint64) (uint64, bool) {
	cpu := p.modules.CPU()
	if cpu.NewGOTReader == nil {
		return 0, false
	}
	inst, _ := cpu.Decode(p.code(addr), addr)
	p.modules.ResolveTransfer(addr, &inst)
	target := max(inst.Target, inst.Slot)
	return target, target != 0
}

func (p *elfProgram) nameOf(addr uint64) string {
	withOffset := func(name string, offset uint64) string {
		if offset == 0 {
			return name
		}
		return fmt.Sprintf("%s+%#x", name, offset)
	}
	if variable, ok := p.modules.VariableAt(addr); ok {
		return withOffset(symbolize.FunctionName(variable.Name()), addr-variable.Start)
	}
	m := p.modules.At(addr)
	if m == nil || m.File() == nil {
		return ""
	}
	if symbol, ok := m.Symbols().At(addr - m.Bias()); ok {
		return withOffset(partName(symbol.Name), addr-m.Bias()-symbol.Start)
	}
	if stub, imported := p.modules.StubAround(addr); imported != "" {
		return withOffset(symbolize.FunctionName(imported)+"@plt", addr-stub.Start)
	}
	if imported := p.modules.SlotName(addr); imported != "" {
		return symbolize.FunctionName(imported) + "@got"
	}
	if m.Bias() == 0 {
		return "" // it would only repeat the address
	}
	return withOffset(m.Name, addr-m.Bias())
}

func (p *elfProgram) addLines(list []report.ListedInstruction) []report.Warning {
	addrs := make([]uint64, len(list))
	for i, inst := range list {
		addrs[i] = uint64(inst.Address)
	}
	lines, warnings := symbolize.Lines(addrs, p.modules)
	c := cmp.Or(p.core, elf.OfModules(p.modules, p.options))
	sources := map[string]*elf.SourceLines{}
	for i, line := range lines {
		inst := &list[i]
		inst.File = line.File
		inst.Line = line.Line
		if line.Inlined {
			inst.Inlined = line.Function
		}
		if line.Line == 0 || i > 0 && inst.HasLineOf(list[i-1]) {
			continue
		}
		recorded := path.Join(line.Directory, line.File)
		if sources[recorded] == nil {
			sources[recorded] = c.FindSource(line.Frame, line.Checksum, p.modules.At(addrs[i])).Lines()
			warnings = append(warnings, sources[recorded].Warnings...)
		}
		inst.Source = sources[recorded].Line(line.Line)
	}
	if len(addrs) > 0 && p.modules.NotCode(addrs[0]) {
		warnings = append(warnings, report.MissingCode.Warn("%#x lies in %s, so these bytes are not meant to be instructions; `corestack read` shows data", addrs[0], p.modules.Region(addrs[0])))
	}
	if p.core != nil {
		warnings = slices.Concat(p.core.Warnings(), warnings)
	}
	return slices.Concat(p.modules.Warnings(), warnings)
}
