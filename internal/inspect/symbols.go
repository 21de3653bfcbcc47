package inspect

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/elf"
	"corestack/internal/target/zos"
)

// Symbols lists the functions in an ELF file, a z/OS program object or a dump.
func Symbols(path string, options target.Options) (*report.Symbols, error) {
	list := &report.Symbols{SchemaVersion: report.SchemaVersion}
	return list, target.WithFile(path, &options, func(file *load.File) error {
		if file.Kind != load.ZOSDump && len(options.ExtraFiles) > 0 {
			return report.Usage.Fail("name one file; only a z/OS dump comes in parts")
		}
		switch file.Kind {
		case load.ELFProgram:
			return listProgram(list, file, options)
		case load.ZOSProgram:
			listZOSProgram(list, file, options)
			return nil
		case load.ZOSDump:
			return listSpace(list, file, options)
		case load.ELF:
			return listCore(list, file, options)
		}
		return wrongKind(file, "is not an ELF file, a z/OS program object or a dump; name one of those, transferred in binary mode")
	})
}

func listZOSProgram(list *report.Symbols, file *load.File, options target.Options) {
	space := programSpace(file, options)
	listRoutines(list, space.Storage, space.Pages(), nil)
	list.Warnings = file.Warnings()
}

func listSpace(list *report.Symbols, file *load.File, options target.Options) error {
	space, err := zos.Open(file, options)
	if err != nil {
		return err
	}
	listRoutines(list, space.Storage, space.Pages(), space.Modules)
	list.Warnings = space.Warnings
	return nil
}

func listRoutines(list *report.Symbols, storage *mvs.Storage, pages []uint64, modules core.LoadModules) {
	code := le.NewCode(storage)
	for _, page := range pages {
		for _, r := range code.InPage(page) {
			symbol := report.Symbol{Entry: report.Address(r.Entry), Size: r.CodeSize, Symbol: r.Name, Function: symbolize.ZOSFunctionName(r.Name)}
			if m := modules.At(r.Entry); m != nil {
				symbol.Module = m.Name
			}
			list.Symbols = append(list.Symbols, symbol)
		}
	}
}

func listProgram(list *report.Symbols, file *load.File, options target.Options) error {
	return withProgram(file, options, func(modules *module.Set) error {
		addELFSymbols(list, modules.Main.Symbols(), 0, "")
		list.Warnings = modules.Warnings()
		if !modules.Main.Symbols().Complete {
			list.Warnings = append(list.Warnings, report.MissingDebugInfo.Warn("%s is stripped, so only the functions that it exports are listed; name its debug file", file.Path))
		}
		return nil
	})
}

// listCore lists the functions of a process's files, at the addresses that they ran at.
func listCore(list *report.Symbols, file *load.File, options target.Options) error {
	return elf.WithCore(file, options, func(c *elf.Core) error {
		for _, m := range c.Modules.All {
			addELFSymbols(list, m.Symbols(), m.Bias(), m.Name)
			list.Warnings = append(list.Warnings, m.Warnings(false)...)
		}
		list.Warnings = slices.Concat(c.Dump.Warnings, c.Modules.Warnings(), list.Warnings)
		return nil
	})
}

func addELFSymbols(list *report.Symbols, symbols *object.Symbols, bias uint64, moduleName string) {
	for _, s := range symbols.Functions() {
		list.Symbols = append(list.Symbols, report.Symbol{
			Entry: report.Address(s.Start + bias), Size: s.End - s.Start, Symbol: s.Name, Function: symbolize.FunctionName(s.Name), Module: moduleName,
		})
	}
}
