package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corestack/internal/report"
)

func isStall(r *report.Report) bool { return r.Crash != nil && r.Crash.Kind.IsStall() }

// stallTitle is the first line for a hang or a deadlock. The signal only took the dump, so it is left out.
func (t *textWriter) stallTitle(r *report.Report) string {
	crash := r.Crash
	words := "Hang"
	switch {
	case crash.OnlyWaited:
		words = "Waiting for another process"
	case len(crash.Cycle) > 0:
		words = "Deadlock of " + plural(len(crash.Cycle), "thread")
	case crash.Kind == report.Deadlock:
		words = "Deadlock"
	}
	return t.alarm.Sprint(words) + t.crashPlace(r)
}

// involved says who holds what, and where each waits.
func (t *textWriter) involved(indent string, crash *report.Crash) {
	listed := crash.Involved[:min(len(crash.Involved), maxListed)]
	// The title has said all there is of a thread that runs alone.
	if isAlone := len(listed) == 1 && listed[0].WaitsFor == nil; !isAlone {
		for _, part := range listed {
			t.line(indent + t.involvedSentence(part, crash.Involved))
		}
	}
	if len(crash.Involved) > len(listed) {
		t.line(indent + "and more threads")
	}
	if crash.StuckPID != 0 {
		t.line(fmt.Sprintf("%sprocess %d is the one that was stuck", indent, crash.StuckPID))
	}
}

// involvedSentence says what one thread holds and waits for.
func (t *textWriter) involvedSentence(part report.Involved, all []report.Involved) string {
	var clauses []string
	if held := heldBy(part.Thread, all); len(held) > 0 {
		clauses = append(clauses, "holds "+shortList(held))
	}
	if part.WaitsFor != nil {
		clauses = append(clauses, waitWords(part.WaitsFor))
	} else {
		clauses = append(clauses, "is stuck")
	}
	sentence := Printable(threadName(part.Thread) + " " + strings.Join(clauses, " and "))
	if part.Frame == nil {
		return sentence
	}
	return sentence + "," + strings.TrimPrefix(t.framePlace(part.Frame), ",")
}

// involvedText is empty for a report of anything but a hang or a deadlock.
func involvedText(r *report.Report) string {
	if !isStall(r) {
		return ""
	}
	return captured(TextOptions{}, func(t *textWriter) { t.involved("  ", r.Crash) })
}

// heldBy lists a thread's locks, as far as others wait for them.
func heldBy(thread report.ThreadID, involved []report.Involved) (locks []string) {
	for _, other := range involved {
		wait := other.WaitsFor
		if wait != nil && wait.Owner == thread && wait.What != report.Join && !slices.Contains(locks, objectWords(wait)) {
			locks = append(locks, objectWords(wait))
		}
	}
	return locks
}

// threadName leaves alone the id of a runtime's task, which says what that is.
func threadName(id report.ThreadID) string {
	if strings.Contains(string(id), " ") {
		return string(id)
	}
	return "thread " + string(id)
}

// waitWords continues a sentence whose subject is a thread.
func waitWords(wait *report.Wait) string {
	if wait.What == report.Sleep && wait.Timed {
		return "sleeps"
	}
	words := "waits for " + objectWords(wait)
	if wait.Timed {
		words += ", with a time limit"
	}
	return words
}

// objectWords names what is waited for.
func objectWords(wait *report.Wait) string {
	switch wait.What {
	case report.Join:
		if wait.Owner == "" {
			return "a thread to end"
		}
		return threadName(wait.Owner) + " to end"
	case report.Child:
		return "a child process"
	case report.IO:
		return "input or output"
	case report.Sleep:
		return "a signal"
	}
	name := wait.Symbol
	if wait.Address != nil {
		name = cmp.Or(name, wait.Address.String())
	}
	if name == "" && wait.What == report.Event {
		return "an event"
	}
	if name == "" {
		return "a " + string(wait.What)
	}
	return string(wait.What) + " " + name
}

// waitRemark is for a thread's heading.
func waitRemark(wait *report.Wait) string {
	remark := waitWords(wait)
	if wait.Owner != "" && wait.What != report.Join {
		remark += ", held by " + threadName(wait.Owner)
	}
	return remark
}
