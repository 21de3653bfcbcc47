package render

import (
	"bufio"
	_ "embed" // for the style
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/report"
)

//go:embed triage.css
var pageStyle markup

// markup is HTML of our own. All other text is escaped, and goes only into an element or a quoted attribute.
type markup string

type htmlWriter struct{ *bufio.Writer }

// add writes a piece of the page, with a %s for each text.
func (h htmlWriter) add(piece markup, texts ...string) {
	parts := strings.Split(string(piece), "%s")
	for i, text := range texts {
		h.WriteString(parts[i] + html.EscapeString(text))
	}
	h.WriteString(parts[len(texts)] + "\n")
}

// TriageHTML writes one page that needs no other file, and has no script.
func TriageHTML(w io.Writer, t *report.Triage, options TextOptions) error {
	h := htmlWriter{bufio.NewWriterSize(w, bufferSize)}
	h.add(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>`, tally(t))
	h.add("<style>\n" + pageStyle + "</style>\n</head>\n<body>")
	h.add("<h1>%s</h1>", tally(t))
	for _, warning := range ownWarnings(t) {
		h.add("<p>Warning: %s</p>", Printable(warning.Message))
	}
	for _, f := range t.Failed {
		h.add("<p>Failed: %s</p>", failureText(f))
	}
	if len(t.Groups) > 0 {
		h.contents(t.Groups)
	}
	for i := 0; i < len(t.Groups) && !options.Brief; i++ {
		h.bug(&t.Groups[i], anchor(t.Groups, i))
	}
	h.add("</body>\n</html>")
	return h.Flush()
}

func (h htmlWriter) contents(groups []report.Group) {
	h.add("<table>\n<thead><tr><th>Dumps</th><th>State</th><th>Signature</th><th>Where</th></tr></thead>\n<tbody>")
	for i := range groups {
		g := &groups[i]
		h.add(`<tr><td>%s</td><td><span class="state %s">%s</span></td><td><a href="#%s"><code>%s</code></a></td><td>%s<br><code>%s</code></td></tr>`,
			strconv.Itoa(g.Count), standing(g), standing(g), anchor(groups, i), Printable(g.Signature.Text), whereabouts(g), Printable(g.Report.Dump.Command))
	}
	h.add("</tbody>\n</table>")
}

// anchor is a group's id, and for a further place of that id its number too.
func anchor(groups []report.Group, i int) string {
	id := groups[i].Signature.ID
	if slices.ContainsFunc(groups[:i], func(g report.Group) bool { return g.Signature.ID == id }) {
		return fmt.Sprintf("%s-%d", id, i+1)
	}
	return string(id)
}

func (h htmlWriter) bug(g *report.Group, anchor string) {
	r := g.Report
	title, cause := headed(func(t *textWriter) { t.headline(r); t.sourceLines(r) })
	h.add(`<section id="%s">`, anchor)
	h.add(`<h2><span class="state %s">%s</span> %s</h2>`, standing(g), standing(g), title)
	h.add("<div>CPUs: %s. Shown: <code>%s</code>.", listOf(g.CPUs), Printable(g.Example))
	if len(g.Related) > 0 {
		h.add("Related:")
	}
	for _, id := range g.Related {
		h.add(`<a href="#%s"><code>%s</code></a>`, string(id), string(id))
	}
	h.add("</div>\n<pre>%s</pre>", cause)
	for i, threads := range groupThreads(r.Threads) {
		h.fold(i == 0 && !g.Known, func(t *textWriter) { t.threads(threads...) })
	}
	if len(r.Warnings) > 0 {
		h.fold(false, func(t *textWriter) { t.line(plural(len(r.Warnings), "warning")); t.warnings(r.Warnings) })
	}
	h.fold(false, func(t *textWriter) {
		t.line(plural(g.Count, "dump"))
		for _, m := range g.Members {
			t.line(dumpText(m.Path, m.Command))
		}
	})
	h.add("</section>")
}

func (h htmlWriter) fold(isOpen bool, write func(*textWriter)) {
	opening := markup("<details>")
	if isOpen {
		opening = "<details open>"
	}
	heading, text := headed(write)
	h.add(opening+"<summary>%s</summary><pre>%s</pre></details>", heading, text)
}

// headed returns the first line of what write gives, and the rest.
func headed(write func(*textWriter)) (first, rest string) {
	first, rest, _ = strings.Cut(strings.Trim(captured(TextOptions{}, write), "\n"), "\n")
	return first, rest
}
