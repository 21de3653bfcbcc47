package render

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"strings"

	markup "maragu.dev/gomponents"
	"maragu.dev/gomponents/html"

	"corestack/internal/report"
)

//go:embed triage.css
var pageStyle string

// pageBug is a bug's row in the table, and its section, which may be empty. Both are HTML.
type pageBug struct{ row, section string }

// TriageHTML writes one page that needs no other file, and has no script.
func TriageHTML(w io.Writer, t *report.Triage, options TextOptions) error {
	anchors := anchorsOf(t.Groups)
	bugs, left := fit(entriesOf(t.Groups, nil), fileRoom, func(e entry, isFull bool) (pageBug, int) {
		bug := pageBugOf(e.bug, anchors[e.bug], isFull, options.Brief)
		return bug, len(bug.row) + len(bug.section)
	})
	var rows, sections markup.Group
	for _, bug := range bugs {
		rows = append(rows, markup.Raw(bug.row))
		sections = append(sections, markup.Raw(bug.section))
	}
	paragraphs := func(label string, lines []string) markup.Node {
		return markup.Map(clipList(lines, longestList), func(line string) markup.Node { return ownLine(html.P(markup.Text(label + line))) })
	}
	notSeen := func(line string) markup.Node { return ownLine(html.P(code(line))) }
	body := html.Body(
		ownLine(html.H1(markup.Text(tally(t)))),
		markup.If(left.sentence() != "", ownLine(html.P(markup.Text(left.sentence())))),
		paragraphs("Warning: ", warningLines(t)),
		paragraphs("Failed: ", failureLines(t)),
		markup.If(len(rows) > 0, ownLine(bugTable(rows))),
		markup.Map(clipList(notSeenLines(t), longestList), notSeen),
		sections,
	)
	out := bufio.NewWriterSize(w, bufferSize)
	page := html.Doctype(html.HTML(html.Lang("en"), ownLine(pageHead(tally(t))), ownLine(body)))
	if err := ownLine(page).Render(out); err != nil {
		return err
	}
	return out.Flush()
}

func pageHead(title string) markup.Node {
	return html.Head(
		html.Meta(html.Charset("utf-8")),
		html.Meta(markup.Attr("http-equiv", "Content-Security-Policy"), html.Content("default-src 'none'; style-src 'unsafe-inline'")),
		html.Meta(html.Name("viewport"), html.Content("width=device-width, initial-scale=1")),
		html.TitleEl(markup.Text(title)),
		html.StyleEl(markup.Raw(pageStyle)),
	)
}

func bugTable(rows markup.Group) markup.Node {
	headings := markup.Map([]string{"Dumps", "State", "Signature", "Where"}, func(name string) markup.Node { return html.Th(markup.Text(name)) })
	return html.Table(ownLine(html.THead(html.Tr(headings))), html.TBody(rows))
}

// anchorsOf gives each group its id, and to a further place of that id its number too.
func anchorsOf(groups []report.Group) map[*report.Group]string {
	anchors := map[*report.Group]string{}
	isTaken := map[report.SignatureID]bool{}
	for i := range groups {
		g := &groups[i]
		anchors[g] = string(g.Signature.ID)
		if isTaken[g.Signature.ID] {
			anchors[g] = fmt.Sprintf("%s-%d", g.Signature.ID, i+1)
		}
		isTaken[g.Signature.ID] = true
	}
	return anchors
}

func pageBugOf(g *report.Group, anchor string, isFull, isBrief bool) (bug pageBug) {
	signature := code(Printable(g.Signature.Text))
	var involved string
	switch {
	case isFull && isBrief:
		involved = clipText(involvedText(g.Report), longestReport)
	case isFull:
		signature = linkTo(anchor, signature)
		bug.section = ownLine(sectionOf(g, anchor)).String()
	}
	where := markup.Group{lineOf(whereabouts(g)), html.Br(), code(Printable(g.Report.Dump.Command)), markup.If(involved != "", html.Pre(markup.Text(involved)))}
	bug.row = ownLine(html.Tr(html.Td(markup.Textf("%d", g.Count)), html.Td(stateOf(g)), html.Td(signature), html.Td(where))).String()
	return bug
}

