package render

import (
	_ "embed" // for the page
	"html/template"
	"io"
	"strings"

	"corestack/internal/report"
)

//go:embed triage.html
var pageTemplate string

type htmlPage struct {
	Tally    string
	Problems []string
	Bugs     []htmlBug
}

type htmlBug struct {
	ID                                            report.SignatureID
	Count                                         int
	State, Signature, Title, CPUs, Example, Cause string
	Related                                       []report.SignatureID
	Folds                                         []htmlFold
}

type htmlFold struct {
	Heading, Text string
	IsOpen        bool
}

// TriageHTML writes one page that needs no other file, and has no script.
func TriageHTML(w io.Writer, t *report.Triage) error {
	page := htmlPage{Tally: tally(t)}
	for _, warning := range t.Warnings {
		page.Problems = append(page.Problems, "Warning: "+Printable(warning.Message))
	}
	for _, f := range t.Failed {
		page.Problems = append(page.Problems, "Failed: "+failureText(f))
	}
	for i := range t.Groups {
		page.Bugs = append(page.Bugs, newHTMLBug(&t.Groups[i]))
	}
	return template.Must(template.New("triage").Parse(pageTemplate)).Execute(w, page)
}

func newHTMLBug(g *report.Group) htmlBug {
	r := g.Report
	bug := htmlBug{
		ID: g.Signature.ID, Count: g.Count, State: standing(g), Signature: Printable(g.Signature.Text),
		CPUs: listOf(g.CPUs), Example: Printable(g.Example), Related: g.Related,
	}
	bug.Title, bug.Cause = headed(func(t *textWriter) { t.headline(r); t.sourceLines(r) })
	add := func(isOpen bool, write func(*textWriter)) {
		heading, text := headed(write)
		bug.Folds = append(bug.Folds, htmlFold{Heading: heading, Text: text, IsOpen: isOpen})
	}
	for i, threads := range groupThreads(r.Threads) {
		add(i == 0 && !g.Known, func(t *textWriter) { t.threads(threads...) })
	}
	if len(r.Warnings) > 0 {
		add(false, func(t *textWriter) { t.line(plural(len(r.Warnings), "warning")); t.warnings(r.Warnings) })
	}
	add(false, func(t *textWriter) {
		t.line(plural(g.Count, "dump"))
		for _, dump := range g.Dumps {
			t.line(Printable(dump))
		}
	})
	return bug
}

// headed returns the first line of what write gives, and the rest.
func headed(write func(*textWriter)) (first, rest string) {
	first, rest, _ = strings.Cut(strings.Trim(captured(TextOptions{}, write), "\n"), "\n")
	return first, rest
}
