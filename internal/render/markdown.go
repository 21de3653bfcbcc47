package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"corestack/internal/report"
)

// GitHub takes 1 MiB for the summary of a step. These sizes are in bytes, and leave room for the other parts of one.
const (
	longestSoleReport   = 768 << 10
	longestFoldedReport = 32 << 10
	longestCell         = 300
)

var summaryRoom = room{entries: 200, bytes: 800 << 10}

// Markdown writes the title as a heading, then what a maintainer asks for first, and the text report as a block.
func Markdown(w io.Writer, r *report.Report, options TextOptions) error {
	options.Color = false
	title := codeSpan(clipLine(plainTitle(r), longestLine))
	block := fenced(clipText(plainText(r, options), longestSoleReport))
	_, err := fmt.Fprintf(w, "### %s\n\n%s%s%s", title, commandLine(r), block, moduleTable(r))
	return err
}

func commandLine(r *report.Report) string {
	const longestCommand = 16 << 10
	if r.Dump.Command == "" {
		return ""
	}
	return "Command line: " + codeSpan(clipLine(Printable(r.Dump.Command), longestCommand)) + "\n\n"
}

// moduleTable gives the build and the package of each module that a stack runs through. z/OS has neither.
func moduleTable(r *report.Report) string {
	modules := modulesOnStacks(r)
	if r.Dump.Format != report.ELF || len(modules) == 0 {
		return ""
	}
	var table strings.Builder
	table.WriteString("\n| Module | Build ID | Package | File |\n|---|---|---|---|\n")
	cell := func(text string) string { return tableCell(text, "unknown") }
	for i, m := range modules {
		if table.Len() > longestList {
			fmt.Fprintf(&table, "\n%s did not fit here.\n", plural(len(modules)-i, "further module"))
			break
		}
		buildID := cmp.Or(m.BuildID, m.FileBuildID)
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", cell(m.Name), cell(string(buildID)), cell(m.Package.String()), cell(string(m.Match)))
	}
	return table.String()
}

func tableCell(text, ifEmpty string) string {
	if text == "" {
		return ifEmpty
	}
	return strings.ReplaceAll(codeSpan(clipLine(Printable(text), longestCell)), "|", `\|`)
}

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

func plainTitle(r *report.Report) string { return newSpeller().title(r) }

func plainText(r *report.Report, options TextOptions) string {
	return captured(options, func(t *textWriter) { t.report(r) })
}

// ticksAround returns more backticks than text has in a row, so that nothing in it ends the code that they start.
func ticksAround(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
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

// summaryBug is a bug's row in the table, and its folded report, which may be empty.
type summaryBug struct{ row, block string }

// TriageMarkdown writes a table of the bugs and a folded report of each, as far as they fit in a step summary on GitHub.
func TriageMarkdown(w io.Writer, t *report.Triage, options TextOptions) error {
	const longestPreamble, longestNotSeen = 4 << 10, 32 << 10
	bugs, left := fit(entriesOf(t.Groups, nil), summaryRoom, func(e entry, isFull bool) (summaryBug, int) {
		bug := summaryBug{row: summaryRow(e.bug)}
		if isFull {
			bug.block = summaryBlock(e.bug, options.Brief)
		}
		return bug, len(bug.row) + len(bug.block)
	})
	var text strings.Builder
	fmt.Fprintf(&text, "### %s\n\n", tally(t))
	if left.sentence() != "" {
		fmt.Fprintf(&text, "%s\n\n", left.sentence())
	}
	for _, line := range clipList(warningLines(t), longestPreamble) {
		fmt.Fprintf(&text, "Warning: %s\n\n", codeSpan(line))
	}
	for _, line := range clipList(failureLines(t), longestPreamble) {
		fmt.Fprintf(&text, "Failed: %s\n\n", codeSpan(line))
	}
	if len(bugs) > 0 {
		text.WriteString("| Dumps | State | Id | Signature | Where | Command | CPUs |\n|---:|---|---|---|---|---|---|\n")
	}
	for _, bug := range bugs {
		text.WriteString(bug.row)
	}
	for _, line := range clipList(notSeenLines(t), longestNotSeen) {
		fmt.Fprintf(&text, "\n%s\n", codeSpan(line))
	}
	for _, bug := range bugs {
		text.WriteString(bug.block)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func summaryRow(g *report.Group) string {
	cell := func(text string) string { return tableCell(text, "`?`") }
	return fmt.Sprintf("| %d | %s | %s | %s | %s | %s | %s |\n", g.Count, standing(g),
		cell(string(g.Signature.ID)), cell(g.Signature.Text), cell(whereabouts(g)), cell(g.Report.Dump.Command), cell(listOf(g.CPUs)))
}

func summaryBlock(g *report.Group, isBrief bool) string {
	const mostListed = 20
	body := clipText(involvedText(g.Report), longestFoldedReport)
	if !isBrief {
		body = bugText(g, mostListed, longestFoldedReport)
	}
	if body == "" {
		return ""
	}
	return fmt.Sprintf("\n<details><summary>%s, %s</summary>\n\n%s%s\n</details>\n", g.Signature.ID, standing(g), fenced(body), moduleTable(g.Report))
}
