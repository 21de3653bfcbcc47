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
	"corestack/internal/inspect/address"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/elf"
	"corestack/internal/target/statement"
	"corestack/internal/target/zos"
)

const (
	// fullBatch bounds the addresses that are sorted together. Each batch can cost a pass over all the DWARF.
	fullBatch = 1 << 18
	// namedAtOnce bounds those whose frames are in memory.
	namedAtOnce = 1 << 12
)

// Symbolizer names the addresses of one file, in batches.
type Symbolizer struct {
	locate func(address.Address) (location, error)
	name   func(addrs []uint64) ([]report.NamedAddress, []report.Warning)

	batch []location
	// fileWarnings come from naming, and lineWarnings from the lines of a stack that could not be looked up.
	fileWarnings, lineWarnings []report.Warning
}

// Symbolize gives work a Symbolizer for the ELF file, z/OS program object or dump at path.
func Symbolize(path string, options target.Options, work func(*Symbolizer) error) error {
	return target.WithFile(path, &options, func(file *load.File) error {
		switch file.Kind {
		case load.ELFProgram:
			return withProgram(file, options, func(modules *module.Set) error { return work(elfSymbolizer(newFileScope(modules), nil, options)) })
		case load.ELF:
			return elf.WithCore(file, options, func(c *elf.Core) error { return work(elfSymbolizer(newCoreScope(c), c.Dump.Warnings, options)) })
		case load.ZOSDump:
			space, err := zos.Open(file, options)
			if err != nil {
				return err
			}
			objectWarnings := zos.AddObjects(space, options.Catalog)
			space.Warnings = append(space.Warnings, objectWarnings...)
			return work(zosSymbolizer(space, options))
		case load.ZOSProgram:
			return work(zosSymbolizer(programSpace(file, options), options))
		}
		return wrongKind(file, "is not an ELF file, a z/OS program object or a binary dump; name one of those, transferred in binary mode")
	})
}

// Add puts an address in the batch.
func (s *Symbolizer) Add(a address.Address) error {
	found, err := s.locate(a)
	if err == nil {
		s.batch = append(s.batch, found)
	}
	return err
}

// AddFrame is Add for a line of a stack. One that cannot be looked up keeps its place in the stack, with a warning.
func (s *Symbolizer) AddFrame(a address.Address) {
	const maxWarnings = 20
	err := s.Add(a)
	if err == nil {
		return
	}
	s.batch = append(s.batch, location{pc: a.Line.PC, absent: frameAsPrinted(a)})
	if len(s.lineWarnings) < maxWarnings {
		s.lineWarnings = report.AppendNew(s.lineWarnings, report.MissingModule.Warn("%v", err))
	}
}

// IsFull reports whether the batch should be flushed before it takes more.
func (s *Symbolizer) IsFull() bool { return len(s.batch) >= fullBatch }

// Printer takes a batch's answers.
type Printer interface {
	// Spell is called once for each distinct address, in any order. Its result need last only until the next call.
	Spell(report.NamedAddress) []byte
	// Print is called with that result for each address, in the order in which they were added.
	Print(answer []byte)
}

// Flush names the batch, and starts another. It returns all the warnings so far.
// The addresses are named in rising order, since neighbours share their DWARF.
func (s *Symbolizer) Flush(printer Printer) ([]report.Warning, error) {
	distinct, indexes := distinctInOrder(s.batch)
	s.batch = s.batch[:0]
	var answers spool
	defer answers.close()
	for part := range slices.Chunk(distinct, namedAtOnce) {
		for _, named := range s.nameAll(part) {
			if err := answers.add(printer.Spell(named)); err != nil {
				return nil, err
			}
		}
	}
	if len(distinct) == 0 {
		s.nameAll(nil) // for the warnings about the file itself
	}
	for _, index := range indexes {
		answer, err := answers.text(index)
		if err != nil {
			return nil, err
		}
		printer.Print(answer)
	}
	return slices.Concat(s.fileWarnings, s.lineWarnings), nil
}

