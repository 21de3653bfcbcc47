// Package inspect answers the questions about a file that are not a crash report.
// An error wraps a *report.Failure.
package inspect

import (
	"cmp"
	"path/filepath"

	"corestack/internal/core/load"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/target"
)

// withProgram runs work on a file of kind ELFProgram, as a set of one module.
func withProgram(file *load.File, options target.Options, work func(*module.Set) error) error {
	program, err := object.Map(file.File.File, file.Path)
	if err != nil {
		return file.Failure(report.Damaged.Fail("is %v; copy it again", err))
	}
	defer program.Close()
	options.Files.DumpDir = filepath.Dir(file.Path)
	options.Files.DumpName = filepath.Base(file.Path)
	modules := module.OfFile(program, options.Files)
	defer modules.Close()
	return work(modules)
}

// wrongKind is the error for a file that a command cannot take. why continues a sentence that starts with the file's name.
func wrongKind(file *load.File, why string) error {
	return cmp.Or(file.Refusal(), file.Failure(report.NotADump.Fail("%s", why)))
}
