package crash

import (
	"cmp"
	"encoding/hex"
	"unicode"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// Read returns memory of the dump at path, and what it lies in. It fails if none of it can be read.
func Read(path string, addr, length uint64, options Options) (*report.Memory, error) {
	m := &report.Memory{SchemaVersion: report.SchemaVersion, Address: report.Address(addr), Length: length}
	return m, WithFile(path, &options, func(file *load.File) error {
		switch file.Kind {
		case load.ELF:
			return withCore(file, options, func(dump *core.Dump, modules *module.Set) error { return readCore(m, dump, modules) })
		case load.ZOSDump:
			return readSpace(m, file, options)
		}
		return cmp.Or(file.Refusal(), file.Failure(report.NotADump.Fail("is not a core or a binary z/OS dump, so it holds no memory to read; name one of those")))
	})
}

func readCore(m *report.Memory, dump *core.Dump, modules *module.Set) error {
	addr := uint64(m.Address)
	if name, start := modules.SymbolAt(addr); name != "" {
		m.Symbol, m.Offset = symbolize.FunctionName(name), new(report.Offset(addr-start))
	}
	m.Region, m.Warnings = modules.Region(addr), dump.Warnings
	return readRuns(m, modules, func(b byte) rune { return rune(min(b, unicode.MaxASCII)) })
}

func readSpace(m *report.Memory, file *load.File, options Options) error {
	const lowStorage = 8192
	space, err := file.AddressSpace(options.Further, options.zos())
	if err != nil {
		return err
	}
	addr := uint64(m.Address)
	place := symbolize.NewZOS(le.NewCode(space.Storage), space.Modules).Addresses([]uint64{addr})[0].Frames[0]
	m.Symbol, m.Offset, m.Warnings = place.Function, place.Offset, space.Warnings
	switch task := taskWithFrameAt(space, addr); {
	case place.Module != "":
		m.Region = "load module " + place.Module
	case addr < lowStorage:
		m.Region = "the PSA"
	case task != nil:
		m.Region = "the stack of task " + string(taskID(task))
	default:
		m.Region = "address space " + space.Description.ASID.String()
	}
	return readRuns(m, space.Storage, func(b byte) rune { return space.Storage.Text[b] })
}

// taskWithFrameAt returns the one that has addr among its frames, or nil.
func taskWithFrameAt(space *core.AddressSpace, addr uint64) *core.Task {
	for task, span := range taskStacks(space) {
		if span.Contains(addr) {
			return task
		}
	}
	return nil
}

func readRuns(m *report.Memory, source memory.Reader, character func(byte) rune) error {
	var data []byte
	var text []rune
	run, found := report.Run{Address: m.Address}, false
	finish := func() {
		if run.Bytes, run.Text = hex.EncodeToString(data), string(text); run.Length > 0 {
			m.Runs = append(m.Runs, run)
		}
	}
	for one, i := make([]byte, 1), uint64(0); i < m.Length; i++ {
		missing := ""
		if err := source.Read(one, uint64(m.Address)+i); err != nil {
			missing = err.Error()
		}
		if missing != run.Missing {
			finish()
			run, data, text = report.Run{Address: m.Address + report.Address(i), Missing: missing}, nil, nil
		}
		if run.Length++; missing == "" {
			shown := character(one[0])
			if !unicode.IsPrint(shown) {
				shown = '.'
			}
			data, text, found = append(data, one[0]), append(text, shown), true
		}
	}
	if finish(); !found {
		return report.Unreadable.Fail("%v is %s: it lies in %s; check the address, or name the files that `modules` lists as missing", m.Address, run.Missing, m.Region)
	}
	return nil
}
