package target

import (
	"io"

	"corestack/internal/core"
	"corestack/internal/core/unpack"
	"corestack/internal/ebcdic"
	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
)

// Options say what to report, and where the files are.
type Options struct {
	Files module.Options
	// Stdin is the dump called "-".
	Stdin io.Reader
	// MaxSize bounds a dump that is unpacked, unless it is zero.
	MaxSize unpack.Size
	// ShowsFailure is that of load.Options.
	ShowsFailure func(io.Reader) (bool, error)
	// ExtraFiles are named after the dump: a core's executable, or more parts of a z/OS dump.
	ExtraFiles []string
	// ASID selects a z/OS address space, unless it is zero.
	ASID uint16
	// CodePage is zero for the default.
	CodePage ebcdic.CodePage
	// Catalog has the listings and program objects for z/OS. The dumps of a batch share one. If it is nil, only Files.Search is used.
	Catalog *catalog.Catalog

	// Thread, if set, selects one thread. Brief selects the crashed one.
	Thread report.ThreadID
	Brief  bool
	// SP and PC, if set, restart the walk of the first thread that is shown.
	SP, PC *uint64
	// SkippedFrames are the program's own functions that only report a failure.
	SkippedFrames []lang.Pattern
	// Hang says that the dump was taken because the process was stuck.
	Hang bool
	// NoLines names frames from symbol tables alone.
	NoLines bool
	// KeepSecrets leaves the secret arguments in a report or a bundle, and the environment's values in a bundle.
	KeepSecrets bool
	// ListModules fills in the report's modules, which means finding even those that no stack touches.
	ListModules bool
	Details     Details
	SourceMaps  []SourceMap

	// A bundle is made from what is read. NotesReads keeps track of that, and OnStack is given the memory that each walk has passed over.
	NotesReads bool
	OnStack    func(core.Mapping)
}

// Restarts reports whether a walk is to start elsewhere than at its thread's registers.
func (o *Options) Restarts() bool { return o.SP != nil || o.PC != nil }

// Details ask for more than a report has by default.
type Details struct{ Registers, Values, Explanations bool }

// MaxDetailed is how many of a thread's innermost frames get values or explanations.
const MaxDetailed = 10_000
