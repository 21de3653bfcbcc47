package render

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"corestack/internal/report"
)

// Markdown writes the title as a heading, and the text report as a block under it.
func Markdown(w io.Writer, r *report.Report, options TextOptions) error {
	options.Color = false
	_, err := fmt.Fprintf(w, "### %s\n\n%s", codeSpan(plainTitle(r)), fenced(plainText(r, options)))
	return err
}

func plainTitle(r *report.Report) string { return newTextWriter(io.Discard, TextOptions{}).title(r) }

func plainText(r *report.Report, options TextOptions) string {
	return captured(options, func(t *textWriter) { t.report(r) })
}

// ticksAround returns more backticks than text has in a row, so that nothing in it ends the code that they start.
func ticksAround(text string, least int) string {
	for _, run := range regexp.MustCompile("`+").FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// codeSpan is used for all text from a dump, since escapes do not stop links and mentions.
func codeSpan(text string) string {
	ticks := ticksAround(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(text string) string {
	fence := ticksAround(text, 3)
	return fence + "text\n" + text + fence + "\n"
}

// TriageMarkdown writes a table of the bugs and a folded report of each, as far as they fit in a step summary on GitHub.
func TriageMarkdown(w io.Writer, t *report.Triage, options TextOptions) error {
	const limit, mostRows, mostDumps, longestReport, longestLine = 1000 << 10, 200, 20, 32 << 10, 300
	var text strings.Builder
	span := func(line string) string { return codeSpan(fmt.Sprintf("%.*s", longestLine, Printable(line))) }
	fmt.Fprintf(&text, "### %s\n\n", tally(t))
	warnings := ownWarnings(t)
	for _, warning := range warnings[:min(len(warnings), maxListed)] {
		fmt.Fprintf(&text, "Warning: %s\n\n", span(warning.Message))
	}
	for _, f := range t.Failed[:min(len(t.Failed), maxListed)] {
		fmt.Fprintf(&text, "Failed: %s\n\n", span(failureText(f)))
	}
	// What is new must not be crowded out.
	groups := slices.Concat(
		slices.DeleteFunc(slices.Clone(t.Groups), func(g report.Group) bool { return g.Known }),
		slices.DeleteFunc(slices.Clone(t.Groups), func(g report.Group) bool { return !g.Known }))
	groups = groups[:min(len(groups), mostRows)]
	if len(groups) > 0 {
		text.WriteString("| Dumps | State | Id | Signature | Where | Command | CPUs |\n|---:|---|---|---|---|---|---|\n")
	}
	for _, g := range groups {
		cell := func(line string) string { return strings.ReplaceAll(span(cmp.Or(line, "?")), "|", `\|`) }
		fmt.Fprintf(&text, "| %d | %s | %s | %s | %s | %s | %s |\n", g.Count, standing(&g),
			cell(string(g.Signature.ID)), cell(g.Signature.Text), cell(whereabouts(&g)), cell(g.Report.Dump.Command), cell(listOf(g.CPUs)))
	}
	shown := 0
	for _, g := range groups {
		body := involvedText(g.Report)
		if !options.Brief {
			body = groupText(&g, mostDumps) + "\n" + plainText(g.Report, TextOptions{})
		}
		if body == "" {
			shown++
			continue
		}
		if len(body) > longestReport {
			body = strings.ToValidUTF8(body[:longestReport], "") + "\n(cut here)\n"
		}
		block := fmt.Sprintf("\n<details><summary>%s, %s</summary>\n\n%s\n</details>\n", g.Signature.ID, standing(&g), fenced(body))
		if text.Len()+len(block) > limit {
			break
		}
		text.WriteString(block)
		shown++
	}
	if shown < len(t.Groups) || len(t.Failed) > maxListed {
		text.WriteString("\nNot everything fits here; `--format html` has it all.\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
