package triage

import (
	"bufio"
	"encoding/json"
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

// readSaved adds the reports in a file of JSON. It reports whether the file is, or was meant to be, one of those.
func (f *finding) readSaved(file *load.File) bool {
	marks, err := marksIn(textOf(file))
	if err != nil {
		return false // the reader of dumps says why
	}
	if !marks.hasVersion() && !marks.areOurs() {
		if err := brokenJSON(file); err != nil {
			f.addDamaged(file.Path, err)
			return true
		}
		return false
	}
	decoder := json.NewDecoder(bufio.NewReader(textOf(file)))
	for count := 1; ; count++ {
		name := file.Path
		if count > 1 { // as a scheduler leaves them, one after another
			name = fmt.Sprintf("%s#%d", file.Path, count)
		}
		var s saved
		err := decoder.Decode(&s)
		isReport := err == nil && s.isReport()
		mayBeOtherJSON := count == 1 && !isReport && !marks.areOurs()
		switch {
		case errors.Is(err, io.EOF):
			if file.Flaw != "" {
				f.addDamaged(file.Path, errors.New(file.Flaw))
			}
			return true
		case mayBeOtherJSON && !isCutOff(err) && brokenJSON(file) == nil:
			return false
		case s.SchemaVersion > report.SchemaVersion:
			f.Failed = append(f.Failed, failure(name, report.Unsupported.Fail(
				"%s has schema version %d, and this corestack reads up to %d; use a newer one", name, s.SchemaVersion, report.SchemaVersion)))
		case err != nil:
			f.addDamaged(name, err)
			return true
		case !isReport:
			f.addDamaged(name, errIncomplete)
		default:
			f.addSaved(name, &s)
		}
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
	isBrokenFrame := func(f *report.Frame) bool { return f == nil || f.PC == nil && f.ModuleAddress != nil }
	return !slices.ContainsFunc(r.Threads, func(t report.Thread) bool { return slices.ContainsFunc(t.Frames, isBrokenFrame) })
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
