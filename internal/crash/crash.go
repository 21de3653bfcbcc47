// Package crash runs the stages on one dump, and assembles the report.
package crash

import (
	"cmp"
	"io"
	"runtime/debug"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zosdump"
	"corestack/internal/ebcdic"
	"corestack/internal/module"
	"corestack/internal/report"
)

// Options say what to report, and where the files are.
type Options struct {
	Files module.Options
	// Stdin is the dump called "-".
	Stdin io.Reader
	// MaxSize bounds a dump that is unpacked, unless it is zero.
	MaxSize unpack.Size
	// Further are the files named after the dump: a core's executable, or more parts of a z/OS dump.
	Further []string
	// Thread, if set, selects one thread. Brief selects the crashed one.
	Thread report.ThreadID
	Brief  bool
	// NoLines names frames from symbol tables alone.
	NoLines bool
	// ListModules fills in the report's modules, which means finding even those that no stack touches.
	ListModules bool
	Details     Details
	SourceMaps  []SourceMap
	// SP and PC, if set, restart the walk of the first thread that is shown.
	SP, PC *uint64
	// ASID selects a z/OS address space, unless it is zero.
	ASID uint16
	// CodePage is zero for the default.
	CodePage ebcdic.CodePage

	// A bundle is made from what is read. onStack is given the memory that each walk has passed over.
	notesReads bool
	onStack    func(core.Mapping)
}

func (o Options) restarts() bool { return o.SP != nil || o.PC != nil }

func (o Options) zos() zosdump.Options {
	return zosdump.Options{ASID: o.ASID, Text: o.CodePage.Table(), NotesReads: o.notesReads}
}

// Analyze returns the report on the dump at path. An error wraps a *report.Failure.
func Analyze(path string, options Options) (result *report.Report, err error) {
	err = withFile(path, &options, func(file *load.File) error {
		result, err = analyze(file, options)
		return err
	})
	return result, err
}

// withFile runs work on the file at path, and turns a panic into an error. It completes options, from the bundle if that is one.
func withFile(path string, options *Options, work func(*load.File) error) (err error) {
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

func analyze(file *load.File, options Options) (*report.Report, error) {
	if err := file.Refusal(); err != nil {
		return nil, err
	}
	if file.Kind == load.ZOSDump {
		space, err := file.AddressSpace(options.Further, options.zos())
		if err != nil {
			return nil, err
		}
		return analyzeSpace(space, options)
	}
	if file.Kind != load.ELF {
		return analyzeText(file, options)
	}
	dump, modules, err := openCore(file, options)
	if err != nil {
		return nil, err
	}
	defer modules.Close()
	return analyzeCore(dump, modules, file.Path, options)
}

// selectThreads keeps the threads that the options ask for. The crashed one is the first.
func selectThreads[T *core.Thread | *core.Task | report.Thread](threads []T, idOf func(T) report.ThreadID, options Options) ([]T, error) {
	// A TCB's address may be typed as z/OS prints it.
	plain := func(id report.ThreadID) string {
		return strings.TrimLeft(strings.TrimPrefix(strings.ToLower(string(id)), "0x"), "0")
	}
	var selected []T
	for i, thread := range threads {
		if (options.Thread == "" || plain(options.Thread) == plain(idOf(thread))) && (!options.Brief || i == 0) {
			selected = append(selected, thread)
		}
	}
	if len(selected) > 0 {
		return selected, nil
	}
	const maxListed = 20
	var ids []string
	for _, thread := range threads[:min(len(threads), maxListed)] {
		ids = append(ids, string(idOf(thread)))
	}
	if len(threads) > maxListed {
		ids = append(ids, "...")
	}
	return nil, report.Usage.Fail("the dump has no thread %s; its threads are %s", options.Thread, strings.Join(ids, ", "))
}
