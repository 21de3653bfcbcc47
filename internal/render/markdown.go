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

// Markdown writes the title as a heading, then what a maintainer asks for first, and the text report as a block.
func Markdown(w io.Writer, r *report.Report, options TextOptions) error {
	options.Color = false
	_, err := fmt.Fprintf(w, "### %s\n\n%s%s%s", codeSpan(plainTitle(r)), commandLine(r), fenced(plainText(r, options)), moduleTable(r))
	return err
}

func commandLine(r *report.Report) string {
	if r.Dump.Command == "" {
		return ""
	}
	return "Command line: " + codeSpan(Printable(r.Dump.Command)) + "\n\n"
}

// moduleTable gives the build and the package of each module that a stack runs through. z/OS has neither.
func moduleTable(r *report.Report) string {
	modules := modulesOnStacks(r)
	if r.Dump.Format != report.ELF || len(modules) == 0 {
		return ""
	}
	cell := func(text string) string {
		if text == "" {
			return "unknown"
		}
		return tableCell(codeSpan(Printable(text)))
	}
	var table strings.Builder
	table.WriteString("\n| Module | Build ID | Package | File |\n|---|---|---|---|\n")
	for _, m := range modules {
		buildID := cmp.Or(m.BuildID, m.FileBuildID)
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", cell(m.Name), cell(string(buildID)), cell(m.Package.String()), cell(string(m.Match)))
	}
	return table.String()
}

func tableCell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

// modulesOnStacks goes by the frames' addresses too, since two modules can have one name.
func modulesOnStacks(r *report.Report) []report.Module {
	addresses := map[string][]report.Address{}
	seen := map[*report.Frame]bool{}
	for _, thread := range r.Threads {
		for _, frame := range thread.Frames {
			if !seen[frame] && frame.PC != nil {
				seen[frame] = true
				addresses[frame.Module] = append(addresses[frame.Module], *frame.PC)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Modules), func(m report.Module) bool {
		// A return address may be just past the end.
		return !slices.ContainsFunc(addresses[m.Name], func(pc report.Address) bool { return uint64(pc-m.Address) <= m.Size })
	})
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
		cell := func(line string) string { return tableCell(span(cmp.Or(line, "?"))) }
		fmt.Fprintf(&text, "| %d | %s | %s | %s | %s | %s | %s |\n", g.Count, standing(&g),
			cell(string(g.Signature.ID)), cell(g.Signature.Text), cell(whereabouts(&g)), cell(g.Report.Dump.Command), cell(listOf(g.CPUs)))
	}
	notSeen := notSeenLines(t)
	for _, line := range notSeen[:min(len(notSeen), mostRows)] {
		fmt.Fprintf(&text, "\n%s\n", span(line))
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
		block := fmt.Sprintf("\n<details><summary>%s, %s</summary>\n\n%s%s\n</details>\n", g.Signature.ID, standing(&g), fenced(body), moduleTable(g.Report))
		if text.Len()+len(block) > limit {
			break
		}
		text.WriteString(block)
		shown++
	}
	if shown < len(t.Groups) || len(t.Failed) > maxListed || len(notSeen) > mostRows {
		text.WriteString("\nNot everything fits here; `--format html` has it all.\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
