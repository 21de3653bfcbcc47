package triage

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"sync"

	"corestack/internal/core/load"
	"corestack/internal/crash"
	"corestack/internal/report"
)

// examine returns what one file adds to a batch.
func examine(path string, options crash.Options) *report.Triage {
	if saved := readSaved(path); saved != nil {
		return saved
	}
	if first := load.FirstPart(path); filepath.Clean(first) != filepath.Clean(path) {
		return skipped(path, "a further part of "+first)
	}
	r, err := crash.Analyze(path, options)
	if err != nil {
		f := failure(path, err)
		if f.Error.Code == report.NotADump && !coreName().MatchString(filepath.Base(path)) {
			return skipped(path, "not a dump")
		}
		return failed(f)
	}
	if guest := crash.GuestCore(r.Dump, path); guest != "" {
		return skipped(path, "the core of the emulator that wrote "+guest)
	}
	return single(path, r)
}

// coreName tells a core that is empty or overwritten, whose content cannot.
var coreName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(core|core[.-](.+[.-])?\d+|.+\.core)(\.(gz|zst|xz|lz4|bz2))?$`)
})

func failure(path string, err error) report.FailedDump {
	f := report.FailedDump{Path: path, Error: report.Failure{Code: report.Internal, Message: err.Error()}}
	if cause, ok := errors.AsType[*report.Failure](err); ok {
		f.Error.Code = cause.Code
	}
	return f
}

func failed(f report.FailedDump) *report.Triage {
	return &report.Triage{Leftovers: report.Leftovers{Failed: []report.FailedDump{f}}}
}

func skipped(path, reason string) *report.Triage {
	return &report.Triage{Leftovers: report.Leftovers{Skipped: []report.Skipped{{Path: path, Reason: reason}}}}
}

func single(path string, r *report.Report) *report.Triage {
	member := report.Member{Path: path, Arch: r.Dump.Arch, Executable: cmp.Or(r.Dump.Executable, r.Dump.Job), PID: r.Dump.PID, Status: r.Status, Quality: r.Signature.Quality}
	return &report.Triage{Groups: []report.Group{{Report: r, GroupHead: report.GroupHead{Signature: *r.Signature, Example: path, Members: []report.Member{member}}}}}
}
