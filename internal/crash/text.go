package crash

import (
	"io"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/core/unpack"
	"corestack/internal/crash/cause"
	"corestack/internal/crash/role"
	"corestack/internal/crash/signature"
	"corestack/internal/report"
	"corestack/internal/target/ceedump"
)

// readText returns the bytes of a file that may be a z/OS text.
func readText(file *load.File, options Options) ([]byte, error) {
	contents := io.NewSectionReader(file, 0, int64(file.Size))
	isTooLarge := file.Size > ceedump.MaxSize
	isWorthReading := ceedump.MayShowFailure
	if isTooLarge {
		if !unpack.MayBeText(contents) {
			return nil, file.Failure(ceedump.ErrNoFailure)
		}
		isWorthReading = ceedump.ShowsFailure
	}
	switch found, err := isWorthReading(contents, options.CodePage.Table()); {
	case err != nil:
		return nil, file.Failure(report.Unreadable.Fail("cannot be read: %v", err))
	case !found:
		return nil, file.Failure(ceedump.ErrNoFailure)
	case isTooLarge:
		return nil, file.Failure(report.OverLimit.Fail("is a z/OS text of over %d MiB, which is the limit; cut it down to the report that matters", ceedump.MaxSize>>20))
	}
	data, err := io.ReadAll(contents)
	if err != nil {
		return nil, file.Failure(report.Unreadable.Fail("cannot be read: %v", err))
	}
	return data, nil
}

func analyzeText(file *load.File, options Options) (*report.Report, error) {
	data, err := readText(file, options)
	if err != nil {
		return nil, err
	}
	text, err := ceedump.Read(data, file.RecordLength, options.CodePage.Table())
	if err != nil {
		return nil, file.Failure(err)
	}
	if len(options.Further) > 0 {
		return nil, report.Usage.Fail("%s is a z/OS text, which takes no other file; name one text at a time", file.Path)
	}
	if options.restarts() {
		return nil, report.Usage.Fail("%s is a z/OS text, which holds no stack to walk again; leave out --sp and --pc", file.Path)
	}
	r := &report.Report{}
	r.SchemaVersion, r.Dump, r.Modules = report.SchemaVersion, text.Dump, text.Modules
	r.Dump.Truncated = r.Dump.Truncated || file.Flaw != ""
	r.Warnings = slices.Concat(file.Warnings(), text.Warnings)
	if file.Flaw != "" {
		r.Warnings = append(r.Warnings, report.UnreadFailure.Warn("the end of the text is lost, and may show another failure"))
	}
	if len(text.Tracebacks) > core.MaxThreads {
		text.Tracebacks = text.Tracebacks[:core.MaxThreads]
		r.Warnings = append(r.Warnings, core.TooManyThreads())
	}
	for i := range text.Tracebacks {
		t := &text.Tracebacks[i]
		failure := concludeTraceback(t, options)
		r.Threads = append(r.Threads, t.Thread)
		if i == 0 {
			r.Status, r.Crash, r.Signature = failure.Status, failure.Crash, failure.Signature
		} else if t.Crash != nil {
			if options.Thread == "" && !options.Brief {
				failure.ThreadIndex = new(i)
			}
			r.OtherFailures = append(r.OtherFailures, failure)
		}
	}
	r.Warnings = slices.Concat(r.Warnings, options.Details.zosWarnings(), limitWarnings(r.Threads))
	r.Threads, err = selectThreads(r.Threads, func(t report.Thread) report.ThreadID { return t.ID }, options)
	return r, err
}

func concludeTraceback(t *ceedump.Traceback, options Options) report.OtherFailure {
	fault := 0
	if t.Crash != nil {
		_, fault = t.Crash.First()
	}
	role.AssignZOS(&t.Thread, fault)
	options.Details.addToTask(&t.Thread, nil)
	if t.Crash != nil {
		cause.DiagnoseZOS(t.Crash, t.Thread.Frames, nil, nil)
	}
	signed := zosSubject(t.Crash, &t.Thread, options)
	signed.Doubt = t.Doubt
	failure := report.OtherFailure{Status: zosStatus(&t.Thread), Job: t.Job, Crash: t.Crash, Signature: signature.Of(signed)}
	if t.Doubt != "" {
		failure.Status = report.Partial
	}
	return failure
}
