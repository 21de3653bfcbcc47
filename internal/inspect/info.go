package inspect

import (
	"slices"

	"corestack/internal/core/load"
	"corestack/internal/crash"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/elf"
)

// Info describes the dump at path from that file alone.
func Info(path string, options target.Options) (*report.Info, error) {
	info := &report.Info{}
	err := target.WithFile(path, &options, func(file *load.File) error {
		if file.Kind == load.ELF {
			return elf.WithCore(file, options, func(c *elf.Core) error {
				info.Dump = c.Describe()
				info.Crash = c.Signal()
				info.ThreadCount = len(c.Dump.Threads)
				info.Warnings = c.Warnings()
				return nil
			})
		}
		// A dump of z/OS needs no other file in any case.
		r, err := crash.AnalyzeFile(file, options)
		if err != nil {
			return err
		}
		info.Dump = r.Dump
		info.Crash = r.Crash
		info.ThreadCount = len(r.Threads)
		info.Warnings = r.Warnings
		return nil
	})
	info.SchemaVersion = report.SchemaVersion
	// Here the status says whether the dump is whole, and not whether a stack is.
	info.Status = report.Complete
	isFlaw := func(w report.Warning) bool { return w.Code == report.DamagedDump || w.Code == report.PartialDump }
	if info.Dump.Truncated || slices.ContainsFunc(info.Warnings, isFlaw) {
		info.Status = report.Partial
	}
	return info, err
}
