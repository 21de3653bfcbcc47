package crash

import (
	"cmp"
	"path/filepath"
	"runtime/debug"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/ebcdic"
	"corestack/internal/format/object"
	"corestack/internal/module"
	"corestack/internal/report"
)

// WithFile runs work on the file at path, and turns a panic into an error. It completes options, from the bundle if that is one.
func WithFile(path string, options *Options, work func(*load.File) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer report.Recover(&err)
	file, err := load.Open(path, load.Options{Stdin: options.Stdin, Progress: options.Files.Progress, MaxSize: options.MaxSize, NotesReads: options.notesReads})
	if err != nil {
		return err
	}
	defer file.Close()
	if b := file.Bundle; b != nil {
		options.Files.Bundle, options.Files.AllowMismatch = b, options.Files.AllowMismatch || b.AllowMismatch
		options.ASID, options.CodePage = cmp.Or(options.ASID, b.ASID), cmp.Or(options.CodePage, b.CodePage)
	}
	options.CodePage = cmp.Or(options.CodePage, ebcdic.Default)
	return work(file)
}

// withCore runs work on a file of kind ELF, and on its modules.
func withCore(file *load.File, options Options, work func(*core.Dump, *module.Set) error) error {
	switch {
	case len(options.Further) > 1:
		return report.Usage.Fail("name one core file, and at most its executable; only a z/OS dump comes in parts")
	case len(options.Further) == 1 && options.Files.Exe != "":
		return report.Usage.Fail("the executable is named twice, with --exe and as an argument")
	case len(options.Further) == 1:
		options.Files.Exe = options.Further[0]
	}
	dump, err := file.Core()
	if err != nil {
		return err
	}
	options.Files.DumpDir, options.Files.Explain = filepath.Dir(file.Path), options.Details.Explanations
	modules, err := module.NewSet(dump, options.Files)
	if err != nil {
		return err
	}
	defer modules.Close()
	return work(dump, modules)
}

// withProgram runs work on a file of kind ELFProgram, as a set of one module.
func withProgram(file *load.File, options Options, work func(*module.Set) error) error {
	program, err := object.Map(file.File.File, file.Path)
	if err != nil {
		return file.Failure(report.Damaged.Fail("is %v; copy it again", err))
	}
	defer program.Close()
	options.Files.DumpDir = filepath.Dir(file.Path)
	modules := module.OfFile(program, options.Files)
	defer modules.Close()
	return work(modules)
}
