package render

import (
	"fmt"
	"io"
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
		text += "; " + plural(len(t.Failed), "dump") + " failed"
	}
	if len(t.Skipped) > 0 {
		text += "; " + plural(len(t.Skipped), "file") + " skipped"
	}
	return text
}

func standing(g *report.Group) string {
	switch {
	case g.Known:
		return "known"
	case slices.ContainsFunc(g.Members, func(m report.Member) bool { return m.Quality != report.Strong }):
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

// groupFacts are the lines between a group's heading and its report.
func groupFacts(g *report.Group) [][2]string {
	const mostOthers = 4
	facts := [][2]string{{"CPUs", listOf(g.CPUs)}, {"related", listOf(g.Related)}, {"shown", Printable(g.Example)}}
	others := slices.DeleteFunc(slices.Clone(g.Dumps), func(dump string) bool { return dump == g.Example })
	for _, dump := range others[:min(len(others), mostOthers)] {
		facts = append(facts, [2]string{"also", Printable(dump)})
	}
	if len(others) > mostOthers {
		facts = append(facts, [2]string{"", fmt.Sprintf("and %d more", len(others)-mostOthers)})
	}
	if standing(g) == "weak" {
		facts = append(facts, [2]string{"weak", "it may mix bugs, so it never counts as known; `bt --explain` says why"})
	}
	return slices.DeleteFunc(facts, func(fact [2]string) bool { return fact[1] == "" })
}

func groupText(g *report.Group) string {
	var text strings.Builder
	for _, fact := range groupFacts(g) {
		fmt.Fprintf(&text, "%-8s %s\n", fact[0], fact[1])
	}
	return text.String()
}

// TriageText writes the list of bugs, then each one's report, and the tally again where a log ends.
func TriageText(w io.Writer, triage *report.Triage, options TextOptions) error {
	t := newTextWriter(w, options)
	t.line(t.heading.Sprint(tally(triage)))
	for i := range triage.Groups {
		g := &triage.Groups[i]
		pen := t.alarm
		if g.Known {
			pen = t.aside
		}
		t.line(fmt.Sprintf("%5d  %s  %s  %s", g.Count, pen.Sprintf("%-5s", standing(g)), g.Signature.ID, Printable(g.Signature.Text)))
	}
	for i := range triage.Groups {
		g := &triage.Groups[i]
		t.line(t.heading.Sprintf("\n== Bug %d of %d: %s, %s, %s", i+1, len(triage.Groups), g.Signature.ID, standing(g), plural(g.Count, "dump")))
		t.line(groupText(g))
		t.report(g.Report)
	}
	if len(triage.Groups) > 0 {
		t.line("\n" + t.heading.Sprint("== "+tally(triage)))
	}
	for _, f := range triage.Failed {
		t.line(t.alarm.Sprint("failed:") + " " + failureText(f))
	}
	return t.finish(triage.Warnings)
}

func failureText(f report.FailedDump) string {
	if strings.Contains(f.Error.Message, f.Path) {
		return Printable(f.Error.Message)
	}
	return Printable(f.Path + ": " + f.Error.Message)
}
