package render

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"iter"
	"strings"

	"corestack/internal/report"
)

var (
	//go:embed triage.html
	pageTemplate string
	//go:embed triage.css
	pageStyle template.CSS
)

// page is what triage.html shows.
type page struct {
	Tally              string
	Style              template.CSS
	Warnings, Failures []string
	NotSeen            []string
	Rows               []pageRow
	// Sections are made one at a time, since their stacks can be long.
	Sections iter.Seq[pageSection]
}

type pageRow struct {
	Count                            int
	Link                             template.URL
	State, Signature, Where, Command string
	// Involved stands in for the report of a hang, where that is left out.
	Involved string
}

type pageSection struct {
	Anchor, State, Title, CPUs, Example, Cause string
	Related                                    []pageLink
	Folds                                      []pageFold
}

type pageLink struct {
	ID   report.SignatureID
	Link template.URL
}

type pageFold struct {
	IsOpen        bool
	Heading, Text string
}

// TriageHTML writes one page that needs no other file, and has no script.
func TriageHTML(w io.Writer, t *report.Triage, options TextOptions) error {
	p := page{Tally: tally(t), Style: pageStyle, NotSeen: notSeenLines(t)}
	for _, warning := range ownWarnings(t) {
		p.Warnings = append(p.Warnings, Printable(warning.Message))
	}
	for _, f := range t.Failed {
		p.Failures = append(p.Failures, failureText(f))
	}
	anchors := anchorsOf(t.Groups)
	for i := range t.Groups {
		g := &t.Groups[i]
		p.Rows = append(p.Rows, pageRow{
			Count: g.Count, Link: linkTo(anchors[i]), State: standing(g),
			Signature: Printable(g.Signature.Text), Where: whereabouts(g), Command: Printable(g.Report.Dump.Command),
		})
		if options.Brief {
			p.Rows[i].Involved = involvedText(g.Report)
		}
	}
	p.Sections = func(yield func(pageSection) bool) {
		for i := range t.Groups {
			if options.Brief || !yield(sectionOf(&t.Groups[i], anchors[i])) {
				return
			}
		}
	}
	out := bufio.NewWriterSize(w, bufferSize)
	if err := template.Must(template.New("page").Parse(pageTemplate)).Execute(out, p); err != nil {
		return err
	}
	return out.Flush()
}

// anchorsOf gives each group its id, and to a further place of that id its number too.
func anchorsOf(groups []report.Group) []string {
	anchors := make([]string, len(groups))
	isTaken := map[report.SignatureID]bool{}
	for i := range groups {
		id := groups[i].Signature.ID
		anchors[i] = string(id)
		if isTaken[id] {
			anchors[i] = fmt.Sprintf("%s-%d", id, i+1)
		}
		isTaken[id] = true
	}
	return anchors
}

// linkTo is safe whatever the anchor, since it starts with #. The template would take an id's colon for that of a scheme.
func linkTo(anchor string) template.URL { return template.URL("#" + anchor) }

func sectionOf(g *report.Group, anchor string) pageSection {
	r := g.Report
	head := foldOf(func(t *textWriter) {
		t.headline(r)
		t.sourceLines(r)
	})
	section := pageSection{Anchor: anchor, State: standing(g), Title: head.Heading, Cause: head.Text, CPUs: listOf(g.CPUs), Example: Printable(g.Example)}
	for _, id := range g.Related {
		section.Related = append(section.Related, pageLink{ID: id, Link: linkTo(string(id))})
	}
	for i, threads := range groupThreads(r.Threads) {
		stack := foldOf(func(t *textWriter) { t.threads(r, threads...) })
		stack.IsOpen = i == 0 && !g.Known
		section.Folds = append(section.Folds, stack)
	}
	if len(r.Goroutines) > 0 {
		section.Folds = append(section.Folds, foldOf(func(t *textWriter) {
			t.line("Goroutines")
			t.goroutines(r)
		}))
	}
	if len(r.Warnings) > 0 {
		section.Folds = append(section.Folds, foldOf(func(t *textWriter) {
			t.line(plural(len(r.Warnings), "warning"))
			t.warnings(r.Warnings)
		}))
	}
	section.Folds = append(section.Folds, foldOf(func(t *textWriter) {
		t.line(plural(g.Count, "dump"))
		for _, m := range g.Members {
			t.line(dumpText(m.Path, m.Command))
		}
	}))
	return section
}

// foldOf takes the first line of what write gives for the heading.
func foldOf(write func(*textWriter)) pageFold {
	heading, text, _ := strings.Cut(strings.Trim(captured(TextOptions{}, write), "\n"), "\n")
	return pageFold{Heading: heading, Text: text}
}
