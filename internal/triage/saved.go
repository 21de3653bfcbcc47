package triage

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/disk"
	"corestack/internal/report"
)

// saved is the JSON of `bt`, whether it failed or not, or of `triage`.
type saved struct {
	report.Report
	Error   *report.Failure     `json:"error"`
	Groups  []report.Group      `json:"groups"`
	Skipped []report.Skipped    `json:"skipped"`
	Failed  []report.FailedDump `json:"failed"`
}

// readSaved returns what a file of JSON reports holds, or nil if it is something else.
func readSaved(path string) *report.Triage {
	file, _, err := disk.OpenRegular(path)
	if err != nil {
		return nil // the reader of dumps says why
	}
	defer file.Close()
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	head, _ := text.Peek(1024)
	isOurs := func(key string) bool { return bytes.Contains(head, []byte(key)) }
	isMarked := isOurs(`"schema_version"`) && slices.ContainsFunc([]string{`"status"`, `"groups"`}, isOurs)
	switch isObject := bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")); {
	case !isObject && isMarked && filepath.Ext(path) == ".json":
		return damaged(path, errors.New("other text precedes it"))
	// The others lead where a tool has sorted the keys.
	case !isObject || !slices.ContainsFunc([]string{`"schema_version"`, `"crash"`, `"dump"`, `"failed"`}, isOurs):
		return nil
	}
	all, decoder := &report.Triage{}, json.NewDecoder(text)
	for count := 1; ; count++ {
		var s saved
		name := path
		if count > 1 { // as a scheduler leaves them, one after another
			name = fmt.Sprintf("%s#%d", path, count)
		}
		switch err := decoder.Decode(&s); {
		case errors.Is(err, io.EOF):
			return all
		case count == 1 && (err != nil && !isMarked || err == nil && !s.isReport()):
			return skipped(path, "JSON, but not a report of `bt` or `triage`")
		case s.SchemaVersion > report.SchemaVersion:
			merge(all, failed(failure(name, report.Unsupported.Fail("%s has schema version %d, and this corestack reads up to %d; use a newer one", name, s.SchemaVersion, report.SchemaVersion))))
		case err != nil:
			merge(all, damaged(name, err))
			return all
		default:
			merge(all, s.contents(name))
		}
	}
}

func (s *saved) isReport() bool {
	return s.SchemaVersion > 0 && (s.Groups != nil || s.Threads != nil || s.Status == report.Failed)
}

func damaged(path string, err error) *report.Triage {
	return failed(failure(path, report.Damaged.Fail("%s is a saved report that is cut short or damaged (%v); save it again", path, err)))
}

func merge(into, from *report.Triage) {
	into.Groups, into.Warnings = append(into.Groups, from.Groups...), append(into.Warnings, from.Warnings...)
	into.Skipped, into.Failed = append(into.Skipped, from.Skipped...), append(into.Failed, from.Failed...)
}

func (s *saved) contents(path string) *report.Triage {
	switch {
	case s.Error != nil:
		return failed(report.FailedDump{Path: path, Error: *s.Error})
	case s.Groups == nil && isWhole(&s.Report):
		return single(path, &s.Report)
	case s.Groups == nil || slices.ContainsFunc(s.Groups, func(g report.Group) bool {
		return !isWhole(g.Report) || g.Signature.ID != g.Report.Signature.ID || len(g.Members) == 0
	}):
		return damaged(path, errors.New("a part of it is missing"))
	}
	return &report.Triage{Groups: s.Groups, Leftovers: report.Leftovers{Skipped: s.Skipped, Failed: s.Failed, Warnings: s.Warnings}}
}

// isWhole checks what every report that corestack writes has, and the rest of it relies on.
func isWhole(r *report.Report) bool {
	if r == nil || r.Signature == nil || !signatureID().MatchString(string(r.Signature.ID)) {
		return false
	}
	if r.Crash != nil {
		if _, fault := r.Crash.First(); fault < 0 || r.Crash.Frame != nil && *r.Crash.Frame < 0 {
			return false
		}
	}
	return !slices.ContainsFunc(r.Threads, func(t report.Thread) bool {
		return slices.ContainsFunc(t.Frames, func(f *report.Frame) bool { return f == nil || f.PC == nil && f.ModuleAddress != nil })
	})
}

// shareFrames makes alike frames one pointer again, as they were before they were saved.
func shareFrames(r *report.Report) {
	shared, seen := map[string]*report.Frame{}, map[*report.Frame]*report.Frame{}
	for _, thread := range r.Threads {
		for i, frame := range thread.Frames {
			if seen[frame] == nil {
				key, _ := json.Marshal(frame) // nothing in a frame can fail to be
				shared[string(key)] = cmp.Or(shared[string(key)], frame)
				seen[frame] = shared[string(key)]
			}
			thread.Frames[i] = seen[frame]
		}
	}
}
