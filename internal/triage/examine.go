package triage

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"corestack/internal/core/load"
	"corestack/internal/crash"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/elf"
)

// finding is what one file adds to a batch.
type finding struct {
	report.Triage
	kind fileKind
	// parts are the files that were read as one dump.
	parts []string
	// guest is the core that stands for this file, if this is the emulator's own.
	guest string
}

type fileKind uint8

const (
	dumpFile fileKind = iota
	savedFile
	// An otherFile seems to be neither. A blankFile is one with next to nothing in it.
	otherFile
	blankFile
)

// examine returns what a file adds to the batch, except that the reports in a saved one go to keep.
func examine(path string, options target.Options, keep func(*report.Triage)) (found finding) {
	var head []byte
	isZOSDump := false
	err := crash.WithFile(path, &options, func(file *load.File) error {
		head = file.Head()
		isZOSDump = file.Kind == load.ZOSDump
		if mayBeSaved(file) && found.readSaved(file, keep) {
			found.kind = savedFile
			return nil
		}
		r, err := crash.AnalyzeFile(file, options)
		found.parts = file.Paths()
		if err != nil {
			return err
		}
		// A dump in parts goes by its first, so that it counts once although several shards read it.
		if len(found.parts) > 1 && isFurtherPart(path) {
			found.skipFurtherPart(path)
			found.addReport(load.FirstPart(path), r)
			return nil
		}
		if found.guest = elf.GuestCore(r.Dump, path); found.guest != "" {
			found.Skip(path, "the core of the emulator that wrote "+found.guest)
		} else {
			found.addReport(path, r)
		}
		return nil
	})
	if err == nil {
		return found
	}
	f := failure(path, err)
	switch {
	case f.Error.Code != report.NotADump, isZOSDump, isSpoiledDump(path, head):
		found.Failed = append(found.Failed, f)
	case isBlank(head):
		found.kind = blankFile
	default:
		found.kind = otherFile
	}
	return found
}

// isFurtherPart reports whether a file is named like a part of a z/OS dump, and lies beside an earlier one.
func isFurtherPart(path string) bool {
	return filepath.Clean(load.FirstPart(path)) != filepath.Clean(path)
}

func (f *finding) skipFurtherPart(path string) {
	f.Skip(path, "a further part of "+load.FirstPart(path))
}

func failure(path string, err error) report.FailedDump {
	f := report.FailedDump{Path: path, Error: report.Failure{Code: report.Internal, Message: err.Error()}}
	if cause, ok := errors.AsType[*report.Failure](err); ok {
		f.Error.Code = cause.Code
	}
	return f
}

// addReport adds each failure in a report as a dump of its own.
func (f *finding) addReport(path string, r *report.Report) {
	r.Goroutines = r.Goroutines.Abridged()
	f.Failed = append(f.Failed, unreadParts(path, r)...)
	for i, single := range splitFailures(r) {
		name := path
		if i > 0 {
			name = fmt.Sprintf("%s#%d", path, i+1)
		}
		member := report.Member{
			Path: name, Arch: single.Dump.Arch, Executable: cmp.Or(single.Dump.Executable, single.Dump.Job), Command: single.Dump.Command,
			PID: single.Dump.PID, Status: single.Status, Quality: single.Signature.Quality, Place: single.Signature.Place,
		}
		if single.Crash != nil {
			member.Family = single.Crash.Family
		}
		head := report.GroupHead{Signature: *single.Signature, Example: name, Members: []report.Member{member}}
		f.Groups = append(f.Groups, report.Group{GroupHead: head, Report: single})
	}
}

// splitFailures returns a report for each failure. The threads that did not fail go with the first.
func splitFailures(r *report.Report) []*report.Report {
	if len(r.OtherFailures) == 0 {
		return []*report.Report{r}
	}
	first := *r
	first.OtherFailures = nil
	first.Threads = slices.Clone(r.Threads[:min(len(r.Threads), 1)])
	for _, thread := range r.Threads[len(first.Threads):] {
		if !thread.Crashed && thread.Report == r.Threads[0].Report {
			first.Threads = append(first.Threads, thread)
		}
	}
	first.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(w report.Warning) bool { return w.Code == report.SeveralReports })
	reports := []*report.Report{&first}
	for _, other := range r.OtherFailures {
		single := first
		single.Status = other.Status
		single.Crash = other.Crash
		single.Signature = other.Signature
		single.Dump.ZOSDump = report.ZOSDump{Release: r.Dump.Release, AddressSpace: report.AddressSpace{Job: other.Job}, Occasion: other.Occasion}
		single.Dump.PID = 0
		single.Threads = nil
		if i := other.ThreadIndex; i != nil && *i >= 0 && *i < len(r.Threads) {
			single.Threads = r.Threads[*i : *i+1]
		}
		reports = append(reports, &single)
	}
	return reports
}
