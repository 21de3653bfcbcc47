package crash

import (
	"io"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/crash/cause"
	"corestack/internal/crash/ceedump"
	"corestack/internal/crash/role"
	"corestack/internal/crash/signature"
	"corestack/internal/report"
)

func analyzeText(file *load.File, options Options) (*report.Report, error) {
	if file.Size > ceedump.MaxSize {
		return nil, file.Failure(report.NotADump.Fail("is not a core or a z/OS dump, and at over %d MiB is too large for a CEEDUMP; name the dump, or cut the text down to its traceback", ceedump.MaxSize>>20))
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, int64(file.Size)))
	if err != nil {
		return nil, file.Failure(report.Unreadable.Fail("cannot be read: %v", err))
	}
	r, err := ceedump.Read(data, file.RecordLength, options.CodePage.Table())
	if err != nil {
		return nil, file.Failure(err)
	}
	if len(options.Further) > 0 {
		return nil, report.Usage.Fail("%s is a z/OS text, which takes no other file; name one text at a time", file.Path)
	}
	if options.restarts() {
		return nil, report.Usage.Fail("%s is a z/OS text, which holds no stack to walk again; leave out --sp and --pc", file.Path)
	}
	if len(r.Threads) > core.MaxThreads {
		r.Threads, r.Warnings = r.Threads[:core.MaxThreads], append(r.Warnings, core.TooManyThreads())
	}
	for i := range r.Threads {
		fault := 0
		if i == 0 && r.Crash != nil {
			_, fault = r.Crash.First()
		}
		role.AssignZOS(&r.Threads[i], fault)
		options.Details.addToTask(&r.Threads[i], nil)
	}
	if r.Crash != nil {
		cause.DiagnoseZOS(r.Crash, r.Threads[0].Frames, nil, nil)
	}
	r.Signature = signature.Of(r.Crash, &r.Threads[0], options.Details.Explanations)
	r.Status, r.Dump.Truncated = zosStatus(&r.Threads[0]), file.Flaw != ""
	r.Warnings = slices.Concat(file.Warnings(), r.Warnings, options.Details.zosWarnings(), limitWarnings(r.Threads))
	r.Threads, err = selectThreads(r.Threads, func(t report.Thread) report.ThreadID { return t.ID }, options)
	return r, err
}
