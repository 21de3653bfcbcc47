package ceedump

import (
	"io"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/core/unpack"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/target"
	"corestack/internal/target/zos"
)

// Load returns the bytes of a file, unless a search shows that it is no z/OS text. That spares a large file of another kind being held whole.
func Load(file *load.File, options target.Options) ([]byte, error) {
	contents := io.NewSectionReader(file, 0, int64(file.Size))
	isTooLarge := file.Size > MaxSize
	isWorthReading := MayShowFailure
	if isTooLarge {
		if !unpack.MayBeText(contents) {
			return nil, file.Failure(ErrNoFailure)
		}
		isWorthReading = ShowsFailure
	}
	found, err := isWorthReading(contents, options.CodePage.Table())
	switch {
	case err != nil:
		return nil, file.Failure(report.Unreadable.Fail("cannot be read: %v", err))
	case !found:
		return nil, file.Failure(ErrNoFailure)
	case isTooLarge:
		return nil, file.Failure(report.OverLimit.Fail("is a z/OS text of over %d MiB, which is the limit; cut it down to the report that matters", MaxSize>>20))
	}
	data, err := io.ReadAll(contents)
	if err != nil {
		return nil, file.Failure(report.Unreadable.Fail("cannot be read: %v", err))
	}
	return data, nil
}

// Analyze gives the threads of a text their roles, and diagnoses each that failed.
func Analyze(file *load.File, options target.Options) (*target.Findings, error) {
	text, err := readFile(file, options)
	if err != nil {
		return nil, err
	}
	ids := make([]report.ThreadID, len(text.Tracebacks))
	for i := range text.Tracebacks {
		ids[i] = text.Tracebacks[i].Thread.ID
	}
	shown, err := options.SelectThreads(ids)
	if err != nil {
		return nil, err
	}

	findings := &target.Findings{Dump: text.Dump, Modules: text.Modules, Judge: zos.NewJudge()}
	findings.Warnings = slices.Concat(text.Warnings, zos.DetailWarnings(options.Details))
	for i := range text.Tracebacks {
		traceback := &text.Tracebacks[i]
		failure := diagnose(traceback, findings.Judge)
		failure.IsIncomplete = text.Dump.Truncated
		zos.AddDetails(&traceback.Thread, nil, options.Details)
		if options.Thread == "" && !options.Brief {
			failure.ThreadIndex = new(i)
		}
		if i == 0 || failure.Crash != nil {
			findings.Failures = append(findings.Failures, failure)
		}
	}
	for _, i := range shown {
		findings.Threads = append(findings.Threads, text.Tracebacks[i].Thread)
	}
	return findings, nil
}

func readFile(file *load.File, options target.Options) (*Text, error) {
	data, err := Load(file, options)
	if err != nil {
		return nil, err
	}
	text, err := Read(data, file.RecordLength, options.CodePage.Table())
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

func diagnose(traceback *Traceback, judge role.Judge) target.Failure {
	crash := traceback.Crash
	if crash == nil {
		zos.AssignRoles(&traceback.Thread, 0)
	} else {
		_, fault := crash.First()
		zos.AssignRoles(&traceback.Thread, fault)
		zos.Diagnose(crash, traceback.Thread.Frames, judge, nil, nil)
	}
	failure := zos.NewFailure(traceback.Thread)
	failure.Crash = crash
	failure.Job = traceback.Job
	failure.Doubt = traceback.Doubt
	return failure
}
