// Package crash makes the report on one dump. A target reads the dump, and then every kind
// of input has the same ending: a signature, a status and the warnings on limits.
package crash

import (
	"corestack/internal/core/load"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/ceedump"
	"corestack/internal/target/elf"
	"corestack/internal/target/statement"
	"corestack/internal/target/zos"
)

// Analyze returns the report on the dump at path. An error wraps a *report.Failure.
func Analyze(path string, options target.Options) (r *report.Report, err error) {
	err = WithFile(path, &options, func(file *load.File) error {
		r, err = AnalyzeFile(file, options)
		return err
	})
	return r, err
}

// WithFile is target.WithFile, and also knows an archive for one that holds the output of a failed job.
func WithFile(path string, options *target.Options, work func(*load.File) error) error {
	options.ShowsFailure = ceedump.StreamShowsFailure
	return target.WithFile(path, options, work)
}

// AnalyzeFile is Analyze for a file that WithFile has opened.
func AnalyzeFile(file *load.File, options target.Options) (*report.Report, error) {
	if err := file.Refusal(); err != nil {
		return nil, err
	}
	switch file.Kind {
	case load.ELF:
		return analyzeCore(file, options)
	case load.ZOSDump:
		return analyzeSpace(file, options)
	}
	return analyzeText(file, options)
}

// analyzeCore concludes while the files behind the findings are still open.
func analyzeCore(file *load.File, options target.Options) (r *report.Report, err error) {
	err = elf.WithCore(file, options, func(core *elf.Core) error {
		findings, err := core.Analyze()
		if err == nil {
			r = Conclude(findings, options)
		}
		return err
	})
	return r, err
}

func analyzeSpace(file *load.File, options target.Options) (*report.Report, error) {
	space, err := zos.Open(file, options)
	if err != nil {
		return nil, err
	}
	findings, err := zos.Analyze(space, options)
	if err != nil {
		return nil, err
	}
	return concludeZOS(findings, statement.ForSpace(space, options), options), nil
}

func analyzeText(file *load.File, options target.Options) (*report.Report, error) {
	findings, err := ceedump.Analyze(file, options)
	if err != nil {
		return nil, err
	}
	return concludeZOS(findings, statement.ForText(file, options), options), nil
}

// concludeZOS adds statements only once the signatures are made. Otherwise a bug that was accepted with a listing
// at hand would be known by its statement alone, and without one any offset in its program would pass for it.
func concludeZOS(findings *target.Findings, finder *statement.Finder, options target.Options) *report.Report {
	r := Conclude(findings, options)
	finder.Complete(findings)
	r.Warnings = append(r.Warnings, finder.Warnings()...)
	return r
}
