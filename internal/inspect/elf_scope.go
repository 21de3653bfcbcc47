package inspect

import (
	"path"
	"slices"
	"strings"

	"corestack/internal/format/object"
	"corestack/internal/inspect/address"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target/elf"
)

// elfScope has the names of a core or of one ELF file. It implements address.Scope.
type elfScope struct {
	modules *module.Set
	// core is nil for a file.
	core *elf.Core
	// registers are nil until one is asked for.
	registers report.Registers
	// symbols has those of each module that has been asked, by symbol and by the name that reports give them.
	symbols map[*module.Module]map[string][]object.Defined
	// named has the answers of modulesCalled, since a listing repeats a few names.
	named map[string][]*module.Module
}

func newFileScope(modules *module.Set) *elfScope {
	return &elfScope{modules: modules, symbols: map[*module.Module]map[string][]object.Defined{}, named: map[string][]*module.Module{}}
}

func newCoreScope(c *elf.Core) *elfScope {
	scope := newFileScope(c.Modules)
	scope.core = c
	return scope
}

func (s *elfScope) Register(name string) (uint64, bool) {
	if s.core == nil {
		return 0, false
	}
	cpu := s.core.Dump.Arch
	switch name {
	case "pc":
		name = cpu.Names.PC
	case "sp":
		name = cpu.Names.Of(cpu.SP)
	}
	if !s.core.HasRegister(name) {
		return 0, false
	}
	if s.registers == nil {
		s.registers = s.core.Registers()
	}
	return registerValue(s.registers, name)
}

func registerValue(registers report.Registers, name string) (uint64, bool) {
	i := slices.IndexFunc(registers, func(r report.Register) bool { return r.Name == name })
	if i < 0 {
		return 0, false
	}
	return uint64(registers[i].Value), true
}

func (s *elfScope) Program() string {
	if s.modules.Main == nil {
		return ""
	}
	return s.modules.Main.Name
}

func (s *elfScope) Modules(name string) (found []address.Definition) {
	for _, m := range s.modulesCalled(name) {
		found = append(found, s.defineModule(m))
	}
	return found
}

// modulesCalled goes by the whole path, or else by the file's name, or else by a name that the file has elsewhere.
func (s *elfScope) modulesCalled(name string) []*module.Module {
	if found, isKnown := s.named[name]; isKnown || name == "" {
		return found
	}
	base := path.Base(name)
	var found []*module.Module
	for _, test := range []func(*module.Module) bool{
		func(m *module.Module) bool { return m.Path == name },
		func(m *module.Module) bool { return m.Name == base },
		func(m *module.Module) bool { return s.isOtherName(base, m) },
	} {
		found = slices.DeleteFunc(slices.Clone(s.modules.All), func(m *module.Module) bool { return !test(m) })
		if len(found) > 0 {
			break
		}
	}
	s.named[strings.Clone(name)] = found // the name may be part of a large batch of lines
	return found
}

// isOtherName allows for links. The loader knows a library as libz.so.1, and the kernel as libz.so.1.2.13.
func (s *elfScope) isOtherName(name string, m *module.Module) bool {
	if s.core == nil {
		return name == m.File().Soname() || name == strings.TrimSuffix(m.Name, ".debug") || isVersionOf(m.Name, name)
	}
	if m.IsMain {
		return name == path.Base(s.core.Dump.Process.StartedAs)
	}
	if m.Path == "" {
		return strings.HasPrefix(name, "linux-vdso") || strings.HasPrefix(name, "linux-gate")
	}
	// Only a likely library's file is looked for. Before glibc 2.34, libc.so.6 was a link to libc-2.33.so.
	isLikely := strings.Contains(name, ".so") && libraryStem(name) == libraryStem(m.Name)
	return isVersionOf(m.Name, name) || isLikely && m.File() != nil && m.File().Soname() == name
}

func isVersionOf(file, library string) bool {
	return strings.Contains(library, ".so") && strings.HasPrefix(file, library+".")
}

func libraryStem(name string) string {
	if end := strings.IndexAny(name, ".-"); end >= 0 {
		return name[:end]
	}
	return name
}

// defineModule counts as module_address does, and so as the module's file was linked.
func (s *elfScope) defineModule(m *module.Module) address.Definition {
	d := address.Definition{Kind: address.OfModule, Label: m.Path, Module: m.Name, Base: m.Start, Start: m.Start, End: m.End}
	file := m.File()
	if file == nil || len(file.Loads) == 0 {
		return d
	}
	last := file.Loads[len(file.Loads)-1]
	d.Base = m.Bias()
	d.Start = d.Base + file.Loads[0].Vaddr
	d.End = d.Base + last.Vaddr + last.Memsz
	return d
}

