package zos

import (
	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
)

// AddObjects gives an address space the code that was not dumped, from the program objects that its modules were loaded from.
func AddObjects(space *core.AddressSpace, files *catalog.Catalog) (warnings []report.Warning) {
	code := &codeReader{dumped: space.Storage, modules: space.Modules, texts: map[*core.LoadModule]*memory.Block{}}
	for i := range space.Modules {
		m := &space.Modules[i]
		text, warning := chooseObject(space.Storage, m, files)
		if text != nil {
			code.texts[m] = text
		}
		warnings = append(warnings, warning...)
	}
	if len(code.texts) > 0 {
		space.Code = &mvs.Storage{Reader: code, Text: space.Storage.Text}
	}
	return warnings
}

// chooseObject returns the text of the one object that a module with missing pages can have come from, and notes it in the module.
func chooseObject(dumped *mvs.Storage, m *core.LoadModule, files *catalog.Catalog) (*memory.Block, []report.Warning) {
	var chosen *memory.Block
	var rejected []report.Warning
	for _, object := range files.Objects() {
		if !object.IsCalled(m.Name) || isWhollyDumped(dumped, m) {
			continue
		}
		text := object.Text()
		if text == nil {
			rejected = []report.Warning{report.MissingModule.Warn(
				"%s is not used, since it is cut short, unreadable or over %d MiB; transfer it again, in binary mode", object.Path, catalog.MaxObjectSize>>20)}
			continue
		}
		match := compareObject(dumped, m, text, object.TextSize)
		switch {
		case match == report.Mismatch:
			rejected = []report.Warning{report.MismatchedModule.Warn(
				"%s is not used, since it differs from the %s that was loaded; put the build that ran under --search", object.Path, m.Name)}
		case chosen == nil:
			chosen = text
			m.File = object.Path
			m.IsUnproved = match == report.Unverified
		case string(chosen.Data) != string(text.Data):
			warning := report.MismatchedModule.Warn(
				"%s and %s could each be the %s that was loaded, so neither is used; leave only the build that ran under --search", m.File, object.Path, m.Name)
			m.File = ""
			m.IsUnproved = false
			return nil, []report.Warning{warning}
		}
	}
	switch {
	case chosen == nil:
		return nil, rejected
	case m.IsUnproved:
		return chosen, []report.Warning{report.UnverifiedModule.Warn(
			"%s is matched to %s by name and size alone, since the dump has none of its code; check that it is the build that ran", m.File, m.Name)}
	}
	return chosen, nil
}

func isWhollyDumped(dumped *mvs.Storage, m *core.LoadModule) bool {
	for page := m.Start &^ (mvs.PageSize - 1); page < m.End; page += mvs.PageSize {
		if !dumped.Dumped(page) {
			return false
		}
	}
	return true
}

// compareObject goes by the module's size, and by the pages that are dumped. Loading fills in addresses,
// so a few bytes of each page may differ; code that has moved differs nearly everywhere.
func compareObject(dumped *mvs.Storage, m *core.LoadModule, text *memory.Block, textSize uint64) report.Match {
	const leastCompared, toleratedShare = 256, 8
	if slack := m.End - m.Start - textSize; slack >= mvs.PageSize {
		return report.Mismatch
	}
	compared := 0
	end := m.Start + textSize
	for start := m.Start; start < end; start = nextPage(start) {
		loaded := make([]byte, min(nextPage(start), end)-start)
		if dumped.Read(loaded, start) != nil {
			continue
		}
		used, differing := countDifferences(text.Data[start-m.Start:], loaded)
		if used >= leastCompared && differing > used/toleratedShare {
			return report.Mismatch
		}
		compared += used - differing
	}
	if compared < leastCompared {
		return report.Unverified
	}
	return report.Verified
}

func nextPage(addr uint64) uint64 { return addr&^(mvs.PageSize-1) + mvs.PageSize }

// countDifferences passes over the zeros in the file, which are padding, variables or addresses to be filled in.
func countDifferences(stored, loaded []byte) (used, differing int) {
	for i, b := range loaded {
		if stored[i] == 0 {
			continue
		}
		used++
		if stored[i] != b {
			differing++
		}
	}
	return used, differing
}

// codeReader reads a dump, and a module's object where that fails.
type codeReader struct {
	dumped  memory.Reader
	modules core.LoadModules
	texts   map[*core.LoadModule]*memory.Block
}

// Read implements memory.Reader.
func (c *codeReader) Read(p []byte, addr uint64) error {
	err := c.dumped.Read(p, addr)
	if err == nil {
		return nil
	}
	// A module need not start at a page, though code is searched by those.
	m := c.modules.At(addr)
	if m == nil {
		m = c.modules.At(addr + uint64(len(p)) - 1)
	}
	text := c.texts[m]
	if text == nil {
		return err
	}
	clear(p)
	memory.Block{Start: addr, Data: p}.Overwrite(memory.Block{Start: m.Start, Data: text.Data})
	return nil
}