func sectionOf(g *report.Group, anchor string) markup.Node {
	r := g.Report
	head := foldOf(func(t *textWriter) {
		t.headline(r)
		t.sourceLines(r)
	})
	facts := markup.Group{lineOf("CPUs: " + listOf(g.CPUs)), markup.Text(". Shown: "), code(Printable(g.Example)), markup.Text(".")}
	if len(g.Related) > 0 {
		facts = append(facts, markup.Text(" Related:"))
	}
	for _, id := range g.Related {
		facts = append(facts, markup.Text(" "), linkTo(string(id), code(string(id))))
	}
	return html.Section(
		html.ID(anchor),
		ownLine(html.H2(stateOf(g), lineOf(" "+head.heading))),
		ownLine(html.Div(facts)),
		ownLine(html.Pre(markup.Text(head.text))),
		markup.Map(foldsOf(g), pageFold.node),
	)
}

type pageFold struct {
	isOpen        bool
	heading, text string
}

func (f pageFold) node() markup.Node {
	return ownLine(html.Details(markup.If(f.isOpen, markup.Attr("open")), html.Summary(lineOf(f.heading)), html.Pre(markup.Text(f.text))))
}

func foldsOf(g *report.Group) []pageFold {
	r := g.Report
	folds := threadFolds(r)
	if len(folds) > 0 {
		folds[0].isOpen = !g.Known
	}
	if len(r.Goroutines) > 0 {
		folds = append(folds, foldOf(func(t *textWriter) {
			t.line("Goroutines")
			t.goroutines(r)
		}))
	}
	if len(r.Warnings) > 0 {
		folds = append(folds, foldOf(func(t *textWriter) {
			t.line(plural(len(r.Warnings), "warning"))
			t.warnings(r.Warnings)
		}))
	}
	return append(folds, foldOf(func(t *textWriter) {
		t.line(plural(g.Count, "dump"))
		for _, m := range g.Members {
			t.line(dumpText(m.Path, m.Command))
		}
	}))
}

// threadFolds has one for each distinct stack, as far as they fit.
func threadFolds(r *report.Report) (folds []pageFold) {
	groups := groupThreads(r.Threads)
	size := 0
	for i, threads := range groups {
		if size > longestReport {
			return append(folds, pageFold{heading: plural(len(groups)-i, "further stack") + " did not fit here", text: "The text and JSON formats have it all."})
		}
		fold := foldOf(func(t *textWriter) { t.threads(r, threads...) })
		size += len(fold.heading) + len(fold.text)
		folds = append(folds, fold)
	}
	return folds
}

// foldOf takes the first line of what write gives for the heading.
func foldOf(write func(*textWriter)) pageFold {
	const longestFold = longestReport / 4
	heading, text, _ := strings.Cut(strings.Trim(captured(TextOptions{}, write), "\n"), "\n")
	return pageFold{heading: heading, text: strings.TrimSuffix(clipText(text, longestFold), "\n")}
}

func stateOf(g *report.Group) markup.Node {
	return html.Span(html.Class("state "+standing(g)), markup.Text(standing(g)))
}

// linkTo is safe whatever the anchor, since it starts with #.
func linkTo(anchor string, label markup.Node) markup.Node {
	return html.A(html.Href("#"+anchor), label)
}

func lineOf(text string) markup.Node { return markup.Text(clipLine(text, longestLine)) }

func code(text string) markup.Node { return html.Code(lineOf(text)) }

// ownLine ends a line of the page's source, for those who search it.
func ownLine(node markup.Node) markup.Group { return markup.Group{node, markup.Text("\n")} }
