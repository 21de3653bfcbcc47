package render

import (
	"cmp"
	"fmt"
	"strings"

	"corestack/internal/report"
)

// zosHeadline writes what follows the title.
func (t *textWriter) zosHeadline(r *report.Report) {
	if r.Crash != nil {
		t.zosCause(r)
	}

	d := r.Dump
	var facts []string
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, label+Printable(value))
		}
	}
	add("job ", d.Job)
	if d.ASID != 0 {
		add("ASID ", d.ASID.String())
	}
	if d.PID != 0 {
		add("pid ", fmt.Sprint(d.PID))
	}
	add("system ", d.System)
	add("", strings.TrimSpace(fmt.Sprintf("%s z/OS %s", d.Arch, d.Release)))
	add("", strings.TrimSpace(strings.ToUpper(string(d.Type))+" "+strings.Replace(d.Time, "T", " ", 1)))
	t.line(strings.Join(facts, ", "))

	if len(d.OtherSpaces) > 0 {
		others := make([]string, len(d.OtherSpaces))
		for i, space := range d.OtherSpaces {
			others[i] = strings.TrimSpace(space.ASID.String() + " " + Printable(space.Job))
		}
		t.line(t.aside.Sprint("other address spaces, for --asid: " + shortList(others)))
	}
}

// zosTitle leads with the original fault, even where Language Environment then ended the task with an abend of its own.
func (t *textWriter) zosTitle(r *report.Report) string {
	crash := r.Crash
	if crash == nil && r.Dump.Truncated {
		return t.doubt.Sprint("Cut short: the dump ends before it shows any failure")
	}
	if crash == nil {
		return t.heading.Sprint("No abend: nothing had failed when this was dumped")
	}
	fault, _ := crash.First()
	cause, _, _ := strings.Cut(fault.Meaning, ": ")
	codes := abendCodes(fault.Abend)
	if crash.Condition != "" {
		codes = append(codes, Printable(crash.Condition))
	}
	if cause = cmp.Or(cause, "condition"); crash.Kind == report.NullDereference || crash.Kind == report.BadCall {
		cause = kindWords(crash.Kind, "")
	}
	line := t.alarm.Sprint(Printable(strings.ToUpper(cause[:1])+cause[1:])) + t.crashPlace(r)
	if len(codes) > 0 {
		line += " (" + Printable(strings.Join(codes, ", ")) + ")"
	}
	return line
}

func (t *textWriter) zosCause(r *report.Report) {
	crash := r.Crash
	fault, _ := crash.First()
	_, explanation, _ := strings.Cut(fault.Meaning, ": ")
	if detail := cmp.Or(crash.Message, explanation); detail != "" {
		t.line("  " + Printable(detail))
	}
	t.fault(r)
	if crash.Code != fault.Code {
		t.line(Printable(fmt.Sprintf("  then ended by %s: %s", strings.Join(abendCodes(crash.Abend), ", "), crash.Meaning)))
	}
}

func abendCodes(abend report.Abend) []string {
	switch {
	case abend.Code == "":
		return nil
	case abend.Reason == nil || *abend.Reason == 0:
		return []string{abend.Code}
	}
	return []string{abend.Code, "reason " + abend.Reason.String()}
}

// zosRemarks adds to a thread's heading what else is known of its task.
func zosRemarks(thread *report.Thread) []string {
	var remarks []string
	for _, remark := range [...]string{thread.Abend, Printable(thread.Condition)} {
		if remark != "" {
			remarks = append(remarks, remark)
		}
	}
	if thread.WaitsIn != "" {
		remarks = append(remarks, "in "+thread.WaitsIn)
	}
	if thread.Report != 0 {
		remarks = append(remarks, fmt.Sprintf("report %d", thread.Report))
	}
	return remarks
}

// zosDetails says which build a frame's code is of.
func zosDetails(frame *report.Frame) string {
	return Printable(strings.Join(strings.Fields(frame.Language+" "+frame.Compiled+" "+frame.Service), " "))
}