// distinctInOrder sorts a batch by address, and drops repeats. indexes says where each of the batch is now.
func distinctInOrder(batch []location) (distinct []location, indexes []int) {
	type key struct {
		lookup uint64
		index  int
	}
	keys := make([]key, len(batch))
	for i, found := range batch {
		keys[i] = key{lookup: found.lookup, index: i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Compare(a.lookup, b.lookup) })
	distinct = make([]location, 0, len(batch))
	indexes = make([]int, len(batch))
	for _, k := range keys {
		if len(distinct) == 0 || distinct[len(distinct)-1] != batch[k.index] {
			distinct = append(distinct, batch[k.index])
		}
		indexes[k.index] = len(distinct) - 1
	}
	return distinct, indexes
}

func (s *Symbolizer) nameAll(locations []location) []report.NamedAddress {
	var lookups []uint64
	for _, found := range locations {
		if found.absent == nil {
			lookups = append(lookups, found.lookup)
		}
	}
	named, warnings := s.name(lookups)
	s.fileWarnings = report.AppendNew(s.fileWarnings, warnings...)
	all := make([]report.NamedAddress, len(locations))
	for i, found := range locations {
		if found.absent != nil {
			all[i] = report.NamedAddress{Address: report.Address(found.pc), Frames: []*report.Frame{found.absent}}
			continue
		}
		all[i] = asReturnAddress(named[0], found.pc-found.lookup)
		named = named[1:]
	}
	return all
}

// asReturnAddress keeps the names of a call, and moves its addresses on by a distance, as those of a frame are.
func asReturnAddress(call report.NamedAddress, distance uint64) report.NamedAddress {
	if distance == 0 {
		return call
	}
	call.Address += report.Address(distance)
	call.IsReturnAddress = true
	for _, frame := range call.Frames {
		frame.PC = new(call.Address)
		if frame.ModuleAddress != nil {
			frame.ModuleAddress = new(*frame.ModuleAddress + report.Address(distance))
		}
		if frame.Offset != nil {
			frame.Offset = new(*frame.Offset + report.Offset(distance))
		}
	}
	return call
}

func elfSymbolizer(scope *elfScope, dumpWarnings []report.Warning, options target.Options) *Symbolizer {
	scope.modules.KeepDebugInfo()
	locator := newELFLocator(scope)
	name := func(addrs []uint64) ([]report.NamedAddress, []report.Warning) {
		named, warnings := symbolize.Addresses(addrs, scope.modules, !options.NoLines)
		for i, addr := range addrs {
			m := scope.modules.At(addr)
			for _, frame := range named[i].Frames {
				frame.Unproved = frame.Unproved || m != nil && locator.doubted[m]
			}
		}
		return named, slices.Concat(dumpWarnings, scope.modules.Warnings(), warnings, locator.warnings)
	}
	return &Symbolizer{locate: locator.locate, name: name}
}

func zosSymbolizer(space *core.AddressSpace, options target.Options) *Symbolizer {
	scope := newSpaceScope(space, options)
	names := symbolize.NewZOS(le.NewCode(space.Code), space.Modules)
	finder := statement.ForSpace(space, options)
	locate := zosLocator(scope, func(addr uint64) uint64 { return addr }) // each is shown as it was given
	name := func(addrs []uint64) ([]report.NamedAddress, []report.Warning) {
		meant := make([]uint64, len(addrs))
		for i, addr := range addrs {
			meant[i] = space.WithoutModeBit(addr)
		}
		named := names.Addresses(meant)
		for i, addr := range addrs {
			named[i].Address = report.Address(addr)
			finder.CompleteFrame(named[i].Frames[0])
		}
		return named, slices.Concat(space.Warnings, finder.Warnings())
	}
	return &Symbolizer{locate: locate, name: name}
}

// programSpace reads a program object as if it were storage, so that an address is a file offset.
func programSpace(file *load.File, options target.Options) *core.AddressSpace {
	storage := &mvs.Storage{Reader: core.NewPagedFile(file, file.Size), Text: options.CodePage.Table()}
	space := &core.AddressSpace{Storage: storage, Code: storage, Warnings: file.Warnings()}
	space.Pages = func() (pages []uint64) {
		for page := uint64(0); page < file.Size; page += mvs.PageSize {
			pages = append(pages, page)
		}
		return pages
	}
	if header, ok := progobj.ParseHeader(file.Head(), storage.Text); ok {
		name := cmp.Or(header.Name, filepath.Base(file.Path))
		space.Modules = core.LoadModules{{Name: name, Start: header.TextOffset, End: header.TextOffset + header.TextSize}}
	}
	return space
}
