package crash

import (
	"cmp"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// Namer names a batch of addresses.
type Namer func(addrs []uint64) *report.Places

// Symbolize gives work a Namer for the ELF file or dump at path.
func Symbolize(path string, options Options, work func(Namer) error) error {
	inModules := func(modules *module.Set, lead []report.Warning) error {
		return work(func(addrs []uint64) *report.Places {
			places, warnings := symbolize.Addresses(addrs, modules, !options.NoLines)
			return &report.Places{SchemaVersion: report.SchemaVersion, Addresses: places, Warnings: slices.Concat(lead, modules.Warnings(), warnings)}
		})
	}
	return WithFile(path, &options, func(file *load.File) error {
		switch file.Kind {
		case load.ELFProgram:
			return withProgram(file, options, func(modules *module.Set) error { return inModules(modules, nil) })
		case load.ELF:
			return withCore(file, options, func(dump *core.Dump, modules *module.Set) error {
				return inModules(modules, dump.Warnings)
			})
		case load.ZOSDump:
			space, err := file.AddressSpace(nil, options.zos())
			if err != nil {
				return err
			}
			names := symbolize.NewZOS(le.NewCode(space.Storage), space.Modules)
			return work(func(addrs []uint64) *report.Places {
				return &report.Places{SchemaVersion: report.SchemaVersion, Addresses: names.Addresses(addrs), Warnings: space.Warnings}
			})
		}
		return cmp.Or(file.Refusal(), file.Failure(report.NotADump.Fail("is not an ELF file or a binary dump; name one of those, transferred in binary mode")))
	})
}
