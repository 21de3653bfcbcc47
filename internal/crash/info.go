package crash

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/module"
	"corestack/internal/report"
)

// Info describes the dump at path from that file alone.
func Info(path string, options Options) (*report.Info, error) {
	info := &report.Info{}
	return info, WithFile(path, &options, func(file *load.File) error {
		if file.Kind == load.ELF {
			return withCore(file, options, func(dump *core.Dump, modules *module.Set) error {
				summary := summarize(dump, modules, report.Complete, options)
				*info = infoOf(summary, len(dump.Threads), slices.Concat(emulatorWarnings(summary.Dump, file.Path), dump.Warnings))
				return nil
			})
		}
		r, err := AnalyzeFile(file, options)
		if err == nil {
			*info = infoOf(r.Summary, len(r.Threads), r.Warnings)
		}
		return err
	})
}

// infoOf has the status say whether the dump is whole, and not whether a stack is.
func infoOf(summary report.Summary, threads int, warnings []report.Warning) report.Info {
	summary.Status, summary.Signature = report.Complete, nil
	if summary.Dump.Truncated || slices.ContainsFunc(warnings, func(w report.Warning) bool { return w.Code == report.DamagedDump || w.Code == report.PartialDump }) {
		summary.Status = report.Partial
	}
	return report.Info{Summary: summary, ThreadCount: threads, Warnings: warnings}
}

// Modules lists the files that the dump at path needs, and what was found for each.
func Modules(path string, options Options) (*report.Modules, error) {
	list := &report.Modules{SchemaVersion: report.SchemaVersion}
	return list, WithFile(path, &options, func(file *load.File) error {
		if file.Kind != load.ELF {
			r, err := AnalyzeFile(file, options)
			if err == nil {
				list.Appendix = r.Appendix
			}
			return err
		}
		return withCore(file, options, func(dump *core.Dump, modules *module.Set) error {
			for _, m := range modules.All {
				m.DWARF() // so that its debug file is looked for
				list.Modules = append(list.Modules, m.Describe())
			}
			list.Warnings = slices.Concat(dump.Warnings, modules.Warnings())
			return nil
		})
	})
}
