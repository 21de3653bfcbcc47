package inspect

import (
	"encoding/hex"
	"strings"
	"unicode"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/inspect/address"
	"corestack/internal/lang"
	"corestack/internal/lang/all"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
	"corestack/internal/target/ceedump"
	"corestack/internal/target/elf"
	"corestack/internal/target/zos"
)

// Read returns memory of the dump at path, and what it lies in. It fails if none of it can be read.
func Read(path string, start address.Address, length uint64, options target.Options) (*report.Memory, error) {
	m := &report.Memory{SchemaVersion: report.SchemaVersion, Length: length}
	return m, target.WithFile(path, &options, func(file *load.File) error {
		switch file.Kind {
		case load.ELF:
			return elf.WithCore(file, options, func(c *elf.Core) error {
				found, err := newELFLocator(newCoreScope(c)).locate(start)
				if err != nil {
					return err
				}
				startAt(m, found.pc)
				return readCore(m, c)
			})
		case load.ZOSDump:
			space, err := zos.Open(file, options)
			if err != nil {
				return err
			}
			addr, err := address.Resolve(start, newSpaceScope(space, options))
			if err != nil {
				return err
			}
			startAt(m, addr)
			return readSpace(m, space)
		}
		if err := file.Refusal(); err != nil {
			return err
		}
		return readText(m, start, file, options)
	})
}

// startAt sets the address, and keeps the length from running past the highest one.
func startAt(m *report.Memory, addr uint64) {
	m.Address = report.Address(addr)
	m.Length = min(m.Length-1, ^addr) + 1
}

// readText reads the storage that a CEEDUMP or another z/OS text prints.
func readText(m *report.Memory, start address.Address, file *load.File, options target.Options) error {
	storage, err := ceedump.Storage(file, options)
	if err != nil {
		return err
	}
	addr, err := address.Resolve(start, newTextScope(file, options))
	if err != nil {
		return err
	}
	startAt(m, uint64(storage.WithoutModeBit(report.Address(addr))))
	m.Region = "the storage that the text prints"
	m.Warnings = storage.Warnings
	page := options.CodePage.Table()
	if !fillRuns(m, storage, func(b byte) rune { return page[b] }) {
		return report.Unreadable.Fail("%v is not among the storage that %s prints; check the address, or take a binary dump", m.Address, file.Path)
	}
	return nil
}

func readCore(m *report.Memory, c *elf.Core) error {
	addr := uint64(m.Address)
	if name, start := c.Modules.SymbolAt(addr); name != "" {
		m.Symbol = symbolize.FunctionName(name)
		m.Offset = new(report.Offset(addr - start))
	}
	process := lang.NewProcess(c.Dump, c.Modules)
	m.Region = process.Region(all.Runtimes(process), addr)
	m.Warnings = c.Dump.Warnings
	return readRuns(m, c.Modules, func(b byte) rune { return rune(min(b, unicode.MaxASCII)) })
}

func readSpace(m *report.Memory, space *core.AddressSpace) error {
	addr := space.WithoutModeBit(uint64(m.Address))
	m.Address = report.Address(addr)
	place := symbolize.NewZOS(le.NewCode(space.Code), space.Modules).Addresses([]uint64{addr})[0].Frames[0]
	m.Symbol = place.Function
	m.Offset = place.Offset
	m.Warnings = space.Warnings
	task := taskWithFrameAt(space, addr)
	switch {
	case place.Module != "":
		m.Region = "load module " + place.Module
	case addr < mvs.PSASize:
		m.Region = "the PSA"
	case task != nil:
		m.Region = "the stack of task " + string(zos.TaskID(task))
	default:
		m.Region = "address space " + space.Description.ASID.String()
	}
	return readRuns(m, space.Storage, func(b byte) rune { return space.Storage.Text[b] })
}

// taskWithFrameAt returns the one that has addr among its frames, or nil.
func taskWithFrameAt(space *core.AddressSpace, addr uint64) *core.Task {
	for task, span := range zos.TaskStacks(space) {
		if span.Contains(addr) {
			return task
		}
	}
	return nil
}

// readRuns fails if none of the memory can be read.
func readRuns(m *report.Memory, source memory.Reader, character func(byte) rune) error {
	if !fillRuns(m, source, character) {
		return report.Unreadable.Fail("%v is %s: it lies in %s; check the address, or name the files that `modules` lists as missing",
			m.Address, m.Runs[len(m.Runs)-1].Missing, m.Region)
	}
	return nil
}

// fillRuns divides the memory into runs that can be read, and runs that cannot for one reason. It reports whether any can.
func fillRuns(m *report.Memory, source memory.Reader, character func(byte) rune) bool {
	data := make([]byte, m.Length)
	for i := range m.Length {
		addr := m.Address + report.Address(i)
		var missing string
		if err := source.Read(data[i:i+1], uint64(addr)); err != nil {
			missing = err.Error()
		}
		if len(m.Runs) == 0 || m.Runs[len(m.Runs)-1].Missing != missing {
			m.Runs = append(m.Runs, report.Run{Address: addr, Missing: missing})
		}
		m.Runs[len(m.Runs)-1].Length++
	}
	anyWasRead := false
	for i := range m.Runs {
		if run := &m.Runs[i]; run.Missing == "" {
			read := data[run.Address-m.Address:][:run.Length]
			run.Bytes = hex.EncodeToString(read)
			run.Text = printable(read, character)
			anyWasRead = true
		}
	}
	return anyWasRead
}

// printable has one character for each byte.
func printable(data []byte, character func(byte) rune) string {
	var text strings.Builder
	for _, b := range data {
		shown := character(b)
		if !unicode.IsPrint(shown) {
			shown = '.'
		}
		text.WriteRune(shown)
	}
	return text.String()
}
