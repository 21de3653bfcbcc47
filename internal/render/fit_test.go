package render_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"corestack/internal/render"
	"corestack/internal/report"
)

// boundedFormat is one whose readers take only so much.
type boundedFormat struct {
	name  string
	write func(io.Writer, *report.Triage, render.TextOptions) error
	limit int
}

const (
	// stepSummaryLimit is GitHub's. fileLimit is its limit for SARIF, and libxml2's for one text; GitLab takes three times that of JUnit.
	stepSummaryLimit = 1 << 20
	fileLimit        = 10_000_000
)

var boundedFormats = []boundedFormat{
	{name: "Markdown", write: render.TriageMarkdown, limit: stepSummaryLimit},
	{name: "JUnit", write: render.TriageJUnit, limit: fileLimit},
	{name: "SARIF", write: writeSARIF, limit: fileLimit},
	{name: "HTML", write: render.TriageHTML, limit: fileLimit},
}

func writeSARIF(w io.Writer, t *report.Triage, _ render.TextOptions) error {
	return render.TriageSARIF(w, t, render.SARIFOptions{InCheckout: func(*report.Frame, bool) (string, bool) { return "", false }})
}

// written returns a batch's output, which must be within the format's limit.
func (f boundedFormat) written(t *testing.T, batch *report.Triage) string {
	t.Helper()
	var out strings.Builder
	if err := f.write(&out, batch, render.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	if out.Len() >= f.limit {
		t.Errorf("%s has %d bytes, and its limit is %d", f.name, out.Len(), f.limit)
	}
	return out.String()
}

// bugWith returns a new bug whose every text is the one given. Its stack has that many distinct frames, after one called "culprit".
func bugWith(number int, text string, depth int) report.Group {
	frames := []*report.Frame{{PC: new(report.Address), Function: "culprit", Module: text}}
	for line := range depth {
		frames = append(frames, &report.Frame{Function: text, File: text, Line: line + 1})
	}
	r := &report.Report{Threads: []report.Thread{{ThreadHead: report.ThreadHead{ID: "1", Crashed: true}, Frames: frames}}}
	r.Dump = report.Dump{Format: report.ELF, Executable: text, Command: text}
	r.Crash = &report.Crash{Kind: report.Abort, Message: text, Thread: "1", Frame: new(0)}
	r.Modules = []report.Module{{Name: text}}
	r.Warnings = []report.Warning{{Message: text}}
	signature := report.Signature{ID: report.SignatureID(fmt.Sprintf("v1:%012d", number)), Text: text, Place: report.Place{File: text}}
	members := []report.Member{{Path: text, Executable: text, Command: text, Quality: report.Strong}}
	return report.Group{GroupHead: report.GroupHead{Signature: signature, Count: 1, Example: text, Members: members}, Report: r}
}

// swelling is a text that grows most when one format or another escapes it.
func swelling(size int) string { return strings.Repeat(`"|\`+"``", size/5) }

func expectParts(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q", what, part)
		}
	}
}

func TestANewBugComesBeforeAnyNumberOfKnownOnes(t *testing.T) {
	const known = 10_100
	var batch report.Triage
	for number := range known {
		bug := bugWith(number, "text", 0)
		bug.Known, bug.Accepted = true, true
		batch.Groups = append(batch.Groups, bug)
	}
	batch.Groups = append(batch.Groups, bugWith(known, "text", 0))
	batch.Failed = []report.FailedDump{{Path: "lost.core"}}
	for _, format := range boundedFormats {
		text := format.written(t, &batch)
		beforeKnown, _, _ := strings.Cut(text, "v1:000000000000")
		expectParts(t, format.name+", before the known bugs,", beforeKnown, "v1:000000010100", "lost.core")
		expectParts(t, format.name, text, "culprit", "Not everything fits here", " known bugs")
	}
}

func TestWhatIsLeftOutStillFails(t *testing.T) {
	for _, isAccepted := range []bool{false, true} {
		var batch report.Triage
		for number := range 400 {
			bug := bugWith(number, swelling(2000), 0)
			bug.Known, bug.Accepted = true, true
			batch.Groups = append(batch.Groups, bug, bug, bug, bug, bug)
		}
		batch.Groups[len(batch.Groups)-1].Accepted = isAccepted
		var junit struct {
			Suite struct {
				Errors int `xml:"errors,attr"`
			} `xml:"testsuite"`
		}
		if err := xml.Unmarshal([]byte(boundedFormats[1].written(t, &batch)), &junit); err != nil {
			t.Fatal(err)
		}
		var sarif struct {
			Runs []struct {
				Results []struct{ RuleID, Level string }
			}
		}
		if err := json.Unmarshal([]byte(boundedFormats[2].written(t, &batch)), &sarif); err != nil {
			t.Fatal(err)
		}
		results := sarif.Runs[0].Results
		got := fmt.Sprint(junit.Suite.Errors, results[len(results)-1])
		if want := map[bool]string{false: "1 {hidden-crash error}", true: "0 {hidden-crash warning}"}[isAccepted]; got != want {
			t.Errorf("JUnit's errors and SARIF's last result are %s, want %s", got, want)
		}
	}
}

func TestOneHugeBugFits(t *testing.T) {
	manyDumps := bugWith(0, swelling(300), 0)
	manyThreads := bugWith(0, swelling(300), 0)
	for range 20_000 {
		manyDumps.Members = append(manyDumps.Members, report.Member{Path: "core", Command: manyDumps.Example})
		frames := []*report.Frame{{Function: manyThreads.Example}}
		manyThreads.Report.Threads = append(manyThreads.Report.Threads, report.Thread{ThreadHead: report.ThreadHead{ID: "2"}, Frames: frames})
	}
	for name, bug := range map[string]report.Group{
		"long texts": bugWith(0, swelling(1<<20), 1), "a deep stack": bugWith(0, swelling(300), 10_000), "many dumps": manyDumps, "many threads": manyThreads,
	} {
		for _, format := range boundedFormats {
			expectParts(t, format.name+" of "+name, format.written(t, &report.Triage{Groups: []report.Group{bug}}), "in culprit")
		}
		alone := boundedFormat{name: "one dump's Markdown", limit: stepSummaryLimit}
		alone.write = func(w io.Writer, _ *report.Triage, options render.TextOptions) error {
			return render.Markdown(w, bug.Report, options)
		}
		expectParts(t, alone.name+" of "+name, alone.written(t, nil), "in culprit")
	}
}

func TestLongListsFit(t *testing.T) {
	text := swelling(1000)
	var batch report.Triage
	for number := range 3000 {
		batch.Groups = append(batch.Groups, bugWith(number, text, 10))
		batch.Failed = append(batch.Failed, report.FailedDump{Path: text})
		batch.Warnings = append(batch.Warnings, report.Warning{Message: text})
		batch.NotSeen = append(batch.NotSeen, report.UnseenBug{Text: text})
	}
	for _, format := range boundedFormats {
		expectParts(t, format.name, format.written(t, &batch), " new bugs, ", "the details of", " more, which did not fit here")
	}
}
