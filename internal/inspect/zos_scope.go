package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/inspect/address"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/ceedump"
	"corestack/internal/target/statement"
	"corestack/internal/target/zos"
)

// zosScope has the names of a z/OS dump, text or program object. It implements address.Scope.
type zosScope struct {
	// findings have the registers, and the names that only a text, a listing or a binder map gives. They are never nil.
	findings func() *target.Findings
	modules  func() core.LoadModules
	// routines are kept by their symbols, and by the names that reports give them.
	routines func() map[string][]address.Definition
}

// newSpaceScope does no work until a name is asked for.
func newSpaceScope(space *core.AddressSpace, options target.Options) *zosScope {
	s := &zosScope{modules: func() core.LoadModules { return space.Modules }}
	s.findings = lazyFindings(options, func(options target.Options) (*target.Findings, error) {
		findings, err := zos.Analyze(space, options)
		if err == nil {
			statement.ForSpace(space, options).Complete(findings)
		}
		return findings, err
	})
	s.routines = sync.OnceValue(func() map[string][]address.Definition {
		index := routinesOnStacks(s.findings())
		code := le.NewCode(space.Code)
		for _, page := range space.Pages() {
			for _, r := range code.InPage(page) {
				addRoutine(index, r, space.Modules.At(r.Entry))
			}
		}
		return index
	})
	return s
}

// newTextScope knows only the routines that are in the text's tracebacks.
func newTextScope(file *load.File, options target.Options) *zosScope {
	analyze := func(options target.Options) (*target.Findings, error) { return ceedump.Analyze(file, options) }
	s := &zosScope{findings: lazyFindings(options, analyze)}
	s.routines = func() map[string][]address.Definition { return routinesOnStacks(s.findings()) }
	s.modules = func() (modules core.LoadModules) {
		for _, m := range s.findings().Modules {
			if m.Address != 0 {
				modules = append(modules, core.LoadModule{Name: m.Name, Path: m.Path, Start: uint64(m.Address), End: uint64(m.Address) + m.Size})
			}
		}
		return modules
	}
	return s
}

// zosLocator looks up addresses, and passes each through normalize, which may remove the mode bit that a register shows.
func zosLocator(scope *zosScope, normalize func(addr uint64) uint64) func(address.Address) (location, error) {
	return func(a address.Address) (location, error) {
		addr, err := address.Resolve(a, scope)
		return located(normalize(addr), a), err
	}
}

func lazyFindings(options target.Options, analyze func(target.Options) (*target.Findings, error)) func() *target.Findings {
	options.Details.Registers = true
	return sync.OnceValue(func() *target.Findings {
		findings, _ := analyze(options) // storage that holds no task still has its routines
		return cmp.Or(findings, &target.Findings{})
	})
}

func addRoutine(index map[string][]address.Definition, r *le.Routine, m *core.LoadModule) {
	d := address.Definition{Kind: address.OfFunction, Label: symbolize.Declaration(r.Name), Base: r.Entry, Start: r.Entry, End: r.Entry + r.CodeSize}
	if m != nil {
		d.Module = m.Name
	}
	for _, name := range slices.Compact([]string{r.Name, symbolize.ZOSFunctionName(r.Name), d.Label}) {
		index[name] = append(index[name], d)
	}
}

// routinesOnStacks has the routines and the control sections that frames count from.
func routinesOnStacks(findings *target.Findings) map[string][]address.Definition {
	index := map[string][]address.Definition{}
	add := func(name string, frame *report.Frame, offset *report.Offset) {
		place := cmp.Or(frame.CallInstruction, frame.PC)
		if name == "" || place == nil || offset == nil {
			return
		}
		start := uint64(*place) - uint64(*offset)
		d := address.Definition{Kind: address.OfFunction, Label: name, Module: frame.Module, Base: start, Start: start, End: start}
		if !slices.Contains(index[name], d) {
			index[name] = append(index[name], d)
		}
	}
	for _, thread := range findings.Threads {
		for _, frame := range thread.Frames {
			add(frame.Function, frame, frame.Offset)
			if frame.Function == "" {
				add(cmp.Or(frame.CSECT, frame.CompileUnit), frame, frame.CompileUnitOffset)
			}
		}
	}
	return index
}

func (s *zosScope) Register(name string) (uint64, bool) {
	if name == "pc" {
		name = "psw"
	}
	threads := s.findings().Threads
	if len(threads) == 0 {
		return 0, false
	}
	return registerValue(threads[0].Registers, name)
}

func (s *zosScope) Program() string { return "" }

// Modules has one definition for each extent, since a frame's module_address counts from its own.
func (s *zosScope) Modules(name string) (found []address.Definition) {
	for _, m := range s.modules() {
		if strings.EqualFold(m.Name, name) || m.Path != "" && path.Base(m.Path) == path.Base(name) {
			found = append(found, address.Definition{Kind: address.OfModule, Label: m.Name, Module: m.Name, Base: m.Start, Start: m.Start, End: m.End})
		}
	}
	return found
}

// Symbols takes a name in any case where it has only capitals, as those of COBOL and assembler do.
func (s *zosScope) Symbols(name string, modules []string) []address.Definition {
	routines := s.routines()
	found := routines[name]
	if found == nil {
		found = routines[strings.ToUpper(name)]
	}
	// An address space has no one program, so any module may be it.
	if modules == nil || slices.Contains(modules, s.Program()) {
		return slices.Clone(found)
	}
	return slices.DeleteFunc(slices.Clone(found), func(d address.Definition) bool {
		return !slices.ContainsFunc(modules, func(module string) bool { return strings.EqualFold(module, d.Module) })
	})
}
