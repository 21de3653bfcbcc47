package inspect

import (
	"cmp"
	"path/filepath"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/format/progobj"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/elf"
	"corestack/internal/target/statement"
	"corestack/internal/target/zos"
)

// Namer names a batch of addresses.
type Namer func(addrs []uint64) *report.Places

// Symbolize gives work a Namer for the ELF file, z/OS program object or dump at path.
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
			objectWarnings := zos.AddObjects(space, options.Catalog)
			space.Warnings = append(space.Warnings, objectWarnings...)
			return work(withStatements(spaceNamer(space), statement.ForSpace(space, options)))
		case load.ZOSProgram:
			space := programSpace(file, options)
			return work(withStatements(spaceNamer(space), statement.ForSpace(space, options)))
		}
		return wrongKind(file, "is not an ELF file, a z/OS program object or a binary dump; name one of those, transferred in binary mode")
	})
}

func moduleNamer(modules *module.Set, dumpWarnings []report.Warning, options target.Options) Namer {
	return func(addrs []uint64) *report.Places {
		named, warnings := symbolize.Addresses(addrs, modules, !options.NoLines)
		return &report.Places{SchemaVersion: report.SchemaVersion, Addresses: named, Warnings: slices.Concat(dumpWarnings, modules.Warnings(), warnings)}
	}
}

func spaceNamer(space *core.AddressSpace) Namer {
	names := symbolize.NewZOS(le.NewCode(space.Code), space.Modules)
	return func(addrs []uint64) *report.Places {
		meant := make([]uint64, len(addrs))
		for i, addr := range addrs {
			meant[i] = space.WithoutModeBit(addr)
		}
		named := names.Addresses(meant)
		for i, addr := range addrs {
			named[i].Address = report.Address(addr)
		}
		return &report.Places{SchemaVersion: report.SchemaVersion, Addresses: named, Warnings: space.Warnings}
	}
}

// programSpace reads a program object as if it were storage, so that an address is a file offset.
func programSpace(file *load.File, options target.Options) *core.AddressSpace {
	storage := &mvs.Storage{Reader: core.NewPagedFile(file, file.Size), Text: options.CodePage.Table()}
	space := &core.AddressSpace{Storage: storage, Code: storage, Warnings: file.Warnings()}
	if header, ok := progobj.ParseHeader(file.Head(), storage.Text); ok {
		name := cmp.Or(header.Name, filepath.Base(file.Path))
		space.Modules = core.LoadModules{{Name: name, Start: header.TextOffset, End: header.TextOffset + header.TextSize}}
	}
	return space
}

func withStatements(name Namer, finder *statement.Finder) Namer {
	return func(addrs []uint64) *report.Places {
		places := name(addrs)
		for _, place := range places.Addresses {
			finder.CompleteFrame(place.Frames[0])
		}
		places.Warnings = slices.Concat(places.Warnings, finder.Warnings())
		return places
	}
}
