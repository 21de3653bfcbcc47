package crash

import (
	"slices"

	"corestack/internal/core/load"
	"corestack/internal/report"
)

// Info describes the dump at path from that file alone.
func Info(path string, options Options) (*report.Info, error) {
	info := &report.Info{}
	return info, withFile(path, &options, func(file *load.File) error {
		if file.Kind == load.ELF {
			dump, modules, err := openCore(file, options)
			if err != nil {
				return err
			}
			defer modules.Close()
			info.Summary, info.ThreadCount = summarize(dump, modules, report.Complete), len(dump.Threads)
			info.Warnings = slices.Concat(emulatorWarnings(info.Dump, file.Path), dump.Warnings)
		} else {
			r, err := analyze(file, options)
			if err != nil {
				return err
			}
			info.Summary, info.ThreadCount, info.Warnings = r.Summary, len(r.Threads), r.Warnings
		}
		info.Status, info.Signature = report.Complete, nil
		if info.Dump.Truncated || slices.ContainsFunc(info.Warnings, func(w report.Warning) bool { return w.Code == report.DamagedDump || w.Code == report.PartialDump }) {
			info.Status = report.Partial
		}
		return nil
	})
}

// Modules lists the files that the dump at path needs, and what was found for each.
func Modules(path string, options Options) (*report.Modules, error) {
	list := &report.Modules{SchemaVersion: report.SchemaVersion}
	return list, withFile(path, &options, func(file *load.File) error {
		if file.Kind != load.ELF {
			r, err := analyze(file, options)
			if err == nil {
				list.Appendix = r.Appendix
			}
			return err
		}
		dump, modules, err := openCore(file, options)
		if err != nil {
			return err
		}
		defer modules.Close()
		for _, m := range modules.All {
			m.DWARF() // so that its debug file is looked for
			list.Modules = append(list.Modules, m.Describe())
		}
		list.Warnings = slices.Concat(dump.Warnings, modules.Warnings())
		return nil
	})
}
