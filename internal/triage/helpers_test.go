package triage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

const (
	idA report.SignatureID = "v1:aaaaaaaaaaaa"
	idB report.SignatureID = "v1:bbbbbbbbbbbb"
	idC report.SignatureID = "v1:cccccccccccc"
)

var (
	inParser = report.Place{File: "parser.c", Parameters: "(int)"}
	inMailer = report.Place{File: "mailer.c", Parameters: "(int)"}
)

// dump describes a report that a test builds. By default it is a complete and strong one, of the bug idA.
type dump struct {
	path      string
	id        report.SignatureID
	place     report.Place
	isWeak    bool
	isPartial bool
	program   string
	cpu       arch.Name
	pid       uint64
}

func (d dump) report() *report.Report {
	r := &report.Report{}
	r.SchemaVersion = report.SchemaVersion
	r.Status = report.Complete
	if d.isPartial {
		r.Status = report.Partial
	}
	r.Dump = report.Dump{Format: report.ELF, Arch: d.cpu, PID: d.pid, Executable: d.program}
	r.Crash = &report.Crash{Fault: report.Fault{Signal: "SIGSEGV"}, Kind: report.NullDereference, Thread: "1"}
	r.Signature = &report.Signature{ID: cmp.Or(d.id, idA), Text: "null-dereference | check", Quality: report.Strong, Place: d.place}
	if d.isWeak {
		r.Signature.Quality = report.Weak
	}
	r.Threads = []report.Thread{{
		ThreadHead: report.ThreadHead{ID: "1", Crashed: true, Stop: report.Outermost},
		Frames:     []*report.Frame{{Function: "check"}},
	}}
	return r
}

// batchOf adds the dumps in the order given.
func batchOf(options Options, dumps ...dump) *batch {
	b := newBatch(options)
	for _, d := range dumps {
		addTo(b, d.path, d.report())
	}
	return b
}

func addTo(b *batch, path string, r *report.Report) {
	var found finding
	found.addReport(path, r)
	b.add(&found.Triage)
}

func jsonOf[T report.Report | report.Triage](t *testing.T, value *T) string {
	t.Helper()
	text, err := json.Marshal(value)
	check(t, err)
	return string(text)
}

// writeTree writes files, given by their paths, under a new current directory.
func writeTree(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		fixture.Write(t, []byte(text), path)
	}
}

func triaged(t *testing.T, options Options, paths ...string) *report.Triage {
	t.Helper()
	result, err := Paths(paths, options)
	check(t, err)
	return result
}

// knownList parses a list of these lines.
func knownList(t *testing.T, lines ...string) *Known {
	t.Helper()
	known, err := parseKnown("known", newListText(strings.NewReader(strings.Join(lines, "\n"))))
	check(t, err)
	return known
}

// bugsOf gives the paths of each group's dumps, joined by spaces.
func bugsOf(result *report.Triage) (bugs []string) {
	for _, g := range result.Groups {
		bugs = append(bugs, filepath.ToSlash(strings.Join(g.Dumps, " ")))
	}
	return bugs
}

// failuresOf gives each failure as "PATH: CODE".
func failuresOf(failed []report.FailedDump) (failures []string) {
	for _, f := range failed {
		failures = append(failures, fmt.Sprintf("%s: %s", filepath.ToSlash(f.Path), f.Error.Code))
	}
	return failures
}

func skippedOf(result *report.Triage) (paths []string) {
	for _, skipped := range result.Skipped {
		paths = append(paths, filepath.ToSlash(skipped.Path))
	}
	return paths
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectAll[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

// expectFailure requires an error of this code, whose message has this text.
func expectFailure(t *testing.T, err error, code report.FailureCode, text string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one that says %q", text)
	}
	expect(t, "the error's code", failure("", err).Error.Code, code)
	if !strings.Contains(err.Error(), text) {
		t.Errorf("the error %q does not say %q", err, text)
	}
}
