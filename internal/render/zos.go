package render

import (
	"cmp"
	"fmt"
	"strings"

	"corestack/internal/report"
)

// zosHeadline writes what follows the title.
func (t *textWriter) zosHeadline(r *report.Report) {
	if r.Crash != nil && !isStall(r) {
		t.zosCause(r)
	}

	d := r.Dump
	var facts []string
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, label+Printable(value))
		}
	}
	add("job ", strings.TrimSpace(d.Job+" "+d.JobID))
	add("step ", d.Step)
	add("transaction ", d.Transaction)
	add("task ", d.Task)
	if d.ASID != 0 {
		add("ASID ", d.ASID.String())
	}
	if d.PID != 0 {
		add("pid ", fmt.Sprint(d.PID))
	}
	add("system ", d.System)
	add("", strings.TrimSpace(fmt.Sprintf("%s z/OS %s", d.Arch, d.Release)))
	add("", strings.TrimSpace(strings.ToUpper(string(d.Type))+" "+cmp.Or(strings.Replace(d.Time, "T", " ", 1), d.TimeOfDay)))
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
	line := t.alarm.Sprint(Printable(strings.ToUpper(cause[:1]) + cause[1:]))
	line += t.zosPlace(r)
	if len(codes) > 0 {
		line += " (" + Printable(strings.Join(codes, ", ")) + ")"
	}
	return line
}

// zosPlace allows for a text that names no frame, or one with no routine and no address.
func (t *textWriter) zosPlace(r *report.Report) string {
	const unnamedThread = "1"
	frame := blamedFrame(r)
	switch {
	case r.Crash.Frame == nil && r.Crash.Thread == unnamedThread:
		return ""
	case frame == nil || frame.Function != "" || frameAddress(frame) != "":
		return t.crashPlace(r)
	}
	return " in " + t.name(cmp.Or(frame.CompileUnit, "a program")) + t.source(frame)
}

func (t *textWriter) zosCause(r *report.Report) {
	crash := r.Crash
	fault, _ := crash.First()
	_, explanation, _ := strings.Cut(fault.Meaning, ": ")
	if detail := cmp.Or(crash.Message, explanation); detail != "" {
		t.line("  " + Printable(detail))
	}
	if len(r.Threads) > 0 && r.Threads[0].Crashed {
		for _, message := range r.Threads[0].RelatedMessages {
			t.line(Printable("  see also " + message.ID + " " + message.Text))
		}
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
	for _, remark := range [...]string{Printable(thread.Abend), Printable(thread.Condition)} {
		if remark != "" {
			remarks = append(remarks, remark)
		}
	}
	if thread.WaitsIn != "" {
		remarks = append(remarks, "in "+thread.WaitsIn)
	}
	if thread.Errno != nil && *thread.Errno != 0 {
		remarks = append(remarks, fmt.Sprintf("errno %d", *thread.Errno))
	}
	// IBM's manuals and bpxmtext spell a reason with all eight digits.
	if thread.Errnojr != nil && *thread.Errnojr != 0 {
		remarks = append(remarks, fmt.Sprintf("errnojr %08X", uint64(*thread.Errnojr)))
	}
	if thread.Report != 0 {
		remarks = append(remarks, fmt.Sprintf("report %d", thread.Report))
	}
	return remarks
}

// zosDetails says which build a frame's code is of, and where in its compile unit the frame is if no other offset shows that.
func zosDetails(frame *report.Frame) string {
	if frame.ZOSFrame == (report.ZOSFrame{}) {
		return ""
	}
	var details []string
	if frame.Offset == nil && frame.CompileUnitOffset != nil {
		details = append(details, strings.TrimSpace(frame.CompileUnit+" offset "+frame.CompileUnitOffset.String()))
	}
	if build := strings.Fields(frame.Language + " " + frame.Compiled + " " + frame.Service); len(build) > 0 {
		details = append(details, strings.Join(build, " "))
	}
	return Printable(strings.Join(details, ", "))
}
