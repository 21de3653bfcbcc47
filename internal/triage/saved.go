package triage

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"corestack/internal/core/load"
	"corestack/internal/report"
)

// saved is the JSON of `bt`, whether it failed or not, or of `triage`.
type saved struct {
	report.Report
	Error   *report.Failure     `json:"error"`
	Groups  []report.Group      `json:"groups"`
	Skipped []report.Skipped    `json:"skipped"`
	Failed  []report.FailedDump `json:"failed"`
	Run     *report.CommandRun  `json:"run"`
	Digest  string              `json:"digest"`
}

// readSaved reports whether a file is, or was meant to be, JSON that corestack has saved.
// It hands the reports in it to keep one by one, so that only those which are shown stay in memory.
func (f *finding) readSaved(file *load.File, keep func(*report.Triage)) bool {
	marks, err := marksIn(textOf(file))
	if err != nil {
		return false // the reader of dumps says why
	}
	isSaved := marks.areOurs() || marks.hasVersion() && startsLikeReport(file)
	switch {
	case !isSaved:
		err := brokenJSON(file)
		if err == nil {
			return false
		}
		f.addDamaged(file.Path, err)
	case file.Size > load.MaxSavedSize:
		f.addOverLimit(file.Path, limitError(fmt.Sprintf("has over %d GiB", load.MaxSavedSize>>30)))
	default:
		readReports(file, keep)
	}
	return true
}

// startsLikeReport is for JSON that has a version and no other mark, as the error that `bt` saves and the files of many tools do.
func startsLikeReport(file *load.File) bool {
	var s saved
	err := newSavedDecoder(textOf(file), otherLimits).next(&s)
	_, isLong := errors.AsType[limitError](err)
	if err == nil || isLong {
		return s.isReport()
	}
	return isCutOff(err)
}

func readReports(file *load.File, keep func(*report.Triage)) {
	decoder := newSavedDecoder(textOf(file), reportLimits)
	var err error
	for count := 1; err == nil; count++ {
		name := file.Path
		if count > 1 { // as a scheduler leaves them, one after another
			name = fmt.Sprintf("%s#%d", file.Path, count)
		}
		var s saved
		var found finding
		err = decoder.next(&s)
		limit, isOverLimit := errors.AsType[limitError](err)
		switch {
		case errors.Is(err, io.EOF):
			if file.Flaw != "" {
				found.addDamaged(file.Path, errors.New(file.Flaw))
			}
		case s.SchemaVersion > report.SchemaVersion:
			found.Failed = append(found.Failed, failure(name, report.Unsupported.Fail(
				"%s has schema version %d, and this corestack reads up to %d; use a newer one", name, s.SchemaVersion, report.SchemaVersion)))
		case isOverLimit:
			found.addOverLimit(name, limit)
		case err != nil:
			found.addDamaged(name, err)
		case !s.isReport():
			found.addDamaged(name, errIncomplete)
		default:
			found.addSaved(name, &s)
		}
		keep(&found.Triage)
	}
}

func (s *saved) isReport() bool {
	return s.SchemaVersion > 0 && (s.Groups != nil || s.Threads != nil || s.Status == report.Failed)
}

var errIncomplete = errors.New("a part of it is missing")

func (f *finding) addDamaged(path string, cause error) {
	f.Failed = append(f.Failed, failure(path, report.Damaged.Fail(
		"%s is a saved report that is cut short or damaged (%v); save it again, or move it away if it is something else", path, cause)))
}

func (f *finding) addOverLimit(path string, limit limitError) {
	f.Failed = append(f.Failed, failure(path, report.OverLimit.Fail(
		"%s is a saved report that %v, which is the limit; save it again with --brief, or for fewer dumps", path, limit)))
}

func (f *finding) addSaved(path string, s *saved) {
	switch {
	case s.Error != nil:
		f.Failed = append(f.Failed, report.FailedDump{Path: path, Error: *s.Error})
	case s.Groups == nil && isWhole(&s.Report):
		f.addReport(path, &s.Report)
	case s.Groups == nil, s.Failed == nil, slices.ContainsFunc(s.Groups, isBrokenGroup):
		f.addDamaged(path, errIncomplete)
	default:
		f.Groups = append(f.Groups, s.Groups...)
		f.Skipped = append(f.Skipped, s.Skipped...)
		f.Failed = append(f.Failed, s.Failed...)
		f.Warnings = append(f.Warnings, s.Warnings...)
		if failedWithoutDump(s.Run, s.Groups, s.Failed) {
			f.Warnings = append(f.Warnings, report.UnfinishedRun.Warn(
				"the command behind %s exited with %d and left no dump, so some of its tests may not have run", path, s.Run.ExitStatus))
		}
		if s.Digest == "" {
			f.upgrade(path, s)
		} else if s.Digest != digest(s.Groups, s.Failed) {
			f.addDamaged(path, errors.New("its bugs and failures do not match its digest"))
		}
	}
}

// upgrade takes a batch of the first release, which only warned of what it could not account for.
func (f *finding) upgrade(path string, s *saved) {
	for _, warning := range s.Warnings {
		isLost := warning.Code == report.NoCore || warning.Code == report.TimedOut && len(s.Groups) == 0
		if isLost {
			f.Failed = append(f.Failed, failure(path, report.LostCore.Fail("%s", warning.Message)))
		}
		// A limit that leaves room for a core hid none.
		hasRoom := strings.Contains(warning.Message, "hard limit of") && !strings.Contains(warning.Message, "hard limit of 0 bytes")
		if warning.Code == report.CoreSettings && !hasRoom {
			f.Failed = append(f.Failed, failure(path, report.CannotWatch.Fail("%s", warning.Message)))
		}
	}
	for _, g := range s.Groups {
		f.Failed = append(f.Failed, unreadParts(g.Example, g.Report)...)
	}
}

func isBrokenGroup(g report.Group) bool {
	return !isWhole(g.Report) || g.Signature.ID != g.Report.Signature.ID || len(g.Members) == 0
}

// isWhole checks what every report that corestack writes has, and the rest of it relies on.
func isWhole(r *report.Report) bool {
	if r == nil || !isWholeFailure(r.Crash, r.Signature) {
		return false
	}
	for _, other := range r.OtherFailures {
		if !isWholeFailure(other.Crash, other.Signature) {
			return false
		}
	}
	lacksPC := func(f *report.Frame) bool { return f == nil || f.PC == nil }
	isBrokenGoroutine := func(g report.Goroutine) bool { return g.Frames == nil || slices.ContainsFunc(g.Frames, lacksPC) }
	if slices.ContainsFunc(r.Goroutines, isBrokenGoroutine) {
		return false
	}
	return !slices.ContainsFunc(r.Threads, func(t report.Thread) bool { return slices.Contains(t.Frames, nil) })
}

func isWholeFailure(crash *report.Crash, signature *report.Signature) bool {
	if signature == nil || !signatureID().MatchString(string(signature.ID)) {
		return false
	}
	if crash == nil {
		return true
	}
	_, fault := crash.First()
	return fault >= 0 && (crash.Frame == nil || *crash.Frame >= 0)
}
