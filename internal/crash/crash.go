// Package crash makes the report on one dump. A target reads the dump, and then every kind
// of input has the same ending: a signature, a status and the warnings on limits.
package crash

import (
	"corestack/internal/core/load"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/ceedump"
	"corestack/internal/target/elf"
	"corestack/internal/target/zos"
)

// Analyze returns the report on the dump at path. An error wraps a *report.Failure.
func Analyze(path string, options target.Options) (r *report.Report, err error) {
	err = target.WithFile(path, &options, func(file *load.File) error {
		r, err = AnalyzeFile(file, options)
		return err
	})
	return r, err
}

// AnalyzeFile is Analyze for a file that target.WithFile has opened.
func AnalyzeFile(file *load.File, options target.Options) (r *report.Report, err error) {
	if err := file.Refusal(); err != nil {
		return nil, err
	}
	err = withFindings(file, options, func(findings *target.Findings) { r = Conclude(findings, options) })
	return r, err
}

// withFindings has the right target read a file, and calls use while the files behind the findings are still open.
func withFindings(file *load.File, options target.Options, use func(*target.Findings)) error {
	pass := func(findings *target.Findings, err error) error {
		if err == nil {
			use(findings)
		}
		return err
	}
	switch file.Kind {
	case load.ELF:
		return elf.WithCore(file, options, func(core *elf.Core) error { return pass(core.Analyze()) })
	case load.ZOSDump:
		space, err := zos.Open(file, options)
		if err != nil {
			return err
		}
		return pass(zos.Analyze(space, options))
	}
	return pass(ceedump.Analyze(file, options))
}
