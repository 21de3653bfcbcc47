// Package crash runs the stages on one dump, and assembles the report.
package crash

import (
	"io"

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
	// KeepSecrets leaves the secret arguments in a report or a bundle, and the environment's values in a bundle.
	KeepSecrets bool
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
	return zosdump.Options{ASID: o.ASID, Text: o.CodePage.Table(), NotesReads: o.notesReads, KeepsSecrets: o.KeepSecrets}
}

// Analyze returns the report on the dump at path. An error wraps a *report.Failure.
func Analyze(path string, options Options) (result *report.Report, err error) {
	err = WithFile(path, &options, func(file *load.File) error {
		result, err = AnalyzeFile(file, options)
		return err
	})
	return result, err
}

// AnalyzeFile is Analyze for a file that WithFile has opened.
func AnalyzeFile(file *load.File, options Options) (*report.Report, error) {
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
	var r *report.Report
	err := withCore(file, options, func(dump *core.Dump, modules *module.Set) (err error) {
		r, err = analyzeCore(dump, modules, file.Path, options)
		return err
	})
	return r, err
}
