package inspect

import (
	"slices"

	"corestack/internal/core/load"
	"corestack/internal/crash"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/elf"
)

// Modules lists the files that the dump at path needs, and what was found for each.
func Modules(path string, options target.Options) (*report.Modules, error) {
	list := &report.Modules{SchemaVersion: report.SchemaVersion}
	return list, target.WithFile(path, &options, func(file *load.File) error {
		if file.Kind != load.ELF {
			r, err := crash.AnalyzeFile(file, options)
			if err == nil {
				list.Appendix = r.Appendix
			}
			return err
		}
		return elf.WithCore(file, options, func(c *elf.Core) error {
			for _, m := range c.Modules.All {
				m.DWARF() // so that its debug file is looked for
				list.Modules = append(list.Modules, m.Describe())
			}
			list.Warnings = slices.Concat(c.Dump.Warnings, c.Modules.Warnings())
			return nil
		})
	})
}
