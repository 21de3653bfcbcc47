package render

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"corestack/internal/report"
)

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// tally is the sentence that every form of a triage starts with.
func tally(t *report.Triage) string {
	dumps, known := 0, 0
	for _, g := range t.Groups {
		if dumps += g.Count; g.Known {
			known++
		}
	}
	text := "No dumps found"
	if dumps > 0 {
		text = fmt.Sprintf("%s in %s: %d new, %d known", plural(len(t.Groups), "bug"), plural(dumps, "dump"), len(t.Groups)-known, known)
	} else if len(t.Failed) > 0 {
		text = "No dump could be read"
	}
	if len(t.Failed) > 0 {
		text += "; " + plural(len(t.Failed), "failure") + " that may hide a crash"
	}
	if len(t.Skipped) > 0 {
		text += "; " + plural(len(t.Skipped), "file") + " skipped"
	}
	if len(t.NotSeen) > 0 {
		text += "; " + plural(len(t.NotSeen), "known bug") + " not seen"
	}
	return text
}

func standing(g *report.Group) string {
	switch {
	case g.Known:
		return "known"
	case !g.IsStrong():
		return "weak"
	}
	return "new"
}

func listOf[T ~string](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = Printable(string(item))
	}
	return shortList(words)
}

// whereabouts names a bug's programs, and the file and line to blame.
func whereabouts(g *report.Group) string {
	var programs []string
	for _, m := range g.Members {
		if m.Executable != "" {
			programs = append(programs, path.Base(m.Executable))
		}
	}
	slices.Sort(programs)
	programs = slices.Compact(programs)
	var words []string
	if len(programs) > 0 {
		words = append(words, "in "+listOf(programs))
	}
	frame := blamedFrame(g.Report)
	addsNothing := frame == nil || frame.File == "" && frame.Statement == "" && slices.Contains(programs, frame.Module)
	if !addsNothing {
		words = append(words, newSpeller().source(frame))
	}
	if offset := g.Signature.Place.WithoutSpareOffset().Offset; offset != "" {
		words = append(words, " at offset "+Printable(offset))
	}
	return strings.TrimSpace(strings.Join(words, ""))
}

// commands lists a bug's distinct command lines, which say which tests crashed.
func commands(g *report.Group) []string {
	var lines []string
	for _, m := range g.Members {
		if m.Command != "" {
			lines = append(lines, Printable(m.Command))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// groupText is the lines between a group's heading and its report. It lists at most this many dumps.
func groupText(g *report.Group, mostDumps int) string {
	var text strings.Builder
	fact := func(label, value string) {
		if value != "" {
			text.WriteString(inert(fmt.Sprintf("%-8s %s", label, value)) + "\n")
		}
	}
	fact("CPUs", listOf(g.CPUs))
	fact("place", Printable(g.Signature.Place.String()))
	fact("related", listOf(g.Related))
	fact("shown", dumpText(g.Example, g.Report.Dump.Command))
	others := slices.DeleteFunc(slices.Clone(g.Members), func(m report.Member) bool { return m.Path == g.Example && m.PID == g.Report.Dump.PID })
	for _, m := range others[:min(len(others), mostDumps)] {
		fact("also", dumpText(m.Path, m.Command))
	}
	if len(others) > mostDumps {
		fact("", fmt.Sprintf("and %d more", len(others)-mostDumps))
	}
	if !g.IsStrong() {
		fact("weak", "it may mix bugs, so it never counts as known; `bt --explain` says why")
	}
	return text.String()
}

func dumpText(path, command string) string {
	if command == "" {
		return Printable(path)
	}
	return Printable(path + ", of " + command)
}

// TriageText writes the list of bugs, then each one's report, and the tally again where a log ends.
func TriageText(w io.Writer, triage *report.Triage, options TextOptions) error {
	t := newTextWriter(w, options)
	t.line(t.heading.Sprint(tally(triage)))
	for i := range triage.Groups {
		t.listBug(&triage.Groups[i], options.Brief)
	}
	if !options.Brief && len(triage.Groups) > 0 {
		for i := range triage.Groups {
			g := &triage.Groups[i]
			t.line(t.heading.Sprintf("\n== Bug %d of %d: %s, %s, %s", i+1, len(triage.Groups), g.Signature.ID, standing(g), plural(g.Count, "dump")))
			t.line(groupText(g, g.Count))
			t.report(g.Report)
		}
		t.line("\n" + t.heading.Sprint("== "+tally(triage)))
	}
	for _, line := range notSeenLines(triage) {
		t.line(line)
	}
	for _, f := range triage.Failed {
		t.line(t.alarm.Sprint("failed:") + " " + failureText(f))
	}
	return t.finish(ownWarnings(triage))
}

func (t *textWriter) listBug(g *report.Group, isBrief bool) {
	const indent = "              "
	pen := t.alarm
	if g.Accepted {
		pen = t.aside
	}
	t.line(fmt.Sprintf("%5d  %s  %s  %s", g.Count, pen.Sprintf("%-5s", standing(g)), g.Signature.ID, Printable(g.Signature.Text)))
	if where := whereabouts(g); where != "" {
		t.line(indent + where)
	}
	if isBrief && isStall(g.Report) {
		t.involved(indent, g.Report.Crash)
	}
	if isBrief {
		for _, command := range commands(g) {
			t.line(indent + "$ " + command)
		}
	}
}

// notSeenLines has one for each known bug that did not occur.
func notSeenLines(t *report.Triage) (lines []string) {
	for _, bug := range t.NotSeen {
		label := "not seen"
		switch {
		case bug.Pruned:
			label = "not seen, and pruned"
		case bug.Doubt != "":
			label = "not seen, but not ruled out"
		}
		line := strings.TrimSpace(fmt.Sprintf("%s: %s  %s", label, bug.ID, bug.Text))
		if place := bug.Place.String(); place != "" {
			line += " (" + place + ")"
		}
		lines = append(lines, Printable(line))
	}
	return lines
}

// ownWarnings leaves out those that only repeat a failure.
func ownWarnings(t *report.Triage) []report.Warning {
	isFailure := map[string]bool{}
	for _, f := range t.Failed {
		isFailure[f.Error.Message] = true
	}
	return slices.DeleteFunc(slices.Clone(t.Warnings), func(w report.Warning) bool { return isFailure[w.Message] })
}

func failureText(f report.FailedDump) string {
	if strings.Contains(f.Error.Message, f.Path) {
		return Printable(f.Error.Message)
	}
	return Printable(f.Path + ": " + f.Error.Message)
}