func (s *elfScope) Symbols(name string, moduleNames []string) (found []address.Definition) {
	modules := s.modules.All
	if moduleNames != nil {
		modules = nil
		for _, moduleName := range moduleNames {
			modules = append(modules, s.modulesCalled(moduleName)...)
		}
	}
	// The libraries use the program's copy of a variable that both export.
	isCopied := moduleNames == nil && s.modules.Main != nil && slices.ContainsFunc(s.symbolsCalled(s.modules.Main, name), isSharedVariable)
	for _, m := range modules {
		for _, symbol := range s.symbolsCalled(m, name) {
			if isCopied && !m.IsMain && isSharedVariable(symbol) {
				continue
			}
			found = append(found, defineSymbol(symbol, m, name))
		}
		found = append(found, s.stubsCalled(m, name)...)
	}
	return found
}

func isSharedVariable(symbol object.Defined) bool {
	return symbol.IsVariable && symbol.Binding != object.Local
}

// symbolsCalled takes a symbol, the name that a report gives it, or that name with its parameters.
func (s *elfScope) symbolsCalled(m *module.Module, name string) []object.Defined {
	if s.symbols[m] == nil {
		s.symbols[m] = indexSymbols(m)
	}
	if found := s.symbols[m][name]; found != nil {
		return found
	}
	withoutBlanks := func(text string) string { return strings.ReplaceAll(text, " ", "") }
	overloads := slices.Clone(s.symbols[m][symbolize.ZOSFunctionName(name)])
	return slices.DeleteFunc(overloads, func(symbol object.Defined) bool {
		// The declaration of a template's instance starts with its result.
		return !strings.HasSuffix(withoutBlanks(symbolize.Declaration(symbol.Name)), withoutBlanks(name))
	})
}

func indexSymbols(m *module.Module) map[string][]object.Defined {
	index := map[string][]object.Defined{}
	for symbol := range m.Symbols().Defined {
		index[symbol.Name] = append(index[symbol.Name], symbol)
		if shown := symbolize.FunctionName(symbol.Name); shown != symbol.Name {
			index[shown] = append(index[shown], symbol)
		}
		if isColdPart(symbol.Name) && partName(symbol.Name) != symbol.Name {
			index[partName(symbol.Name)] = append(index[partName(symbol.Name)], symbol)
		}
	}
	return index
}

func defineSymbol(symbol object.Defined, m *module.Module, name string) address.Definition {
	unversioned, _, _ := strings.Cut(symbol.Name, "@")
	d := address.Definition{
		Kind: address.OfFunction, Label: symbol.Name, Module: m.Name,
		Base: symbol.Start + m.Bias(), Start: symbol.Start + m.Bias(), End: symbol.End + m.Bias(),
		IsExact:     unversioned == name,
		IsSecondary: symbol.Binding == object.Hidden || isColdPart(symbol.Name),
	}
	if symbol.IsVariable {
		d.Kind = address.OfVariable
	}
	if object.IsMangled(symbol.Name) && !isColdPart(symbol.Name) {
		d.Label = symbolize.Declaration(symbol.Name)
	}
	if symbol.SourceFile != "" {
		d.Label += " in " + symbol.SourceFile
	}
	return d
}

func isColdPart(symbol string) bool {
	return strings.HasSuffix(symbol, ".cold") || strings.Contains(symbol, ".cold.")
}

// partName is a function's name, with a mark if the symbol is that of its cold part.
func partName(symbol string) string {
	if isColdPart(symbol) {
		return symbolize.FunctionName(symbol) + ".cold"
	}
	return symbolize.FunctionName(symbol)
}

// stubsCalled finds a name such as puts@plt, which few linkers give a symbol.
func (s *elfScope) stubsCalled(m *module.Module, name string) (found []address.Definition) {
	function, isStub := strings.CutSuffix(name, "@plt")
	if !isStub || m.File() == nil {
		return nil
	}
	for _, sectionName := range []string{".plt", ".plt.sec", ".plt.got", ".iplt"} {
		section := m.File().Section(sectionName)
		size := min(section.Size, uint64(len(m.File().BytesAt(section.Addr))))
		for offset := uint64(0); offset < size; {
			stub, ok := s.modules.StubAt(m.Bias() + section.Addr + offset)
			if !ok || stub.Size == 0 {
				offset += max(s.modules.CPU().CodeAlign, 1)
				continue
			}
			if symbolize.FunctionName(s.modules.SlotName(stub.Slot)) == function {
				found = append(found, address.Definition{
					Kind: address.OfFunction, Label: name, Module: m.Name, Base: stub.Start, Start: stub.Start, End: stub.Start + stub.Size,
				})
			}
			offset += stub.Size
		}
	}
	return found
}
