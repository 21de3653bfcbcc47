package target

import (
	"cmp"
	"runtime/debug"

	"corestack/internal/core/load"
	"corestack/internal/ebcdic"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
)

// WithFile runs work on the file at path, and turns a panic into an error. It completes options, from the bundle if that is one.
func WithFile(path string, options *Options, work func(*load.File) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer report.Recover(&err)
	file, err := load.Open(path, load.Options{
		Stdin: options.Stdin, Progress: options.Files.Progress, MaxSize: options.MaxSize,
		NotesReads: options.NotesReads, ShowsFailure: options.ShowsFailure,
	})
	if err != nil {
		return err
	}
	defer file.Close()
	if bundle := file.Bundle; bundle != nil {
		options.Files.Bundle = bundle
		options.Files.AllowMismatch = options.Files.AllowMismatch || bundle.AllowMismatch
		options.ASID = cmp.Or(options.ASID, bundle.ASID)
		options.CodePage = cmp.Or(options.CodePage, bundle.CodePage)
	}
	options.CodePage = cmp.Or(options.CodePage, ebcdic.Default)
	if options.Catalog == nil {
		options.Catalog = catalog.New(options.Files.Search, options.CodePage)
	}
	return work(file)
}
