package render

import (
	"bufio"
	"fmt"

	"corestack/internal/report"
)

// running is the state of a goroutine whose frames are the end of its thread's.
const running report.GoroutineState = "running"

// goroutines writes each distinct stack once, and only names the runtime's own goroutines.
func (t *textWriter) goroutines(r *report.Report) {
	list := r.Goroutines
	if t.raw {
		for i := range list {
			t.goroutineStack(&list[i])
		}
		return
	}
	var system []*report.Goroutine
	for _, group := range list.Alike() {
		first := group[0]
		switch {
		case first.System:
			system = append(system, group...)
		case isShownAsThread(group, r):
			t.line("")
			for _, g := range group {
				t.line(t.heading.Sprint(Printable(goroutinesHeading(g))))
			}
		default:
			t.goroutineStack(group...)
		}
	}
	if len(system) > 0 {
		ids, count := goroutineIDs(system)
		t.line("")
		t.line(t.aside.Sprintf("%s of the runtime's own: %s", plural(count, "goroutine"), Printable(ids)))
	}
}

// isShownAsThread reports whether the frames have been written: they are a thread's, or those that a hang is blamed on.
func isShownAsThread(group []*report.Goroutine, r *report.Report) bool {
	first := group[0]
	isBlamed := len(group) == 1 && r.Crash != nil && r.Crash.Thread == first.ID.AsThread()
	return isBlamed || first.State == running && first.Thread != ""
}

// goroutineStack writes one stack, which all of group have.
func (t *textWriter) goroutineStack(group ...*report.Goroutine) {
	t.line("")
	t.line(t.heading.Sprint(Printable(goroutinesHeading(group...))))
	t.stack(group[0].Frames, nil, group[0].Stop, group[0].StopDetail)
}

func goroutinesHeading(group ...*report.Goroutine) string {
	first := group[0]
	ids, count := goroutineIDs(group)
	switch {
	case count > 1:
		return fmt.Sprintf("Goroutines %s (%s, %d with this stack)", ids, first.State, count)
	case first.Thread != "":
		return fmt.Sprintf("Goroutine %s (%s, on thread %s)", ids, first.State, first.Thread)
	}
	return fmt.Sprintf("Goroutine %s (%s)", ids, first.State)
}

// goroutineIDs lists the first few, and counts them all.
func goroutineIDs(group []*report.Goroutine) (ids string, count int) {
	listed := min(len(group), maxListed)
	for i, g := range group {
		count += 1 + g.OmittedAlike
		if i == 0 {
			ids = string(g.ID)
		} else if i < listed {
			ids += ", " + string(g.ID)
		}
	}
	if count > listed {
		ids += fmt.Sprintf(" and %d more", count-listed)
	}
	return ids, count
}

func writeGoroutines(out *bufio.Writer, list report.Goroutines, encoded map[*report.Frame][]byte) {
	if len(list) == 0 {
		return
	}
	out.WriteString(`"goroutines": [`)
	for i := range list {
		separate(out, i, "\n    {")
		out.Write(members(list[i].GoroutineHead, ""))
		writeFrames(out, list[i].Frames, encoded)
	}
	out.WriteString("\n  ],\n  ")
}
