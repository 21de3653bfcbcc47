package inspect

import (
	"slices"

	"corestack/internal/core/load"
	"corestack/internal/format/debuginfo"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/target"
)

// DWARF shows the entries and the unwind row behind an address in the ELF file at path. If attribute is set, it keeps only that one.
func DWARF(path string, addr uint64, attribute debuginfo.Name, options target.Options) (*report.DWARF, error) {
	result := &report.DWARF{SchemaVersion: report.SchemaVersion, Address: report.Address(addr)}
	return result, target.WithFile(path, &options, func(file *load.File) error {
		if file.Kind != load.ELFProgram {
			return file.Failure(report.NotADump.Fail("is not an executable, a library or a debug file; for a frame of a dump, " +
				"name its module and the module_address that `bt --json` gives"))
		}
		return withProgram(file, options, func(modules *module.Set) error {
			describeAddress(result, modules, attribute)
			return nil
		})
	})
}

func describeAddress(result *report.DWARF, modules *module.Set, attribute debuginfo.Name) {
	m := modules.Main
	addr := uint64(result.Address)
	var entryWarnings []report.Warning
	if data := m.DebugInfo(); data != nil {
		entries, err := data.Describe(addr)
		for _, entry := range entries {
			result.Entries = append(result.Entries, describeEntry(entry, attribute))
		}
		entryWarnings = symbolize.DWARFWarnings(m, err)
		if m.DWARF().Section(".debug_info").IsCompressed() {
			entryWarnings = append(entryWarnings, report.CompressedSection.Warn(
				"the offsets are those in the inflated sections; before patching, run objcopy --decompress-debug-sections on %s", m.DWARF().Path))
		}
	}
	result.Unwind = m.DescribeUnwinding(addr)
	moduleWarnings := m.Warnings(true) // which may be the first to ask a server
	result.Warnings = slices.Concat(modules.Warnings(), moduleWarnings, entryWarnings)
}

func describeEntry(e debuginfo.Entry, only debuginfo.Name) report.Entry {
	entry := report.Entry{Tag: report.DWARFName(e.Tag), File: e.File.Path, Offset: report.Address(e.Offset), Attributes: []report.Attribute{}}
	if e.FixedSize >= 0 {
		entry.FixedSize = &e.FixedSize
	}
	for _, a := range e.Attributes {
		if only == "" || a.Name == only {
			entry.Attributes = append(entry.Attributes, report.Attribute{
				Name: report.DWARFName(a.Name), Form: report.DWARFName(a.Form), Value: a.Value, AttrOffset: report.Address(a.NameAt), FormOffset: report.Address(a.FormAt),
				ValueSection: a.ValueSection, ValueOffset: report.Address(a.ValueAt), ValueLength: a.ValueSize,
			})
		}
	}
	return entry
}
