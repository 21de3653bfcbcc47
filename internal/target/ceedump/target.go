package ceedump

import (
	"io"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zostext"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/zos"
)

// Analyze gives the threads of a text their roles, and diagnoses each that failed.
func Analyze(file *load.File, options target.Options) (*target.Findings, error) {
	text, err := newParser().readFile(file, options)
	if err != nil {
		return nil, err
	}
	return text.findings(options)
}

// AnalyzeAndMask is Analyze, and also returns the text without its secrets, as maskedText describes it.
func AnalyzeAndMask(file *load.File, options target.Options) (*target.Findings, string, error) {
	p := newParser()
	p.masked = &maskedText{}
	text, err := p.readFile(file, options)
	if err != nil {
		return nil, "", err
	}
	findings, err := text.findings(options)
	if err != nil {
		return nil, "", err
	}
	if p.budget.lines > maxLines {
		return nil, "", file.Failure(report.OverLimit.Fail("has more than %d lines, so a bundle would lack its end; cut it down to the report that matters", maxLines))
	}
	return findings, p.masked.withUsedStorage(text.Tracebacks), nil
}

// Printed is the memory that a text prints.
type Printed struct {
	memory.Reader
	Warnings []report.Warning
	is64Bit  bool
}

// WithoutModeBit takes an address as a register of a 31-bit program may show it.
func (p *Printed) WithoutModeBit(address report.Address) report.Address {
	if p.is64Bit {
		return address
	}
	return withoutModeBit(address)
}

// Storage returns the memory that a text prints. In a text of several reports, it is that of the one which `bt` leads with.
func Storage(file *load.File, options target.Options) (*Printed, error) {
	p := newParser()
	text, err := p.readFile(file, options)
	if err != nil {
		return nil, err
	}
	first := text.Tracebacks[0]
	printed := &Printed{Reader: first.storage, is64Bit: p.has64BitAddress}
	if number := first.Thread.Report; number != 0 {
		printed.Warnings = append(printed.Warnings, report.SeveralReports.Warn("the text holds several reports, and only the storage of number %d is read", number))
	}
	if p.rows.hasTooManyRuns() {
		printed.Warnings = append(printed.Warnings, report.LimitReached.Warn(
			"only the text's first %d stretches of storage are read; cut it down to the report that matters", maxStorageRuns))
	}
	return printed, nil
}

// open returns the file as a source, unless a search shows that it is no z/OS text. That spares parsing a large file of another kind.
func open(file *load.File, options target.Options) (zostext.Source, error) {
	source := zostext.Source{File: io.NewSectionReader(file, 0, int64(file.Size)), RecordLength: file.RecordLength, Page: options.CodePage.Table()}
	isTooLarge := file.Size > MaxSize
	if isTooLarge && !hasTextAtEitherEnd(source.File) {
		return source, ErrNoFailure
	}
	found, err := MayShowFailure(source)
	switch {
	case err != nil:
		return source, report.CannotRead(err)
	case !found:
		return source, ErrNoFailure
	case isTooLarge:
		return source, report.OverLimit.Fail("is a z/OS text of over %d MiB, which is the limit; cut it down to the report that matters", MaxSize>>20)
	}
	return source, nil
}

// hasTextAtEitherEnd allows for a log into which a program has written some binary data. The file is a large one.
func hasTextAtEitherEnd(file *io.SectionReader) bool {
	const endSize = 256
	return unpack.MayBeText(file) || unpack.MayBeText(io.NewSectionReader(file, file.Size()-endSize, endSize))
}

func (p *parser) readFile(file *load.File, options target.Options) (*Text, error) {
	source, err := open(file, options)
	if err != nil {
		return nil, file.Failure(err)
	}
	text, err := p.read(source)
	switch {
	case err != nil:
		return nil, file.Failure(err)
	case len(options.ExtraFiles) > 0:
		return nil, report.Usage.Fail("%s is a z/OS text, which takes no other file; name one text at a time", file.Path)
	case options.Restarts():
		return nil, report.Usage.Fail("%s is a z/OS text, which holds no stack to walk again; leave out --sp and --pc", file.Path)
	}
	text.Warnings = slices.Concat(file.Warnings(), text.Warnings)
	if file.Flaw != "" {
		text.Dump.Truncated = true
		text.Warnings = append(text.Warnings, report.UnreadFailure.Warn("the end of the text is lost, and may show another failure"))
	}
	if len(text.Tracebacks) > core.MaxThreads {
		text.Tracebacks = text.Tracebacks[:core.MaxThreads]
		text.Warnings = append(text.Warnings, core.TooManyThreads())
	}
	return text, nil
}

func (text *Text) findings(options target.Options) (*target.Findings, error) {
	ids := make([]report.ThreadID, len(text.Tracebacks))
	for i := range text.Tracebacks {
		ids[i] = text.Tracebacks[i].Thread.ID
	}
	shown, err := options.SelectThreads(ids)
	if err != nil {
		return nil, err
	}

	findings := &target.Findings{Dump: text.Dump, Modules: text.Modules, Judge: zos.NewJudge(options)}
	findings.Warnings = slices.Concat(text.Warnings, zos.DetailWarnings(options.Details))
	page := options.CodePage.Table()
	for i := range text.Tracebacks {
		traceback := &text.Tracebacks[i]
		failure := traceback.diagnose(findings.Judge, page)
		failure.IsIncomplete = text.Dump.Truncated
		zos.AddDetails(&traceback.Thread, nil, options.Details)
		if options.Details.Registers {
			traceback.addRegisters()
		}
		if options.Thread == "" && !options.Brief {
			failure.ThreadIndex = new(i)
		}
		if i == 0 || failure.Crash != nil {
			findings.Failures = append(findings.Failures, failure)
		}
	}
	findings.Threads = make([]report.Thread, 0, len(shown))
	for _, i := range shown {
		findings.Threads = append(findings.Threads, text.Tracebacks[i].Thread)
	}
	return findings, nil
}
