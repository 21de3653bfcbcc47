package inspect

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/elf"
	"corestack/internal/target/zos"
)

// Namer names a batch of addresses.
type Namer func(addrs []uint64) *report.Places

// Symbolize gives work a Namer for the ELF file or dump at path.
func Symbolize(path string, options target.Options, work func(Namer) error) error {
	return target.WithFile(path, &options, func(file *load.File) error {
		switch file.Kind {
		case load.ELFProgram:
			return withProgram(file, options, func(modules *module.Set) error { return work(moduleNamer(modules, nil, options)) })
		case load.ELF:
			return elf.WithCore(file, options, func(c *elf.Core) error { return work(moduleNamer(c.Modules, c.Dump.Warnings, options)) })
		case load.ZOSDump:
			space, err := zos.Open(file, options)
			if err != nil {
				return err
			}
			return work(spaceNamer(space))
		}
		return wrongKind(file, "is not an ELF file or a binary dump; name one of those, transferred in binary mode")
	})
}

func moduleNamer(modules *module.Set, dumpWarnings []report.Warning, options target.Options) Namer {
	return func(addrs []uint64) *report.Places {
		named, warnings := symbolize.Addresses(addrs, modules, !options.NoLines)
		return &report.Places{SchemaVersion: report.SchemaVersion, Addresses: named, Warnings: slices.Concat(dumpWarnings, modules.Warnings(), warnings)}
	}
}

func spaceNamer(space *core.AddressSpace) Namer {
	names := symbolize.NewZOS(le.NewCode(space.Storage), space.Modules)
	return func(addrs []uint64) *report.Places {
		return &report.Places{SchemaVersion: report.SchemaVersion, Addresses: names.Addresses(addrs), Warnings: space.Warnings}
	}
}
